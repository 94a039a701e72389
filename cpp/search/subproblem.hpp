// A region of the search space: some nodes settled, and a relaxation of the others.
#pragma once

#include "dual/domains.hpp"
#include "dual/inherit.hpp"
#include "model/model.hpp"

namespace ugm {

template <class V>
Pick pick(const Costs<V>& costs, int node, int state) {
  return {costs.model_node[node], costs.model_label[costs.label_of(node, state)]};
}

// The states that a labeling gives these nodes, if they all exist.
template <class V>
std::optional<States> project(const Costs<V>& costs, const Labeling& labeling) {
  States states(costs.nodes());
  for (int i = 0; i < costs.nodes(); ++i) {
    const int wanted = labeling[costs.model_node[i]];
    const int *begin = &costs.label[costs.first[i]], *end = begin + costs.count[i];
    // As unsigned numbers the labels ascend, with "unmatched" last.
    const int* found = std::partition_point(begin, end, [&](int label) {
      return static_cast<unsigned>(costs.model_label[label]) < static_cast<unsigned>(wanted);
    });
    if (found == end || costs.model_label[*found] != wanted) return std::nullopt;
    states[i] = static_cast<int>(found - begin);
  }
  return states;
}

template <class V>
struct Subproblem {
  Dual<V> dual;
  std::vector<Pick> settled;
  Total paid = 0;   // by the settled nodes
  Total doubt = 0;  // how much less they might pay: parts are solved only to the tolerance

  const Costs<V>& costs() const { return *dual.costs; }

  std::vector<Pick> completed(const States& states) const {
    std::vector<Pick> picks = settled;
    for (int i = 0; i < costs().nodes(); ++i) picks.push_back(pick(costs(), i, states[i]));
    return picks;
  }

  // Settles the fixed nodes and returns relaxations of the parts left, smallest first. One of
  // them must replace `dual`. Call `propagate` first.
  std::vector<Dual<V>> fold(bool split, Budget& budget) {
    Folder<V> folder(costs(), dual.unary.data(), split, budget);
    for (int i = 0; i < costs().nodes(); ++i)
      if (folder.fixed(i)) settled.push_back(pick(costs(), i, folder.only(i)));
    paid += folder.constant();
    std::vector<Dual<V>> parts;
    for (int k = 0; k < folder.parts(); ++k)
      parts.push_back(Heir<V>::of(dual, folder.part(k), {}, budget));
    std::stable_sort(parts.begin(), parts.end(), [](const Dual<V>& a, const Dual<V>& b) {
      return a.costs->size() < b.costs->size();
    });
    return parts;
  }
};

}  // namespace ugm
