#include "solve/neighbours.hpp"

namespace ugm {
namespace {

template <int N>
Lists<const Group<N>*> by_node(int nodes, const TermSet<N>& set) {
  return {nodes, [&](auto add) {
            for (const Group<N>& group : set.groups)
              for (int node : group.node) add(node, &group);
          }};
}

}  // namespace

Neighbours::Neighbours(const Model& model, Labeling labeling, Budget& budget)
    : pairs_of(by_node(model.nodes, model.pairs)),
      model_(model),
      budget_(budget),
      labeling_(std::move(labeling)),
      choice_(model.nodes, -1),
      triples_of_(by_node(model.nodes, model.triples)),
      counted_(model.nodes) {
  if (model.networks && model.networks->has_lone_costs(model.networks->distance))
    holder_.assign(model.labels, kUnmatched);
  for (int i = 0; i < model.nodes; ++i) apply({{i, labeling_[i]}});
  budget.spend(50 * Work{model.nodes} + 10 * static_cast<Work>(model.pairs.groups.size()));
}

void Neighbours::apply(const std::vector<Assignment>& moves) {
  for (const auto& [node, label] : moves) {
    if (!holder_.empty()) {
      if (const int old = labeling_[node]; old != kUnmatched && holder_[old] == node)
        holder_[old] = kUnmatched;
      if (label != kUnmatched) holder_[label] = node;
    }
    labeling_[node] = label;
    choice_[node] = label == kUnmatched || model_.networks ? -1 : model_.choice(node, label);
  }
}

// All that the nodes of the moves pay as they are now. A term counts at the first of its nodes.
Sum Neighbours::paid_by(const std::vector<Assignment>& moves) {
  Sum total;
  const auto add_terms = [&](const auto& set, const auto& groups) {
    for (const auto* group : groups)
      if (std::none_of(std::begin(group->node), std::end(group->node),
                       [&](int node) { return counted_[node]; }))
        total += set.paid(*group, choice_);
  };
  Work work = 0;
  for (const Assignment& move : moves) {
    const int i = move.node, s = labeling_[i];
    if (s == kUnmatched) {
      total += model_.unmatched[i];
    } else if (const Networks* networks = model_.networks.get()) {
      total += networks->node_cost(i, s, unary_cost(model_, i, s));
      const Network &flow = networks->flow, &distance = networks->distance;
      for (std::size_t link = flow.first[i]; link < flow.first[i + 1]; ++link)
        if (const int j = flow.neighbour[link]; labeling_[j] != kUnmatched && !counted_[j])
          total += networks->pair_cost(flow.weights(link), distance.find(s, labeling_[j]));
      work += 20 * flow.degree(i);
      for (std::size_t link = distance.first[s]; !holder_.empty() && link < distance.first[s + 1];
           ++link, work += 20)
        if (const int j = holder_[distance.neighbour[link]];
            j != kUnmatched && !counted_[j] && !flow.find(i, j))
          total += networks->lone_cost(distance, link);
    } else {
      total += choice_[i] < 0 ? kInfinity : model_.cost[model_.first[i] + choice_[i]];
      add_terms(model_.pairs, pairs_of[i]);
      add_terms(model_.triples, triples_of_[i]);
      work += 50 * (pairs_of[i].size() + triples_of_[i].size());
    }
    counted_[i] = true;
  }
  for (const Assignment& move : moves) counted_[move.node] = false;
  budget_.owe(50 + work);
  return total;
}

Sum Neighbours::change(const std::vector<Assignment>& moves) {
  std::vector<Assignment> back = moves;
  for (Assignment& move : back) move.label = labeling_[move.node];
  const Sum before = paid_by(moves);
  apply(moves);
  const Sum after = paid_by(moves);
  apply(back);
  budget_.spend(0);
  return after.value() == kInfinity ? after : after.less(before);
}

}  // namespace ugm
