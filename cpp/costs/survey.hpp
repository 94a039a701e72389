// The size of a model's costs, from which the integer grid is chosen.
#pragma once

#include "core/budget.hpp"
#include "model/model.hpp"

namespace ugm {

// The finite costs that one factor (a node, a pair table or a ternary table) can contribute.
struct Span {
  double low = kInfinity, high = -kInfinity;
  bool forbids = false;

  bool constant() const { return low == high && !forbids; }
};

struct Survey {
  // Throws Infeasible if some factor has no finite cost.
  Survey(const Model& model, Budget& budget);

  // The range that the grid has to cover when only matchings up to `energy` are of interest.
  double reach(const Sum& energy) const;

  // Lowers each factor's `low` by less than a step, so that this matching's costs lie on the grid.
  // Rounding then takes next to nothing from its energy, nor from that of matchings like it.
  void anchor(const Model& model, const Labeling& matching, double step);

  std::vector<Span> nodes, pairs, triples;
  Sum floor;               // the sum of every factor's lowest cost: the trivial bound
  double total_range = 0;  // how far above that a feasible matching can be
  double local_range = 0;  // the most that one node's choice can change
  bool forbids = false;
};

}  // namespace ugm
