// Cuts a problem into clusters of nodes that can be solved apart, with a dual's messages standing
// in for the tables and labels between them. Whatever the clusters are, their optima and the
// couplings' minima add up to a bound. It is exact if the optima agree on every coupling.
//
// A table between two clusters gives each side its message and keeps the rest. A label is at home
// in the cluster of its highest bidder. Each node elsewhere pays an away price of its own for it.
// At home it costs the highest of those, and that much is paid back once.
#pragma once

#include "core/union_find.hpp"
#include "message_passing/induced.hpp"
#include "message_passing/tuning.hpp"
#include "message_passing/warm_start.hpp"

namespace ugm {

template <class V>
class Coupling {
 public:
  // The dual must have label factors, and come straight from a sweep. Every node starts as a
  // cluster, but those of a triplet stay together.
  Coupling(Dual<V> given, Budget& budget)
      : dual_(std::move(given)),
        costs_(*dual_.costs),
        sets_(costs_.nodes()),
        owner_(costs_.labels(), -1),
        home_price_(costs_.labels()),
        given_(dual_.message) {
    budget.spend(4 * Work{costs_.size()});
    for (int label = 0; label < costs_.labels(); ++label) {
      V highest = -costs_.dead();
      for (const auto& [i, s] : costs_.holders[label])
        if (dual_.alive(i, s) && bid(i, s) > highest) highest = bid(i, s), owner_[label] = i;
    }
    for (const Triplet& triplet : dual_.graph->triplets)
      for (int node : triplet.node) sets_.join(node, triplet.node[0]);
    for (const Ternary<V>& ternary : costs_.ternaries)
      for (int node : ternary.node) sets_.join(node, ternary.node[0]);
    drain_tables(budget);
  }

  const Dual<V>& dual() const { return dual_; }

  // Takes account of the joins so far. Returns the nodes of each cluster, under one of them.
  Lists<int> regroup(Budget& budget) {
    budget.spend(4 * Work{costs_.size()} + 5 * static_cast<Work>(dual_.graph->edges.size()));
    cluster_.resize(costs_.nodes());
    for (int i = 0; i < costs_.nodes(); ++i) cluster_[i] = sets_.find(i);
    constant_ = 0;
    for (std::size_t e = 0; e < dual_.graph->edges.size(); ++e)
      if (const auto [i, j] = dual_.graph->edges[e].node; cluster_[i] != cluster_[j])
        constant_ += dual_.edge_minimum[e];
    for (int label = 0; label < costs_.labels(); ++label) {
      home_price_[label] = 0;
      for (const auto& [i, s] : costs_.holders[label])
        if (dual_.alive(i, s) && !at_home(i, label))
          home_price_[label] = std::max(home_price_[label], away_price(i, s));
      constant_ -= home_price_[label];
    }
    return {costs_.nodes(), [&](auto add) {
              for (int i = 0; i < costs_.nodes(); ++i) add(cluster_[i], i);
            }};
  }

  Total constant() const { return constant_; }  // the couplings' minima

  // What a live state costs within its cluster.
  Total cost(int node, int state) const {
    Total sum = Total{costs_.unary[costs_.first[node] + state]} + price(node, state);
    for (const Arc& arc : dual_.graph->arcs_of(node))
      if (cluster_[arc.to] != cluster_[node]) sum += given(arc, state);
    return sum;
  }

  // A cluster's own problem, and what its costs leave out so as to start at 0.
  std::pair<Dual<V>, Total> problem_of(const std::vector<int>& nodes, Budget& budget) const {
    Total left_out = 0, low = 0;
    const Part<V> part = induced(costs_, nodes, [&](int i, int s) {
      if (s == 0) {
        budget.spend(100 + 60 * Work{costs_.count[i]});
        low = kNoMatching;
        for (int t = 0; t < costs_.count[i]; ++t)
          if (dual_.alive(i, t)) low = std::min(low, cost(i, t));
        left_out += low;
      }
      return static_cast<V>(dual_.alive(i, s) ? std::min<Total>(cost(i, s) - low, costs_.top) : 0);
    });
    Dual<V> inner = WarmStart<V>::of(dual_, part, {}, budget);
    for (int k = 0; k < inner.costs->nodes(); ++k)
      for (int s = 0; s < inner.costs->count[k]; ++s)
        inner.bid[inner.costs->first[k] + s] -= price(nodes[k], s);
    return {std::move(inner), left_out};
  }

