// An exact bound from any floats. See docs/qap.md.
#pragma once

#include "semidefinite/algebra.hpp"
#include "semidefinite/remainder.hpp"

namespace ugm::semidefinite {

// Doubles hold the integers, which this keeps far enough below 2^53.
inline constexpr Total kMostCost = Total{1} << 40;

// In the units of the remainder's matrix, with a row for each of its rows.
struct Dual {
  Matrix factor;       // its product with its transpose is taken off the costs
  Matrix multipliers;  // a column for each line, on the line's equation times each variable
};

struct DualBound {
  Total total;                 // kNoMatching if the remainder has no matching
  std::vector<Total> reduced;  // of each free variable
};

DualBound bound_from(const Dual& dual, const Remainder& rest, const Algebra& algebra);

}  // namespace ugm::semidefinite
