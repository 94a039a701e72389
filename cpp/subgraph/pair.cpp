#include "subgraph/pair.hpp"

#include <numeric>

namespace ugm::subgraph {

Alike Alike::transposed() const {
  Alike turned{columns, rows, {}};
  turned.cells.reserve(cells.size());
  for (int b = 0; b < columns; ++b)
    for (int a = 0; a < rows; ++a) turned.cells.push_back((*this)(a, b));
  return turned;
}

KindClasses::KindClasses(const Alike& alike)
    : of{std::vector(alike.rows, kNone), std::vector(alike.columns, kNone)} {
  std::int64_t matches = 0, within_classes = 0;
  std::vector<int> members[2];
  for (int start = 0; start < alike.rows; ++start) {
    if (of[0][start] != kNone) continue;
    members[0] = {start}, members[1].clear();
    of[0][start] = count;
    for (std::size_t row = 0; row < members[0].size(); ++row)
      for (int b = 0; b < alike.columns; ++b) {
        if (!alike(members[0][row], b)) continue;
        ++matches;
        if (std::exchange(of[1][b], count) != kNone) continue;
        members[1].push_back(b);
        for (int a = 0; a < alike.rows; ++a)
          if (alike(a, b) && std::exchange(of[0][a], count) == kNone) members[0].push_back(a);
      }
    within_classes += static_cast<std::int64_t>(members[0].size() * members[1].size());
    if (members[1].empty())
      of[0][start] = kNone;
    else
      ++count;
  }
  exact = matches == within_classes;
}

void Adjacency::bind(const Graph& graph) {
  graph_ = &graph;
  links_ = graph.links.data();
  size_ = graph.size();
  first_.assign(size_ + 1, 0);
  for (const Link& link : graph.links) ++first_[link.from + 1];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

const Link* Adjacency::find(int from, int to) const {
  const Range row = (*this)[from];
  const Link* found =
      std::partition_point(row.first, row.last, [&](const Link& link) { return link.to < to; });
  return found != row.last && found->to == to ? found : nullptr;
}

Ranking::Ranking(const Adjacency& graph) : node(graph.size()), rank(graph.size()) {
  std::iota(node.begin(), node.end(), 0);
  std::stable_sort(node.begin(), node.end(),
                   [&](int a, int b) { return graph.degree(a) > graph.degree(b); });
  for (int k = 0; k < graph.size(); ++k) rank[node[k]] = k;
}

}  // namespace ugm::subgraph
