// Chooses the node to branch on.
#pragma once

#include "message_passing/pair_beliefs.hpp"

namespace ugm {

// Prefers nodes that are torn between a few states and have many undecided neighbours. A node's
// `mass` is about how many states are within a tenth of the gap of its best. Returns -1 if none is
// free.
template <class V>
int branching_node(const Dual<V>& dual, Total gap) {
  const Costs<V>& costs = *dual.costs;
  std::vector<double> torn(costs.nodes()), mass(costs.nodes());
  const double width = 0.1 * static_cast<double>(gap) + 1;
  for (int i = 0; i < costs.nodes(); ++i) {
    if (dual.live[i] == 1) continue;
    double sum = 0;
    for (int s = 0; s < costs.count[i]; ++s)
      if (dual.alive(i, s)) {
        const double x = static_cast<double>(dual.reduced[costs.first[i] + s]) / width;
        sum += 1 / (1 + x * x);
      }
    mass[i] = sum;
    torn[i] = std::max(1e-9, 1 - 1 / std::max(sum, 1.0));
  }
  int best = -1;
  double highest = -1;
  for (int i = 0; i < costs.nodes(); ++i) {
    if (dual.live[i] == 1) continue;
    double around = 1;
    for (const auto& link : costs.links[i]) around += torn[link.to];
    around += costs.ternaries_of[i].size();
    const double score = around * around * std::sqrt(torn[i] / (mass[i] + 1e-9));
    if (score > highest) highest = score, best = i;
  }
  return best;
}

}  // namespace ugm
