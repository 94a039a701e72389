// A label's *price* is the dual value of its constraint in a linear assignment. Prices cancel a
// constant that was added to a label's costs, and a high cost for unmatched nodes too.
#pragma once

#include <queue>

#include "costs/linear_assignment.hpp"

namespace ugm {

// The least prices under which the assignment is optimal. Each can fall as far as its cheapest
// chain of rivals allows, which is a shortest path.
template <class V>
std::vector<Total> least_prices(const Costs<V>& costs, const LinearAssignment<V>& linear,
                                Budget& budget) {
  std::vector<Total> price = linear.price, fall = price;
  std::vector<int> owner(costs.labels(), -1);
  using Queued = std::pair<Total, int>;
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue;
  for (int i = 0; i < costs.nodes(); ++i) {
    const int label = costs.label_of(i, linear.states[i]);
    owner[label] = i;
    queue.emplace(fall[label], label);
  }
  while (!queue.empty()) {
    const int label = queue.top().second, node = std::exchange(owner[label], -1);
    queue.pop();
    if (node < 0) continue;
    budget.spend(60 + 2 * Work{costs.count[node]});
    const int first = costs.first[node];
    const Total base = fall[label] - costs.unary[first + linear.states[node]] - price[label];
    for (int at = first; at < first + costs.count[node]; ++at) {
      const int rival = costs.label[at];
      if (const Total to = base + costs.unary[at] + price[rival]; to < fall[rival])
        queue.emplace(fall[rival] = to, rival);
    }
  }
  for (int label = 0; label < costs.labels(); ++label) price[label] -= fall[label];
  return price;
}

}  // namespace ugm
