// Between a Costs' states and the Model's assignments.
#pragma once

#include <optional>

#include "costs/costs.hpp"
#include "model/model.hpp"

namespace ugm {

template <class V>
Assignment assignment_of(const Costs<V>& costs, int node, int state) {
  return {costs.model_node[node], costs.model_label[costs.label_of(node, state)]};
}

// The node's state with this label of the Model, or -1.
template <class V>
int state_of(const Costs<V>& costs, int node, int wanted) {
  const int *begin = &costs.label[costs.first[node]], *end = begin + costs.count[node];
  // As unsigned numbers the labels ascend, with "unmatched" last.
  const int* found = std::partition_point(begin, end, [&](int label) {
    return static_cast<unsigned>(costs.model_label[label]) < static_cast<unsigned>(wanted);
  });
  return found != end && costs.model_label[*found] == wanted ? static_cast<int>(found - begin) : -1;
}

// The states that a labeling gives these nodes, if they all exist.
template <class V>
std::optional<States> project(const Costs<V>& costs, const Labeling& labeling) {
  if (labeling.empty()) return std::nullopt;
  States states(costs.nodes());
  for (int i = 0; i < costs.nodes(); ++i)
    if ((states[i] = state_of(costs, i, labeling[costs.model_node[i]])) < 0) return std::nullopt;
  return states;
}

}  // namespace ugm
