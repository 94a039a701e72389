// The best matching by the nodes' costs alone. It shows whether there is any matching, gives the
// first bound and the labels' prices, and is all that a linear problem needs.
#pragma once

#include "search/task.hpp"

namespace ugm {

struct LinearOutcome {
  std::vector<int> crowded;  // nodes with too few labels among them, if there is no matching
  Labeling labeling;
  Sum bound;
  std::vector<double> prices;          // unless the gap is closed or unattainable
  std::optional<Selection> survivors;  // of a linear problem
};

// The task's grid must be wide.
LinearOutcome solve_linear_part(const Task& task, const CostStatistics& statistics);

// Only the prices, of a model that has a matching.
std::vector<double> label_prices(const Task& task, const CostStatistics& statistics);

// Solves a small problem without tables or rules in one go, with no statistics and no grid.
// Returns false, and has done nothing, if it is another problem or that gives no proof.
bool solve_small_linear(const Model& model, const Options& options, Monitor& monitor);

}  // namespace ugm
