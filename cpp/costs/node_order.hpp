// The order in which sweeps visit the nodes.
#pragma once

#include <algorithm>

#include "core/lists.hpp"
#include "model/model.hpp"

namespace ugm {

// Breadth first from a far end of each component. Most nodes then have neighbours on both sides,
// and one pass carries information along long chains, however the user numbered the nodes.
inline std::vector<int> node_order(const Model& model) {
  const Lists<int> neighbours(model.nodes, [&](auto add) {
    for (const Group<2>& group : model.pairs.groups) {
      add(group.node[0], group.node[1]);
      add(group.node[1], group.node[0]);
    }
  });
  std::vector<int> order;
  order.reserve(model.nodes);
  std::vector<char> visits(model.nodes);
  const auto spread = [&](int start) {
    const char done = ++visits[start];
    std::size_t next = order.size();
    for (order.push_back(start); next < order.size(); ++next)
      for (int node : neighbours[order[next]])
        if (std::exchange(visits[node], done) != done) order.push_back(node);
  };
  for (int start = 0; start < model.nodes; ++start) {
    if (visits[start]) continue;
    const std::size_t before = order.size();
    spread(start);
    const int far_end = order.back();
    order.resize(before);
    spread(far_end);
  }
  return order;
}

}  // namespace ugm
