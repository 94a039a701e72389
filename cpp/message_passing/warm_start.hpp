// Carries a dual's messages over to smaller costs or to more triplets. Any messages within their
// ranges give a valid bound, so this decides only how much of the bound's quality is kept.
#pragma once

#include "message_passing/dual.hpp"
#include "message_passing/presolve.hpp"

namespace ugm {

template <class V>
class WarmStart {
 public:
  // Nodes of the parent that the part lacks are fixed if they have one live state.
  static Dual<V> of(const Dual<V>& parent, const Part<V>& part, std::vector<NodeTriple> triples,
                    Budget& budget) {
    const std::vector<int>& nodes = part.parent_node;
    const auto place = [&](int node) {
      const auto found = std::lower_bound(nodes.begin(), nodes.end(), node);
      return found != nodes.end() && *found == node ? static_cast<int>(found - nodes.begin()) : -1;
    };
    for (int i : nodes)
      for (int index : parent.graph->triplets_of[i]) {
        const NodeTriple& old = parent.graph->triplets[index].node;
        if (old[0] != i) continue;
        const NodeTriple kept{place(old[0]), place(old[1]), place(old[2])};
        if (kept[1] >= 0 && kept[2] >= 0) triples.push_back(kept);
      }
    Dual<V> child(part.costs, parent.uniqueness, triples, budget);
    WarmStart start{parent, part, child};
    budget.spend(6 * child.costs->size() + 2 * child.graph->message_size +
                 2 * child.graph->working_size + 60 * static_cast<Work>(child.graph->edges.size()));
    child.sweeps = parent.sweeps;
    start.copy_nodes();
    start.copy_edges();
    start.copy_triplets();
    child.recall_bids();
    return child;
  }

  const Dual<V>& parent;
  const Part<V>& part;
  Dual<V>& child;

 private:
  const int* origins(int node) const { return &part.parent_state[child.costs->first[node]]; }

  void copy_nodes() {
    const Costs<V>& costs = *child.costs;
    for (int i = 0; i < costs.nodes(); ++i)
      for (int s = 0; s < costs.count[i]; ++s) {
        const int to = costs.first[i] + s;
        const int from = parent.costs->first[part.parent_node[i]] + origins(i)[s];
        child.bid[to] = parent.bid[from];
        child.reduced[to] = parent.reduced[from];
        child.price[costs.label[to]] = parent.price[parent.costs->label[from]];
        if (parent.unary[from] < costs.dead()) continue;
        child.unary[to] = costs.dead();
        --child.live[i];
      }
  }

  void copy_edges() {
    for (const Edge& edge : child.graph->edges) {
      const int old =
          parent.graph->find({part.parent_node[edge.node[0]], part.parent_node[edge.node[1]]});
      if (old < 0) continue;
      for (int d = 0; d < 2; ++d) {
        const V* from = &parent.message[parent.graph->arcs[parent.graph->edges[old].arc[d]].own];
        V* to = &child.message[child.graph->arcs[edge.arc[d]].own];
        const int* origin = origins(edge.node[d]);
        for (int s = 0; s < child.costs->count[edge.node[d]]; ++s) to[s] = from[origin[s]];
      }
    }
  }

  // What one of the child's triplets holds of an edge, and what its ancestor held.
  struct Holding {
    int triplet;
    V* taken;
    const V* source;
  };

  void copy_triplets() {
    const FactorGraph& graph = *child.graph;
    if (graph.triplets.empty()) return;
    const Lists<Holding> holdings(static_cast<int>(graph.edges.size()), [&](auto add) {
      for (std::size_t k = 0; k < graph.triplets.size(); ++k) {
        const Triplet& triplet = graph.triplets[k];
        NodeTriple nodes;
        for (int d = 0; d < 3; ++d) nodes[d] = part.parent_node[triplet.node[d]];
        const int old = parent.graph->find_triplet(nodes);
        if (old < 0) continue;
        const Triplet& source = parent.graph->triplets[old];
        // Ternary costs that have become a constant took their part of the minimum with them.
        if (source.ternary >= 0 && triplet.ternary < 0) continue;
        child.triplet_minimum[k] = parent.triplet_minimum[old];
        for (int d = 0; d < 3; ++d)
          add(triplet.edge[d], {static_cast<int>(k), &child.working[triplet.taken[d]],
                                &parent.working[source.taken[d]]});
      }
    });
    for (std::size_t e = 0; e < graph.edges.size(); ++e)
      if (const auto held = holdings[static_cast<int>(e)]; held.size() > 0)
        copy_holdings(graph.edges[e], held);
  }

  // Triplets take from the new table what they had taken from the old one. Where that would push it
  // below -top they take less, and their own minima fall by as much.
  void copy_holdings(const Edge& edge, typename Lists<Holding>::Range held) {
    const Costs<V>& costs = *child.costs;
    const auto [i, j] = edge.node;
    const int *columns = origins(j), width = costs.count[j];
    const std::int64_t old_stride = parent.costs->stride(part.parent_node[j]);
    std::vector<Total> left(width), shortfall(held.size());
    for (int s = 0; s < costs.count[i]; ++s) {
      const std::int64_t row = std::int64_t{s} * costs.stride(j);
      V* table = &child.working[edge.working + row];
      std::copy_n(table, width, left.begin());
      for (const Holding& holding : held) {
        const V* from = holding.source + origins(i)[s] * old_stride;
        for (int t = 0; t < width; ++t) left[t] -= holding.taken[row + t] = from[columns[t]];
      }
      for (int t = 0; t < width; ++t) {
        for (int h = 0; left[t] < -costs.top; ++h) {
          V& taken = held.first[h].taken[row + t];
          const Total back = std::clamp<Total>(taken, 0, -costs.top - left[t]);
          taken -= static_cast<V>(back);
          left[t] += back;
          shortfall[h] = std::max(shortfall[h], back);
        }
        table[t] = static_cast<V>(std::min<Total>(left[t], costs.top));
      }
    }
    for (int h = 0; h < held.size(); ++h)
      child.triplet_minimum[held.first[h].triplet] -= shortfall[h];
    child.mirror(edge);
  }
};

// The same relaxation with more triplets.
template <class V>
void add_triplets(Dual<V>& dual, std::vector<NodeTriple> triples, Budget& budget) {
  const Costs<V>& costs = *dual.costs;
  Part<V> whole{dual.costs, std::vector<int>(costs.nodes()), std::vector<int>(costs.size())};
  std::iota(whole.parent_node.begin(), whole.parent_node.end(), 0);
  for (int i = 0; i < costs.nodes(); ++i)
    std::iota(&whole.parent_state[costs.first[i]],
              &whole.parent_state[costs.first[i]] + costs.count[i], 0);
  dual = WarmStart<V>::of(dual, whole, std::move(triples), budget);
}

}  // namespace ugm
