#include "subgraph/edge_tables.hpp"

#include <map>

namespace ugm::subgraph {

EdgeTables::EdgeTables(const Pair& pair, Budget& budget)
    : allowed(pair.one.size(), pair.two.size()) {
  const KindClasses nodes(pair.nodes), edges(pair.edges);
  using Key = std::array<int, 4>;
  const auto key_of = [&](int k, int from, int to, int edge) {
    const Graph& graph = *pair.side(k);
    int a = nodes.of[k][graph.kind[from]], b = nodes.of[k][graph.kind[to]];
    if (!graph.directed && a > b) std::swap(a, b);
    return Key{edge == Graph::kNoEdge ? KindClasses::kNone : edges.of[k][edge], a, b, from == to};
  };
  std::map<Key, int> seen;
  for (const auto& [from, to, edge] : pair.one->edges) seen[key_of(0, from, to, edge)] = kNoSort;
  for (const auto& [from, to, edge] : pair.two->edges) {
    const Key key = key_of(1, from, to, edge);
    if (const auto found = seen.find(key); found != seen.end() && found->second == kNoSort &&
                                           std::min({key[0], key[1], key[2]}) != KindClasses::kNone)
      found->second = sorts++;
  }
  std::vector<Word> sorts_at[2];
  for (int k : {0, 1}) {
    const Graph& graph = *pair.side(k);
    std::vector<Word>& present = sorts_at[k];
    present.resize(graph.size());
    const auto sort_of = [&](int node, int from, int to, int edge) {
      const auto found = seen.find(key_of(k, from, to, edge));
      const int sort = found == seen.end() ? kNoSort : found->second;
      if (sort != kNoSort) present[node] |= bit(sort);
      budget.spend(40);
      return sort;
    };
    const auto tally = [](int sort) { return sort == kNoSort ? kTallies : sort % kTallies; };
    for (const auto& [from, to, forth, back] : graph.links) {
      const int sort = sort_of(from, from, to, forth);
      side[k].link.push_back({sort, sort_of(from, to, from, back),
                              tally(graph.directed || from < to ? sort : kNoSort)});
    }
    for (int v = 0; v < graph.size(); ++v)
      side[k].loop_tally.push_back(tally(sort_of(v, v, v, graph.loop[v])));
  }
  for (int v = 0; v < pair.one.size(); ++v) {
    for (int w = 0; w < pair.two.size(); ++w)
      if ((sorts_at[0][v] & sorts_at[1][w]) && pair.nodes(pair.one->kind[v], pair.two->kind[w]))
        insert(allowed[v], w);
    budget.spend(3 * pair.two.size());
  }
}

}  // namespace ugm::subgraph
