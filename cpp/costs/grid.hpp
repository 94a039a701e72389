// The map from real costs to integers. Costs that are multiples of a unit map exactly if they fit.
// Others are rounded down to a step that is a power of two. Either way, a bound on the integer
// problem is a bound on the real one.
#pragma once

#include <algorithm>

#include "core/total.hpp"
#include "costs/statistics.hpp"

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
  Grid(const Extent& extent, bool wide) : base_(extent.base), scale_(extent.scale), wide_(wide) {
    const int spare = std::ilogb(static_cast<double>(extent.factors + 1)) + 1;  // sums must fit too
    const int bits = wide ? std::min(52, 58 - spare) : 27;
    top_ = Total{1} << bits;
    const double reach = extent.reach * 1.001, unit = extent.scale.unit;
    if (unit > 0 && reach / unit + 1 < std::ldexp(1, std::min(bits, 49))) {
      error_ = extent.scale.error;
      objective_step_ = Total{1} << (bits - 1 - std::ilogb(reach / unit + 1));
      step_ = unit / static_cast<double>(objective_step_);
    } else {
      step_ = reach > 0 ? std::ldexp(1, std::max(-1000, std::ilogb(reach) + 1 - bits)) : 0x1p-1000;
      rounding_ = static_cast<Total>(extent.factors) + 1;
    }
    per_objective_step_ = 1 / (exact() ? unit : step_);
    most_objective_steps_ = static_cast<double>(top_ / objective_step_);
    ceiling_ = above(extent.range * 1.0001);
  }

  // For the matchings up to `energy`.
  Grid(const CostStatistics& statistics, const Sum& energy, bool wide)
      : Grid({statistics.base, statistics.total_range, statistics.reach(energy),
              statistics.factors(), statistics.scale},
             wide) {}

  const Scale& scale() const { return scale_; }
  bool wide() const { return wide_; }
  bool exact() const { return rounding_ == 0; }
  Total top() const { return top_; }
  double step() const { return step_; }
  Total objective_step() const { return objective_step_; }  // divides every matching's total
  Total rounding() const { return rounding_; }              // a total falls short by less than this
  Total ceiling() const { return ceiling_; }                // above every feasible matching

  // Maps a cost of a factor whose lowest cost is `low`. A loop can keep a copy in registers.
  struct Rounder {
    Total operator()(double cost, double low) const {
      const double excess = cost - low, steps = excess * per_step;
      if (!(steps < most_steps)) return top;
      if (exact) return static_cast<Total>(steps + 0.5) * step;
      const auto whole = static_cast<Total>(steps);
      if (static_cast<double>(whole) != steps || whole == 0) return whole;
      return whole - (rounding_error(cost, -low, excess) < 0);
    }

    double per_step, most_steps;
    Total step, top;
    bool exact;
  };
  Rounder rounder() const {
    return {per_objective_step_, most_objective_steps_, objective_step_, top_, exact()};
  }
  Total operator()(double cost, double low) const { return rounder()(cost, low); }

  // A total that no matching of at most this energy reaches.
  Total beyond(const Sum& energy) const { return std::min(ceiling_, above(energy - base_)); }

  // A total whose `energy` is at most this one, and near it.
  Total at_most(const Sum& energy) const {
    return std::clamp<Total>(steps_in((energy - base_ - error_) * (1 - 0x1p-50)), 0, ceiling_);
  }

  // The most that rounding takes from an energy.
  double rounding_loss() const { return static_cast<double>(rounding_) * step_; }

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
    return steps_in((excess + error_) * (1 + 0x1p-50)) / objective_step_ * objective_step_ + 1;
  }

  Sum base_;
  Scale scale_;
  bool wide_;
  Total top_, ceiling_, objective_step_ = 1, rounding_ = 0;
  double step_, per_objective_step_, most_objective_steps_, error_ = 0;
};

}  // namespace ugm
