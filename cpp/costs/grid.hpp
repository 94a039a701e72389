// The map from real costs to integers. Costs that are multiples of a unit map exactly if they fit.
// Others are rounded down to a step that is a power of two. Either way, a bound on the integer
// problem is a bound on the real one.
#pragma once

#include <algorithm>

#include "core/total.hpp"
#include "costs/survey.hpp"

namespace ugm {

class Grid {
 public:
  // The energies that a grid has to cover.
  struct Extent {
    Sum base;             // that of the total 0; none is lower
    double range;         // how far above it a matching can be
    double reach;         // how large a single cost has to be told from larger ones
    std::size_t factors;  // how many rounded costs add up to a total
    Scale scale;          // with a unit, each energy must be `base` plus a multiple of it
  };

  // The finest grid of 32-bit or 64-bit numbers.
  Grid(const Extent& extent, bool wide) : base_(extent.base) {
    const int spare = std::ilogb(static_cast<double>(extent.factors + 1)) + 1;  // sums must fit too
    const int bits = wide ? std::min(52, 58 - spare) : 27;
    top_ = Total{1} << bits;
    const double reach = extent.reach * 1.001, unit = extent.scale.unit;
    if (unit > 0 && reach / unit + 1 < std::ldexp(1, std::min(bits, 49))) {
      error_ = extent.scale.error;
      grain_ = Total{1} << (bits - 1 - std::ilogb(reach / unit + 1));
      step_ = unit / static_cast<double>(grain_);
    } else {
      step_ = reach > 0 ? std::ldexp(1, std::max(-1000, std::ilogb(reach) + 1 - bits)) : 0x1p-1000;
      blur_ = static_cast<Total>(extent.factors) + 1;
    }
    per_grain_ = 1 / (exact() ? unit : step_);
    most_grains_ = static_cast<double>(top_ / grain_);
    ceiling_ = above(extent.range * 1.0001);
  }

  // For the matchings up to `energy`.
  Grid(const Survey& survey, const Sum& energy, bool wide)
      : Grid(
            {survey.base, survey.total_range, survey.reach(energy), survey.factors(), survey.scale},
            wide) {}

  bool exact() const { return blur_ == 0; }
  Total top() const { return top_; }
  double step() const { return step_; }
  Total grain() const { return grain_; }      // divides every matching's total
  Total blur() const { return blur_; }        // rounding takes less than this from a total
  Total ceiling() const { return ceiling_; }  // above every feasible matching

  // A cost of a factor whose lowest cost is `low`.
  Total operator()(double cost, double low) const {
    const double excess = cost - low, steps = excess * per_grain_;
    if (!(steps < most_grains_)) return top_;
    if (exact()) return static_cast<Total>(steps + 0.5) * grain_;
    const auto whole = static_cast<Total>(steps);
    if (static_cast<double>(whole) != steps || whole == 0) return whole;
    return whole - (rounding_error(cost, -low, excess) < 0);
  }

  // A total that no matching of at most this energy reaches.
  Total beyond(const Sum& energy) const { return std::min(ceiling_, above(energy - base_)); }

  Total steps_in(double length) const {
    return static_cast<Total>(std::clamp(length / step_, -kFar, kFar));
  }

  // The least energy of a matching with this total.
  Sum energy(Total total) const {
    const Total low = total % (Total{1} << 30);  // each half converts exactly
    return base_ + Sum::product(static_cast<double>(total - low), step_) +
           Sum::product(static_cast<double>(low), step_) + -error_;
  }

 private:
  static constexpr double kFar = 0x1p60;

  Total above(double excess) const {
    if (excess + error_ < 0) return 0;
    return steps_in((excess + error_) * (1 + 0x1p-50)) / grain_ * grain_ + 1;
  }

  Sum base_;
  Total top_, ceiling_, grain_ = 1, blur_ = 0;
  double step_, per_grain_, most_grains_, error_ = 0;
};

}  // namespace ugm
