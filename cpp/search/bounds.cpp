#include "search/bounds.hpp"

#include <algorithm>

namespace ugm {

void Bounds::calibrate(const Scale& scale, const Sum& base) {
  if (!base_) {
    scale_ = scale;
    base_ = base;
    bound_ = rounded_up(bound_);
  } else if (scale.ordinary > 0) {
    scale_.ordinary = std::min(scale_.ordinary, scale.ordinary);
  }
}

bool Bounds::lower_energy(const Sum& energy) {
  if (!(energy < energy_)) return false;
  energy_ = energy;
  bound_ = std::min(rounded_up(bound_), energy_);
  return true;
}

bool Bounds::raise_bound(const Sum& bound) {
  const Sum raised = std::min(rounded_up(std::min(bound, wanted())), energy_);
  if (!(bound_ < raised)) return false;
  bound_ = raised;
  return true;
}

double Bounds::lower_bound() const { return gap() == 0 ? energy_.value() : bound_.rounded_down(); }

bool Bounds::closed_by(const Sum& bound) const {
  Bounds raised = *this;
  raised.raise_bound(bound);
  return raised.closed();
}

Sum Bounds::wanted_below(const Sum& energy) const {
  const double margin = scale_.unit * kUnitMargin;
  const Sum above_cutoff = Sum(std::nextafter(cutoff_, kInfinity)) + margin;
  return std::min(energy + -scale_.unit + margin, above_cutoff);
}

double Bounds::allowed_gap() const {
  return scale_.unit > 0 ? 2 * scale_.error
                         : tolerance_ * std::min(scale_.ordinary, most_ordinary_);
}

// Counts whole units from an energy that is known: the nearer it is, the more exact the count.
Sum Bounds::rounded_up(const Sum& bound) const {
  if (scale_.unit == 0)
    return integers_ ? std::max(bound, Sum(std::ceil(bound.rounded_down()))) : bound;
  const Sum& from = has_matching() ? energy_ : *base_;
  const double units = std::ceil((bound - from - 2 * scale_.error) / scale_.unit);
  if (!(std::abs(units) < 0x1p52)) return bound;
  const auto multiple = [&](double count, double sign) {
    return from + Sum::product(count, scale_.unit) + sign * 2 * scale_.error;
  };
  // The division may have rounded either way, and comparing sums does not.
  for (double count : {units + 1, units, units - 1})
    if (multiple(count - 1, 1) < bound) return std::max(bound, multiple(count, -1));
  return bound;
}

}  // namespace ugm
