// A Lagrangean relaxation of some Costs: the messages, and which states are still alive.
// A plain value: branching copies it, and the copies share the costs and the factor graph.
#pragma once

#include <limits>
#include <memory>

#include "message_passing/uniqueness_tables.hpp"

namespace ugm {

// How a relaxation keeps each label to one node.
enum class Uniqueness {
  kTables,  // GM: a table between every two nodes that share a label
  kFlow,    // AMCF: one min-cost-flow factor
  kLabels,  // AMP: one factor per label
};

template <class V>
struct Dual {
  Dual(std::shared_ptr<const Costs<V>> given, Uniqueness kind,
       const std::vector<NodeTriple>& triples, Budget& budget)
      : costs(std::move(given)),
        graph(std::make_shared<FactorGraph>(
            *costs,
            kind == Uniqueness::kTables ? competing_pairs(*costs, budget) : std::vector<NodePair>(),
            triples)),
        uniqueness(kind),
        unary(costs->unary),
        reduced(unary.size(), 0),
        share(unary.size(), 0),
        live(costs->count) {
    bid = Buffer<V>(unary.size(), 0);
    rival = Buffer<V>(unary.size(), 0);
    price = Buffer<V>(costs->labels() + 1, 0);
    message = Buffer<V>(graph->message_size, 0);
    edge_minimum = Buffer<V>(graph->edges.size(), 0);
    working = Buffer<V>(graph->working_size);
    triplet_minimum.assign(graph->triplets.size(), 0);
    budget.spend(1500 + 120 * static_cast<Work>(graph->edges.size()) + graph->message_size / 2);
    for (const Edge& edge : graph->edges) {
      if (edge.working < 0) continue;
      budget.spend(area(edge));
      write_costs(edge, &working[edge.working]);
      mirror(edge);
    }
    for (const Triplet& triplet : graph->triplets)
      for (int d = 0; d < 3; ++d)
        std::fill_n(&working[triplet.taken[d]], area(graph->edges[triplet.edge[d]]), 0);
  }

  bool alive(int node, int state) const {
    return unary[costs->first[node] + state] < costs->dead();
  }
  // A matching with this state costs at least the bound plus this.
  Total reduced_cost(int node, int state) const {
    if (live[node] == 1) return 0;  // the bound may have taken it in since the last pass
    return std::max<Total>(0, reduced[costs->first[node] + state] - last_gain);
  }
  std::int64_t area(const Edge& edge) const {
    return std::int64_t{costs->count[edge.node[0]]} * costs->stride(edge.node[1]);
  }
  std::size_t bytes() const {
    return (5 * unary.size() + message.size() + working.size()) * sizeof(V);
  }

  // An edge's original costs as a dense table.
  void write_costs(const Edge& edge, V* out) const {
    const auto [i, j] = edge.node;
    for (int s = 0; s < costs->count[i]; ++s, out += costs->stride(j))
      if (const V* row = costs->row(i, {j, edge.table}, s, out); row != out)
        std::copy_n(row, costs->stride(j), out);
  }

  // Brings the transpose of an edge's working table up to date.
  void mirror(const Edge& edge) {
    costs->kernels->transpose(&working[edge.working], costs->count[edge.node[0]],
                              costs->count[edge.node[1]], costs->top,
                              &working[edge.working + area(edge)]);
  }

  // A row of an arc's table, as the triplets have left it.
  const V* row(int node, const Arc& arc, int state, V* scratch) const {
    if (arc.working < 0) return costs->row(node, {arc.to, arc.table}, state, scratch);
    return &working[arc.working + std::int64_t{state} * costs->stride(arc.to)];
  }

  // Lets the first pass see `price_of(label)` as the price of each of the Model's labels.
  template <class PriceOf>
  void start_from(PriceOf price_of) {
    if (uniqueness == Uniqueness::kTables) return;
    for (int i = 0; i < costs->nodes(); ++i)
      for (int at = costs->first[i]; at < costs->first[i] + costs->count[i]; ++at) {
        const int label = costs->label[at], known = costs->model_label[label];
        if (known < 0) continue;
        bid[at] = price[label] = static_cast<V>(std::min<Total>(price_of(known), costs->top));
      }
  }

  // Derives `rival` for the next forward pass from the live states' bids.
  void recall_bids() {
    if (uniqueness != Uniqueness::kLabels) return;
    std::fill_n(price.data(), price.size(), 0);
    for (int at = costs->size() - 1; at >= 0; --at) {
      if (unary[at] >= costs->dead()) continue;
      V& highest = price[costs->label[at]];
      rival[at] = highest;
      highest = std::max(highest, bid[at]);
    }
  }

  std::shared_ptr<const Costs<V>> costs;
  std::shared_ptr<const FactorGraph> graph;
  Uniqueness uniqueness;

  // Per state, as of its node's last visit.
  Buffer<V> unary;    // the cost, or dead once pruned
  Buffer<V> reduced;  // what taking it adds to the bound before that pass
  Buffer<V> share;    // the part of that sent to each table
  Buffer<V> bid;      // the most the node would pay for the label
  Buffer<V> rival;    // the highest bid of the nodes still to come in the next pass
  Buffer<V> price;    // per label

  Buffer<V> message;       // per arc: the table's min-marginals less their minimum,
  Buffer<V> edge_minimum;  // which is kept here
  Buffer<V> working;       // working tables, and what the triplets took from them
  std::vector<Total> triplet_minimum;
  std::vector<int> live;  // per node: how many states are alive

  std::int64_t sweeps = 0;  // since it was last restricted

  // No matching of live states costs less. Messages have only improved since it was computed;
  // whatever cannot promise that sets it to kNoBound.
  Total bound = kNoBound;
  Total last_gain = kNoMatching;  // of the last pass
};

}  // namespace ugm
