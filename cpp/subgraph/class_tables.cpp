#include "subgraph/class_tables.hpp"

#include <map>

namespace ugm::subgraph {

ClassTables::ClassTables(const Pair& pair, std::array<int, 2> room, Budget& budget)
    : side{{Ranking(pair.one), {}, {}, {}}, {Ranking(pair.two), {}, {}, {}}},
      unlike(pair.one.size(), room[1]) {
  const KindClasses nodes(pair.nodes), edges(pair.edges);
  exact = edges.exact;
  const int words[] = {words_for(room[0]), words_for(room[1])};
  std::map<std::pair<int, int>, int> link_sorts, node_sorts;
  const auto number = [](auto& sorts, int a, int b) {
    if (a == KindClasses::kNone || b == KindClasses::kNone) return KindClasses::kNone;
    return sorts.try_emplace({a, b}, static_cast<int>(sorts.size())).first->second;
  };
  for (int k : {0, 1}) {
    const Adjacency& graph = pair.side(k);
    Side& own = side[k];
    const auto class_of = [&](int edge) {
      return edge == Graph::kNoEdge ? edges.count : edges.of[k][edge];
    };
    std::vector<std::array<int, 3>> links;  // from, sort, to
    own.strangers.assign(graph.size(), room[k]);
    for (int v = 0; v < graph.size(); ++v) {
      const int node = own.ranking.node[v];
      fill(own.strangers[v], graph.size());
      erase(own.strangers[v], v);
      for (const Link& link : graph[node]) {
        erase(own.strangers[v], own.ranking.rank[link.to]);
        if (const int sort = number(link_sorts, class_of(link.forth), class_of(link.back));
            sort != KindClasses::kNone)
          links.push_back({v, sort, own.ranking.rank[link.to]});
      }
      budget.spend(50 + words[k] + 100 * graph.degree(node));
      const int sort =
          number(node_sorts, nodes.of[k][graph->kind[node]], class_of(graph->loop[node]));
      if (sort == KindClasses::kNone) continue;
      classes.resize(node_sorts.size() * (words[0] + words[1]));
      insert(&classes[sort * (words[0] + words[1]) + k * words[0]], v);
    }
    std::sort(links.begin(), links.end());
    const auto starts_row = [&](std::size_t j) {
      return j == 0 || links[j][0] != links[j - 1][0] || links[j][1] != links[j - 1][1];
    };
    int rows = 0;
    own.rows = Lists<Row>(graph.size(), [&](auto add) {
      rows = 0;
      for (std::size_t j = 0; j < links.size(); ++j)
        if (starts_row(j)) add(links[j][0], Row{links[j][1], rows++});
    });
    own.neighbours.assign(rows, room[k]);
    for (std::size_t j = 0, row = 0; j < links.size(); ++j)
      insert(own.neighbours[(row += starts_row(j)) - 1], links[j][2]);
  }
  for (int v = 0; !(nodes.exact && edges.exact) && v < pair.one.size(); ++v) {
    for (int w = 0; w < pair.two.size(); ++w)
      if (!pair.node_fits(v, w)) insert(unlike[side[0].ranking.rank[v]], side[1].ranking.rank[w]);
    budget.spend(4 * pair.two.size());
  }
}

}  // namespace ugm::subgraph
