// Simple costs, in small whole units, that are nowhere above the true ones. A distance under them
// is a lower bound. Costs that a match and a few round numbers give lose nothing.
#pragma once

#include <cstdint>

#include "model/edit_problem.hpp"

namespace ugm {

// Every deletion costs the same, and so does every insertion. A substitution saves `any` of the
// two, and `alike` more within a class of kinds.
struct UniformCosts {
  static constexpr int kNoClass = -1;

  int remove = 0, insert = 0, any = 0, alike = 0;
  int classes = 0;
  std::vector<int> class1, class2;  // by kind
};

// Costs by kind.
struct WholeCosts {
  int substitution(int kind1, int kind2) const { return substitute[kind1 * insert.size() + kind2]; }

  std::vector<int> remove, insert, substitute;
  bool dear = false;  // some substitution costs more than a deletion and an insertion
};

class RelaxedCosts {
 public:
  static constexpr int kLargest = 1 << 12;  // magnitude of a cost

  RelaxedCosts(const EditCosts& node_costs, const EditCosts& edge_costs);

  double distance(std::int64_t units) const { return step_ * static_cast<double>(units * common_); }
  // The most units that are not above a distance.
  std::int64_t units(double distance) const;
  // Whether every ordinary cost is a whole number of steps.
  bool unrounded(const EditCosts& node_costs, const EditCosts& edge_costs) const;

  WholeCosts node_table;
  UniformCosts nodes, edges;
  bool negative;  // whether any cost is

 private:
  double step_;              // a power of two, so that no conversion rounds
  std::int64_t common_ = 0;  // a unit is so many steps
};

}  // namespace ugm
