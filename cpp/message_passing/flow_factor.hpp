// The min-cost-flow factor: it takes what the nodes kept from their tables, solves the assignment
// problem on that exactly, and returns its duals as prices on the labels.
#pragma once

#include <optional>

#include "costs/linear_assignment.hpp"
#include "message_passing/dual.hpp"

namespace ugm {

// Shortest paths give extreme duals, under which many states tie and ascent stalls. This moves each
// price to the middle of the range in which it is optimal.
template <class V>
void centre_prices(const Dual<V>& dual, const V* cost, const States& states,
                   std::vector<Total>& price) {
  const Costs<V>& costs = *dual.costs;
  const auto value = [&](int i, int s) {
    return cost[costs.first[i] + s] + price[costs.label_of(i, s)];
  };
  for (int i = 0; i < costs.nodes(); ++i) {
    const int label = costs.label_of(i, states[i]);
    Total up = 2 * Total{costs.top}, down = price[label];
    for (int s = 0; s < costs.count[i]; ++s)
      if (s != states[i] && dual.alive(i, s)) up = std::min(up, value(i, s) - value(i, states[i]));
    for (const auto& [j, t] : costs.holders[label])
      if (j != i && dual.alive(j, t)) down = std::min(down, value(j, t) - value(j, states[j]));
    price[label] += (up - down) / 2;
  }
}

// Returns the flow's matching, or nothing if the live states allow none.
template <class V>
std::optional<States> update_flow(Dual<V>& dual, Budget& budget) {
  const Costs<V>& costs = *dual.costs;
  Buffer<V> cost(costs.size());
  for (int at = 0; at < costs.size(); ++at) cost[at] = -dual.bid[at];
  LinearAssignment<V> flow(costs, cost.data(), dual.unary.data(), budget);
  if (!flow.feasible()) return std::nullopt;
  for (int round = 0; round < 2; ++round) centre_prices(dual, cost.data(), flow.states, flow.price);
  budget.spend(20 * Work{costs.size()});

  for (int label = 0; label < costs.labels(); ++label) {
    if (flow.price[label] > 2 * costs.top) dual.bound = kNoBound;
    dual.price[label] = static_cast<V>(std::min<Total>(flow.price[label], 2 * costs.top));
  }
  return std::move(flow.states);
}

}  // namespace ugm
