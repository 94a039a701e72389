// The map from real costs to integers. It always rounds down, so a bound on the integer problem
// is a bound on the real one, and its step is a power of two, so that it adds no error of its own.
#pragma once

#include "costs/costs.hpp"
#include "costs/survey.hpp"

namespace ugm {

class Grid {
 public:
  // The finest grid of 32-bit or 64-bit numbers for the matchings up to `energy`.
  Grid(const Survey& survey, const Sum& energy, bool wide) : floor_(survey.floor) {
    const auto factors = survey.nodes.size() + survey.pairs.size() + survey.triples.size();
    const int spare = std::ilogb(static_cast<double>(factors + 1)) + 1;  // sums must fit as well
    const int bits = wide ? std::min(52, 58 - spare) : 27;
    top_ = Total{1} << bits;
    const double reach = survey.reach(energy) * 1.001;
    scale_ = reach > 0 ? std::ldexp(1, std::min(1000, bits - 1 - std::ilogb(reach))) : 0x1p1000;
    ceiling_ = above(survey.total_range * 1.0001);
  }

  Total top() const { return top_; }
  double step() const { return 1 / scale_; }
  Total ceiling() const { return ceiling_; }  // above every feasible matching

  // A cost of a factor whose lowest cost is `low`.
  Total operator()(double cost, double low) const {
    const double excess = cost - low, steps = excess * scale_;
    if (!(steps < static_cast<double>(top_))) return top_;
    const auto whole = static_cast<Total>(steps);
    if (static_cast<double>(whole) != steps || whole == 0) return whole;
    return whole - (rounding_error(cost, -low, excess) < 0);
  }

  // A total that no matching of at most this energy reaches.
  Total beyond(const Sum& energy) const { return std::min(ceiling_, above(energy - floor_)); }

  Total steps_in(double length) const {
    return static_cast<Total>(std::min(length * scale_, kFar));
  }

  // The least energy of a matching with this total.
  Sum energy(Total total) const {
    const Total low = total % (Total{1} << 30);  // each half converts exactly
    return floor_ + static_cast<double>(total - low) / scale_ + static_cast<double>(low) / scale_;
  }

 private:
  static constexpr double kFar = 0x1p60;

  Total above(double excess) const { return steps_in(excess * (1 + 0x1p-50)) + 1; }

  Sum floor_;
  Total top_, ceiling_;
  double scale_;
};

}  // namespace ugm
