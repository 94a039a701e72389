#include "multi/spanning_forest.hpp"

#include "core/union_find.hpp"

namespace ugm::multi {

SpanningForest::SpanningForest(const MultiProblem& graphs, const std::vector<int>& preferred) {
  std::vector<int> rank(graphs.graphs());
  for (int k = 0; k < graphs.graphs(); ++k) rank[preferred[k]] = k;
  std::vector<bool> reached(graphs.graphs());
  for (int root : preferred) {
    if (reached[root]) continue;
    reached[root] = true;
    order.push_back(root);
    for (std::size_t k = order.size() - 1; k < order.size(); ++k) {
      const int graph = order[k];
      const auto other = [&](int p) { return graphs.pair(p).other(graph); };
      std::vector<int> onward;
      for (int p : graphs.pairs_of(graph))
        if (!reached[other(p)]) onward.push_back(p);
      std::sort(onward.begin(), onward.end(),
                [&](int p, int q) { return rank[other(p)] < rank[other(q)]; });
      for (int p : onward) {
        reached[other(p)] = true;
        order.push_back(other(p));
        pairs.push_back(p);
      }
    }
  }
}

Cliques SpanningForest::cliques(const MultiProblem& graphs,
                                const std::vector<Labeling>& matchings) const {
  UnionFind sets(graphs.nodes());
  for (int p : pairs) {
    const int one = graphs.first(graphs.pair(p).one), two = graphs.first(graphs.pair(p).two);
    for (int i = 0; i < static_cast<int>(matchings[p].size()); ++i)
      if (matchings[p][i] != kUnmatched) sets.join(two + matchings[p][i], one + i);
  }
  Cliques joined(graphs.nodes());
  for (int v = 0; v < graphs.nodes(); ++v) joined[v] = sets.find(v);
  return joined;
}

}  // namespace ugm::multi
