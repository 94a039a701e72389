// The costs among some nodes, as if there were no others.
#pragma once

#include "message_passing/presolve.hpp"

namespace ugm {

// `nodes` ascend, and `unary(node, state)` replaces the parent's. The part keeps all states, and it
// points into the parent's tables, so the parent must outlive it.
template <class V, class Unary>
Part<V> induced(const Costs<V>& parent, const std::vector<int>& nodes, Unary unary) {
  const auto place = [](const std::vector<int>& list, int item) {
    const auto found = std::lower_bound(list.begin(), list.end(), item);
    return found != list.end() && *found == item ? static_cast<int>(found - list.begin()) : -1;
  };
  std::vector<int> count, model_node, labels, model_label;
  for (int i : nodes) {
    count.push_back(parent.count[i]);
    model_node.push_back(parent.model_node[i]);
    for (int s = 0; s < parent.count[i]; ++s) labels.push_back(parent.label_of(i, s));
  }
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  for (int label : labels) model_label.push_back(parent.model_label[label]);

  CostsWriter<V> writer(*parent.kernels, parent.top, std::move(count), std::move(model_node),
                        std::move(model_label));
  Costs<V>& costs = writer.costs();
  Part<V> part{nullptr, nodes, std::vector<int>(costs.size())};
  for (int k = 0; k < costs.nodes(); ++k) {
    const int i = nodes[k];
    for (int s = 0, at = costs.first[k]; s < costs.count[k]; ++s, ++at) {
      costs.label[at] = place(labels, parent.label_of(i, s));
      costs.unary[at] = unary(i, s);
      part.parent_state[at] = s;
    }
    for (const auto& link : parent.links[i])
      if (const int other = place(nodes, link.to); other > k) {
        costs.pairs.push_back({k, other});
        costs.tables.push_back(parent.tables[link.table]);
        costs.tables.push_back(parent.tables[link.table ^ 1]);
      }
    for (int index : parent.ternaries_of[i]) {
      if (parent.ternaries[index].node[0] != i) continue;
      for (int& node : costs.ternaries.emplace_back(parent.ternaries[index]).node)
        node = place(nodes, node);
    }
  }
  writer.index();
  part.costs = writer.finish();
  return part;
}

}  // namespace ugm
