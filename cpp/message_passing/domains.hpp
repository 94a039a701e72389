// Changes to which states are alive.
#pragma once

#include "message_passing/dual.hpp"

namespace ugm {

template <class V>
void remove_state(Dual<V>& dual, int node, int state) {
  if (!dual.alive(node, state)) return;
  dual.unary[dual.costs->first[node] + state] = dual.costs->dead();
  --dual.live[node];
}

template <class V>
void keep_only(Dual<V>& dual, int node, int state) {
  for (int s = 0; s < dual.costs->count[node]; ++s)
    if (s != state) remove_state(dual, node, s);
}

// Takes the label of each node with one state left from all others. False if a node is left none.
template <class V>
bool propagate(Dual<V>& dual, Budget& budget) {
  const Costs<V>& costs = *dual.costs;
  std::vector<int> fixed;
  fixed.reserve(costs.nodes());
  for (int i = 0; i < costs.nodes(); ++i) {
    if (dual.live[i] == 0) return false;
    if (dual.live[i] == 1) fixed.push_back(i);
  }
  for (std::size_t k = 0; k < fixed.size(); ++k) {
    int state = 0;
    while (!dual.alive(fixed[k], state)) ++state;
    const auto holders = costs.holders[costs.label_of(fixed[k], state)];
    budget.spend(10 + state + 2 * holders.size());
    for (const auto& [j, t] : holders) {
      if (j == fixed[k] || !dual.alive(j, t)) continue;
      remove_state(dual, j, t);
      if (dual.live[j] == 0) return false;
      if (dual.live[j] == 1) fixed.push_back(j);
    }
  }
  return true;
}

// The size of the tables after folding, as a fraction of their size now.
template <class V>
double live_fraction(const Dual<V>& dual) {
  const Costs<V>& costs = *dual.costs;
  double before = 0, after = 0;
  for (int i = 0; i < costs.nodes(); ++i) {
    const double weight = 1 + dual.graph->arcs_of(i).size(), live = dual.live[i];
    before += weight * (costs.count[i] + 8.0) * costs.stride(i);
    if (live > 1) after += weight * (live + 8) * padded(dual.live[i]);
  }
  return after / before;
}

}  // namespace ugm