  // Joins the clusters of each coupling that these states do not leave at its minimum. Returns
  // whether there was any.
  bool join_where_strained(const States& x, Budget& budget) {
    budget.spend(2 * Work{costs_.size()} + 30 * static_cast<Work>(dual_.graph->edges.size()));
    bool strained = false;
    const auto join = [&](int i, int j) {
      strained |= cluster_[i] != cluster_[j];
      sets_.join(i, j);
    };
    for (const Edge& edge : dual_.graph->edges) {
      const auto [i, j] = edge.node;
      const Arc &out = dual_.graph->arcs[edge.arc[0]], &back = dual_.graph->arcs[edge.arc[1]];
      const Total kept =
          costs_.at(i, {j, edge.table}, x[i], x[j]) - given(out, x[i]) - given(back, x[j]);
      if (kept > dual_.edge_minimum[out.edge]) join(i, j);
    }
    std::vector<int> taker(costs_.labels(), -1);
    for (int i = 0; i < costs_.nodes(); ++i) {
      const int label = costs_.label_of(i, x[i]), other = std::exchange(taker[label], i);
      if (other >= 0) join(i, other);
      if (price(i, x[i]) < home_price_[label]) join(i, owner_[label]);
    }
    for (int label = 0; label < costs_.labels(); ++label)
      if (taker[label] < 0 && home_price_[label] > 0)
        for (const auto& [i, s] : costs_.holders[label])
          if (dual_.alive(i, s) && away_price(i, s) > 0) join(i, owner_[label]);
    return strained;
  }

 private:
  V bid(int node, int state) const { return dual_.bid[costs_.first[node] + state]; }
  bool at_home(int node, int label) const {
    return owner_[label] >= 0 && cluster_[node] == cluster_[owner_[label]];
  }

  // A little more than the bid, so that the node does not tie with its favourite.
  V away_price(int node, int state) const {
    const V short_by = dual_.price[costs_.label_of(node, state)] - bid(node, state);
    return std::max<V>(0, bid(node, state) + short_by / tuning::clusters::kAwayPriceDivisor);
  }

  V price(int node, int state) const {
    const int label = costs_.label_of(node, state);
    return at_home(node, label) ? home_price_[label] : away_price(node, state);
  }

  // By the arc's table to its node.
  Total given(const Arc& arc, int state) const { return given_[arc.own + state]; }

  // The backward pass leaves a share of each node's costs in the tables to earlier nodes. Kept
  // there, it would make even a weak table join its clusters. So once the earlier node has had its
  // message, the later one gets all that is left of each column.
  void drain_tables(Budget& budget) {
    std::vector<V> scratch, low;
    for (const Edge& edge : dual_.graph->edges) {
      if (edge.working >= 0) continue;  // in a triplet, and so never between clusters
      const auto [i, j] = edge.node;
      const Arc &out = dual_.graph->arcs[edge.arc[0]], &back = dual_.graph->arcs[edge.arc[1]];
      const int stride = costs_.stride(j);
      budget.spend(20 + Work{dual_.live[i]} * (8 + stride / 2));
      scratch.resize(stride);
      low.assign(stride, 2 * costs_.top);
      for (int s = 0; s < costs_.count[i]; ++s) {
        if (!dual_.alive(i, s)) continue;
        const V* row = dual_.row(i, out, s, scratch.data());
        const V taken = given_[out.own + s] + dual_.edge_minimum[out.edge];
        for (int t = 0; t < stride; ++t) low[t] = std::min<V>(low[t], row[t] - taken);
      }
      std::copy(low.begin(), low.end(), &given_[back.own]);
    }
  }

  const Dual<V> dual_;
  const Costs<V>& costs_;
  UnionFind sets_;
  std::vector<int> cluster_, owner_;  // per node, and per label its highest bidder
  std::vector<V> home_price_;
  Buffer<V> given_;  // like the dual's messages
  Total constant_ = 0;
};

}  // namespace ugm
