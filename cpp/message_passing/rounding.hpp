// Sequential rounding: each node in turn takes its best free label, given the nodes before it and
// the messages from those after it.
#pragma once

#include <optional>

#include "core/random.hpp"
#include "costs/linear_assignment.hpp"
#include "message_passing/dual.hpp"

namespace ugm {

// A random order in which every node follows one of its neighbours, where it has any.
template <class V>
std::vector<int> growing_order(const Costs<V>& costs, Random& random) {
  std::vector<int> seeds(costs.nodes()), order;
  std::iota(seeds.begin(), seeds.end(), 0);
  random.shuffle(seeds);
  order.reserve(seeds.size());
  std::vector<char> seen(costs.nodes());
  for (int seed : seeds) {
    if (std::exchange(seen[seed], true)) continue;
    std::size_t next = order.size();
    for (order.push_back(seed); next < order.size(); ++next) {
      std::swap(order[next], order[next + random.below(static_cast<int>(order.size() - next))]);
      for (const auto& link : costs.links[order[next]])
        if (!std::exchange(seen[link.to], true)) order.push_back(link.to);
    }
  }
  return order;
}

template <class V>
class Rounding {
 public:
  Rounding(const Dual<V>& dual, Budget& budget)
      : dual_(dual),
        costs_(*dual.costs),
        budget_(budget),
        score_(dual.reduced.data(), dual.reduced.data() + dual.reduced.size()),
        states_(costs_.nodes(), -1),
        taken_(costs_.labels()),
        row_(costs_.widest) {}

  // The node, if it comes first, takes this live state, whatever its messages say.
  void favour(int node, int state) { score_[costs_.first[node] + state] = -1; }

  // Returns nothing only if the live states allow no matching at all.
  std::optional<States> run(const std::vector<int>& order) {
    bool complete = true;
    for (int node : order) complete &= choose(node);
    return complete ? std::move(states_) : repaired();
  }

 private:
  bool choose(int node) {
    const int first = costs_.first[node];
    budget_.spend(40 + 3 * costs_.count[node] +
                  dual_.graph->arcs_of(node).size() * (10 + costs_.stride(node) / 4));
    for (int index : dual_.graph->triplets_of[node])
      add_triplet(dual_.graph->triplets[index], node);
    int best = -1;
    for (int s = 0; s < costs_.count[node]; ++s)
      if ((best < 0 || score_[first + s] < score_[first + best]) && dual_.alive(node, s) &&
          !taken_[costs_.label[first + s]])
        best = s;
    if (best < 0) return false;
    states_[node] = best;
    taken_[costs_.label[first + best]] = true;
    for (const Arc& arc : dual_.graph->arcs_of(node))
      if (states_[arc.to] < 0)
        costs_.kernels->exchange_rows(&score_[costs_.first[arc.to]],
                                      dual_.row(node, arc, best, row_.data()),
                                      &dual_.message[arc.other], costs_.stride(arc.to));
    return true;
  }

  // What a triplet holds, once the node is the last of its three to choose.
  void add_triplet(const Triplet& triplet, int node) {
    const int d = triplet.node[0] == node ? 0 : triplet.node[1] == node ? 1 : 2;
    const int a = states_[triplet.node[lower_other(d)]], b = states_[triplet.node[upper_other(d)]];
    if (a < 0 || b < 0) return;
    budget_.spend(20 + 4 * costs_.count[node]);
    Total* score = &score_[costs_.first[node]];
    for (int other : {lower_other(d), upper_other(d)}) {
      const V* held = &dual_.working[triplet.taken[3 - d - other]];
      const std::int64_t stride = costs_.stride(triplet.node[std::max(d, other)]);
      const int t = states_[triplet.node[other]];
      for (int s = 0; s < costs_.count[node]; ++s)
        score[s] += held[d < other ? s * stride + t : t * stride + s];
    }
    if (triplet.ternary < 0) return;
    const Ternary<V>& ternary = costs_.ternaries[triplet.ternary];
    for (const auto& cell : ternary.along(d, a, b)) score[cell.state] += cell.value - ternary.fill;
  }

  // Some node found all its labels taken: the nearest matching to the choices made.
  std::optional<States> repaired() {
    Buffer<V> cost(costs_.size());
    for (int i = 0; i < costs_.nodes(); ++i)
      for (int s = 0, at = costs_.first[i]; s < costs_.count[i]; ++s, ++at)
        cost[at] = s == states_[i] ? 0 : dual_.reduced[at] / 8 + 1;
    LinearAssignment<V> assignment(costs_, cost.data(), dual_.unary.data(), budget_);
    if (!assignment.feasible()) return std::nullopt;
    return std::move(assignment.states);
  }

  const Dual<V>& dual_;
  const Costs<V>& costs_;
  Budget& budget_;
  std::vector<Total> score_;
  States states_;
  std::vector<char> taken_;
  Buffer<V> row_;
};

}  // namespace ugm
