// Finds the triangles of the factor graph on which a triplet would raise the bound.
#pragma once

#include "message_passing/pair_beliefs.hpp"

namespace ugm {

struct TripletCandidate {
  NodeTriple node;
  Total gain;
  Total strain = 0;  // how far the three nodes' favourite states are from agreeing
};

// The gain is the least sum of the three pair beliefs. Among many ties it is often zero although a
// triplet would help, so triangles with enough strain are returned too. Gives up after `effort`.
template <class V>
std::vector<TripletCandidate> frustrated_triangles(const Dual<V>& dual, Total least_gain,
                                                   Work effort, Budget& budget) {
  const Costs<V>& costs = *dual.costs;
  const FactorGraph& graph = *dual.graph;
  const Work deadline = budget.spent() + effort;
  Arena<V> arena;
  std::vector<const V*> beliefs(graph.edges.size());
  const auto belief = [&](int e) {
    if (beliefs[e]) return beliefs[e];
    budget.spend(50 + 2 * dual.area(graph.edges[e]));
    V* table = arena.take(dual.area(graph.edges[e]));
    write_pair_belief(dual, graph.edges[e], table);
    return beliefs[e] = table;
  };
  States best(costs.nodes());
  for (int i = 0; i < costs.nodes(); ++i) best[i] = favourite(dual, i);

  std::vector<Total> strain;
  for (const Edge& edge : graph.edges)
    strain.push_back(pair_belief(dual, edge, best[edge.node[0]], best[edge.node[1]]));
  budget.spend(3 * costs.size() + 30 * static_cast<Work>(strain.size()));

  std::vector<TripletCandidate> found;
  std::vector<int> edge_to(costs.nodes(), -1), live;
  Buffer<V> through(costs.widest);
  const auto score = [&](int i, int j, int k, const V* ij, const V* ik, const V* jk) {
    const std::int64_t wide_j = costs.stride(j), wide_k = costs.stride(k);
    Total low = Total{ij[best[i] * wide_j + best[j]]} + ik[best[i] * wide_k + best[k]] +
                jk[best[j] * wide_k + best[k]];
    for (int s = 0; s < costs.count[i] && low >= least_gain; ++s) {
      live.clear();
      for (int t = 0; t < costs.count[j]; ++t)
        if (ij[s * wide_j + t] < low) live.push_back(t);
      budget.spend(wide_j + wide_k + static_cast<Work>(live.size()) * wide_k / 8);
      if (live.empty()) continue;
      costs.kernels->min_plus(ij + s * wide_j, 0, 1, jk, live.data(), static_cast<int>(live.size()),
                              1, costs.stride(k), through.data());
      for (int u = 0; u < costs.count[k]; ++u)
        low = std::min<Total>(low, through[u] + ik[s * wide_k + u]);
    }
    return low;
  };

  for (int i = 0; i < costs.nodes(); ++i) {
    if (dual.live[i] == 1) continue;
    for (const Arc& arc : graph.arcs_of(i)) edge_to[arc.to] = arc.edge;
    for (const Arc& ij : graph.arcs_of(i)) {
      if (ij.to < i || dual.live[ij.to] == 1) continue;
      budget.spend(3 * graph.arcs_of(ij.to).size());
      for (const Arc& jk : graph.arcs_of(ij.to)) {
        const NodeTriple nodes{i, ij.to, jk.to};
        if (jk.to < ij.to || edge_to[jk.to] < 0 || dual.live[jk.to] == 1) continue;
        const Total sum = strain[ij.edge] + strain[jk.edge] + strain[edge_to[jk.to]];
        if (sum < least_gain) continue;
        if (budget.spent() > deadline || arena.bytes() > kTripletBytes) return found;
        budget.spend(50);
        if (triplet_size(costs, nodes) * 3 * static_cast<int>(sizeof(V)) > kTripletBytes) continue;
        if (graph.find_triplet(nodes) >= 0) continue;
        const Total gain =
            score(i, ij.to, jk.to, belief(ij.edge), belief(edge_to[jk.to]), belief(jk.edge));
        found.push_back({nodes, gain >= least_gain ? gain : 0, sum});
      }
    }
    for (const Arc& arc : graph.arcs_of(i)) edge_to[arc.to] = -1;
  }
  return found;
}

}  // namespace ugm
