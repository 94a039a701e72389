// The size of a model's costs, from which the integer grid is chosen.
#pragma once

#include "core/budget.hpp"
#include "costs/scale.hpp"

namespace ugm {

// The finite costs that one factor (a node, a pair table or a ternary table) can contribute.
struct Span {
  double low = kInfinity, high = -kInfinity;
  bool forbids = false, unlisted = false;  // some combination costs infinity, or has no term

  bool constant() const { return low == high && !forbids; }
};

struct CostStatistics {
  // Throws Infeasible if some factor has no finite cost. The tolerance is that of `scale_of`.
  CostStatistics(const Model& model, Budget& budget, double tolerance = 0);

  // The range that the grid has to cover when only matchings up to `energy` are of interest.
  double reach(const Sum& energy) const;

  std::size_t factors() const { return nodes.size() + pairs.size() + triples.size(); }
  bool linear() const;  // no table tells one matching from another

  std::vector<Span> nodes, pairs, triples;
  Sum base;                // the sum of every factor's lowest cost: the trivial bound
  double total_range = 0;  // how far above that a feasible matching can be
  double local_range = 0;  // the most that one node's choice can change
  int widest_node = -1;    // of those that have a choice, the one whose choice can change most
  bool forbids = false;
  Scale scale;
};

}  // namespace ugm
