// The least energy that was found, the highest lower bound, and whether their gap is closed.
#pragma once

#include <optional>

#include "costs/scale.hpp"

namespace ugm {

class Bounds {
 public:
  // Matchings above `cutoff` are of no interest.
  Bounds(double tolerance, double cutoff) : tolerance_(tolerance), cutoff_(cutoff) {}

  // Each energy is `base` plus a multiple of the scale's unit, if it has one. The first unit
  // stays, and so does the smallest ordinary difference.
  void calibrate(const Scale& scale, const Sum& base);

  // An ordinary difference is at most this, whatever the scale will say.
  void limit_ordinary(double ordinary) { most_ordinary_ = ordinary; }
  // Every energy is an integer. This counts while no unit is known.
  void assume_integers() { integers_ = true; }
  const Scale& scale() const { return scale_; }

  // Both return whether anything has changed. The bound need only hold for the matchings up to
  // `wanted`.
  bool lower_energy(const Sum& energy);
  bool raise_bound(const Sum& bound);

  bool has_matching() const { return energy_.value() < kInfinity; }
  const Sum& energy() const { return energy_; }
  const Sum& bound() const { return bound_; }
  double lower_bound() const;  // the bound, for users
  double gap() const { return energy_ - bound_; }

  // The highest energy that a search still has to look for.
  Sum wanted() const { return wanted_below(energy_); }
  // The same, if matchings of this energy and above are of no interest.
  Sum wanted_below(const Sum& energy) const;
  // The least energy that a matching can have, from this bound up.
  Sum rounded_up(const Sum& bound) const;
  // The gap that counts as optimal. With a unit it is only that unit's rounding error.
  double allowed_gap() const;
  // Whether the gap between any energy and a bound counts as closed. With a unit, both may be off
  // by its rounding error.
  bool meet(const Sum& energy, const Sum& bound) const {
    return energy - bound <= (scale_.unit > 0 ? 2 : 1) * allowed_gap();
  }
  // Whether a proof needs more than luck: rounded costs cannot meet a tolerance of 0.
  bool attainable() const { return scale_.unit > 0 || tolerance_ > 0; }

  bool optimal() const { return has_matching() && gap() <= allowed_gap(); }
  bool beyond_cutoff() const { return Sum(cutoff_) < bound_; }
  bool infeasible() const { return bound_.value() == kInfinity; }
  bool closed() const { return optimal() || beyond_cutoff() || infeasible(); }
  bool closed_by(const Sum& bound) const;

 private:
  double tolerance_, cutoff_, most_ordinary_ = kInfinity;
  bool integers_ = false;
  Scale scale_;
  std::optional<Sum> base_;
  Sum energy_ = kInfinity, bound_ = -kInfinity;
};

}  // namespace ugm
