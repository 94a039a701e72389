// What the relaxation believes about the joint states of two nodes. Tightening looks in these for
// cycles on which the beliefs cannot all hold.
#pragma once

#include "message_passing/dual.hpp"

namespace ugm {

// Writes a dense table with minimum 0: the edge's costs, less its messages, plus both nodes'
// shares. Dead states and padding get `top`.
template <class V>
void write_pair_belief(const Dual<V>& dual, const Edge& edge, V* out) {
  const Costs<V>& costs = *dual.costs;
  const auto [i, j] = edge.node;
  const Arc& arc = dual.graph->arcs[edge.arc[0]];
  const int stride = costs.stride(j);
  const V top = costs.top, dead = costs.dead();
  const V *share = &dual.share[costs.first[j]], *other = &dual.message[arc.other];
  const V* unary = &dual.unary[costs.first[j]];
  V low = 10 * top;
  for (int s = 0; s < costs.count[i]; ++s) {
    V* belief = out + std::int64_t{s} * stride;
    if (!dual.alive(i, s)) {
      std::fill_n(belief, stride, 10 * top);
      continue;
    }
    const V* row = dual.row(i, arc, s, belief);
    const V base = dual.share[costs.first[i] + s] - dual.message[arc.own + s];
    for (int t = 0; t < stride; ++t) {
      const V value = row[t] + base + share[t] - other[t];
      belief[t] = unary[t] < dead ? value : 10 * top;
      low = std::min(low, belief[t]);
    }
  }
  for (std::int64_t at = 0, size = dual.area(edge); at < size; ++at)
    out[at] = std::min<V>(out[at] - low, top);
}

// One entry of that table, with the minimum as of the last pass.
template <class V>
Total pair_belief(const Dual<V>& dual, const Edge& edge, int s, int t) {
  const Costs<V>& costs = *dual.costs;
  const auto [i, j] = edge.node;
  const Arc& arc = dual.graph->arcs[edge.arc[0]];
  const Total cost =
      arc.working < 0 ? costs.at(i, {j, arc.table}, s, t) : dual.row(i, arc, s, nullptr)[t];
  return cost + dual.share[costs.first[i] + s] - dual.message[arc.own + s] +
         dual.share[costs.first[j] + t] - dual.message[arc.other + t] - dual.edge_minimum[arc.edge];
}

// The state with the least reduced cost.
template <class V>
int favourite(const Dual<V>& dual, int node) {
  const V* reduced = &dual.reduced[dual.costs->first[node]];
  int best = -1;
  for (int s = 0; s < dual.costs->count[node]; ++s)
    if (dual.alive(node, s) && (best < 0 || reduced[s] < reduced[best])) best = s;
  return best;
}

}  // namespace ugm
