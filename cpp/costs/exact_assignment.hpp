// The best assignment in a small matrix of real costs, proven to the last bit.
#pragma once

#include <optional>

#include "core/budget.hpp"
#include "kernels/kernels.hpp"

namespace ugm {

inline constexpr Work kMostExactCells = 1 << 16;  // the worst such matrix takes milliseconds

struct CostMatrix {
  const double* cost;  // by rows
  int rows, columns;
  double sign = 1;  // -1 maximises
};

// The column of each row, or kUnmatched, so that the whole smaller side is matched. An infinite
// cost forbids. Gives nothing if a cost is not valid, if there is no matching, or if two matchings
// are so nearly tied that 64 bits cannot tell which is better.
std::optional<Labeling> assign_exactly(const CostMatrix& matrix, const KernelSet& kernels,
                                       Budget& budget);

}  // namespace ugm
