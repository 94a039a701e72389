// A bound for each state that is far higher than its reduced cost, at the price of a few sweeps.
//
// Ascent splits what a table costs between its two nodes, so a node's reduced costs show only about
// half of what changing its label loses. Here each node in turn gets all that its tables and its
// neighbours hold. These bounds do not add up over the nodes, but each holds by itself.
#pragma once

#include "message_passing/dual.hpp"

namespace ugm {

template <class V>
class Probing {
 public:
  // The bounds hold for any dual, and are high if it comes straight from a sweep.
  Probing(const Dual<V>& dual, Budget& budget)
      : dual_(dual),
        costs_(*dual.costs),
        budget_(budget),
        given_(dual.message),
        excess_(costs_.size()),
        favourite_(costs_.nodes()),
        owner_(costs_.labels(), -1),
        in_(costs_.widest),
        out_(costs_.widest),
        live_(costs_.nodes(),
              [&](auto add) {
                for (int i = 0; i < costs_.nodes(); ++i)
                  for (int s = 0; s < costs_.count[i]; ++s)
                    if (dual.alive(i, s)) add(i, s);
              }),
        near_(costs_.nodes(), -1) {
    budget.spend(500 + 8 * Work{costs_.size()});
    move_costs_to_nodes();
  }

  // Writes, for each live state of the node, a total that no matching with it is below.
  void bound_states(int i, Total* bound) {
    const int own = costs_.label_of(i, favourite_[i]);
    const Total refund = refund_for(i, own);
    for (int s : live_[i]) bound[s] = base_ + excess(i, s) + (s == favourite_[i] ? 0 : refund);
    for (const Arc& arc : dual_.graph->arcs_of(i)) {
      const int j = arc.to;
      near_[j] = i;
      for (int t : live_[j])
        in_[t] = capped(excess(j, t) - (costs_.label_of(j, t) == own ? refund : 0)) -
                 given_[arc.other + t];
      pass_through(j, {i, arc.table ^ 1});
      for (int s : live_[i]) bound[s] += out_[s] - given_[arc.own + s];
    }
    for (int s : live_[i])
      if (const int j = owner_[costs_.label_of(i, s)]; j >= 0 && j != i && near_[j] != i)
        bound[s] += std::max<Total>(0, second_[j] - refund);  // it has to give way
  }

 private:
  Total& excess(int node, int state) { return excess_[costs_.first[node] + state]; }
  V capped(Total cost) const {
    return static_cast<V>(std::min<Total>(cost, 2 * Total{costs_.top}));
  }

  // Each table keeps its message to the earlier node, and gives the later one all that is left.
  // Labels cost their prices, which are paid back once.
  void move_costs_to_nodes() {
    std::vector<char> wanted(costs_.labels());
    for (int i = 0; i < costs_.nodes(); ++i)
      for (int s : live_[i]) {
        const int label = costs_.label_of(i, s);
        excess(i, s) = Total{costs_.unary[costs_.first[i] + s]} + dual_.price[label];
        if (!std::exchange(wanted[label], true)) base_ -= dual_.price[label];
      }
    for (const Edge& edge : dual_.graph->edges) {
      const auto [i, j] = edge.node;
      const Arc& arc = dual_.graph->arcs[edge.arc[0]];
      for (int s : live_[i]) excess(i, s) -= in_[s] = -given_[arc.own + s];
      pass_through(i, {j, arc.table});
      for (int t : live_[j]) excess(j, t) += given_[arc.other + t] = out_[t];
    }
    second_.assign(costs_.nodes(), kNoMatching / 4);
    for (int i = 0; i < costs_.nodes(); ++i) {
      const auto cheaper = [&](int s, int t) { return excess(i, s) < excess(i, t); };
      favourite_[i] = *std::min_element(live_[i].begin(), live_[i].end(), cheaper);
      const Total least = excess(i, favourite_[i]);
      base_ += least;
      for (int s : live_[i]) {
        excess(i, s) -= least;
        if (s != favourite_[i]) second_[i] = std::min(second_[i], excess(i, s));
      }
      owner_[costs_.label_of(i, favourite_[i])] = i;
    }
  }

  // A label that its node leaves goes unused, which forfeits its price, or to another node at an
  // excess. This much of the price can be taken back without any excess falling below 0.
  Total refund_for(int node, int label) {
    Total refund = dual_.price[label];
    for (const auto& [j, t] : costs_.holders[label])
      if (j != node && dual_.alive(j, t)) refund = std::min(refund, excess(j, t));
    return refund;
  }

  // Sets out_[t] to at most the least in_[s] + table[s, t] over the node's live states.
  void pass_through(int node, typename Costs<V>::Link link) {
    const Table<V>& table = costs_.tables[link.table];
    const auto live = live_[node];
    const int stride = costs_.stride(link.to);
    budget_.spend(30 + 2 * (live.size() + live_[link.to].size()) + Work{live.size()} * stride / 8);
    if (table.dense)
      return costs_.kernels->min_plus(in_.data(), 0, 1, table.dense, live.begin(), live.size(), 1,
                                      stride, out_.data());
    int best = *live.begin();
    V second = 6 * costs_.top;
    for (const int* s = live.begin() + 1; s != live.end(); ++s) {
      second = std::min(second, std::max(in_[*s], in_[best]));
      if (in_[*s] < in_[best]) best = *s;
    }
    const V* row = costs_.row(node, link, best, out_.data());
    const V first = in_[best], others = second + table.fill;
    for (int t = 0; t < stride; ++t) out_[t] = std::min<V>(first + row[t], others);
    if (!table.row || !table.dips) return;
    for (int s : live)
      for (int k = table.row[s]; k < table.row[s + 1]; ++k)
        out_[table.column[k]] = std::min<V>(out_[table.column[k]], in_[s] + table.value[k]);
  }

  const Dual<V>& dual_;
  const Costs<V>& costs_;
  Budget& budget_;
  Buffer<V> given_;            // by each table to its two nodes, laid out like the messages
  Total base_ = 0;             // the bound if every node takes its favourite
  std::vector<Total> excess_;  // per state, over the favourite
  std::vector<Total> second_;  // per node: the least excess of another state
  States favourite_;
  std::vector<int> owner_;  // per label: a node whose favourite it is
  Buffer<V> in_, out_;
  Lists<int> live_;
  std::vector<int> near_;  // per node: the last one that it was a neighbour of
};

}  // namespace ugm
