// GM's way to keep each label to one node: a table between every two nodes that share a label.
// Such a table is infinite where both take it and zero elsewhere, so it needs no storage.
#pragma once

#include "core/message.hpp"
#include "message_passing/factor_graph.hpp"

namespace ugm {

template <class V>
std::vector<NodePair> competing_pairs(const Costs<V>& costs, Budget& budget) {
  constexpr std::size_t kMaxBytes = std::size_t{2} << 30;
  std::vector<NodePair> pairs;
  std::vector<int> seen(costs.nodes(), -1);
  std::size_t bytes = 0;
  for (int i = 0; i < costs.nodes(); ++i)
    for (int s = 0; s < costs.count[i]; ++s) {
      budget.spend(2 * costs.holders[costs.label_of(i, s)].size());
      for (const auto& other : costs.holders[costs.label_of(i, s)]) {
        if (other.node <= i || std::exchange(seen[other.node], i) == i) continue;
        pairs.push_back({i, other.node});
        bytes += 200 + (costs.stride(i) + costs.stride(other.node)) * sizeof(V);
        if (bytes > kMaxBytes)
          reject(
              "method 'gm' needs a table for every two nodes that share a label, which here "
              "takes more than 2 GB; use 'amp' or 'auto'");
      }
    }
  return pairs;
}

}  // namespace ugm
