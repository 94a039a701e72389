#include "collection/graph_store.hpp"

namespace ugm {

Graph GraphView::copy() const {
  std::vector<std::pair<int, int>> ends(edges);
  std::vector<int> edge_kinds(edges);
  for (int e = 0; e < edges; ++e) {
    ends[e] = {edge[e].from, edge[e].to};
    edge_kinds[e] = edge[e].kind;
  }
  return Graph({kind, kind + nodes}, ends, edge_kinds, directed);
}

void GraphStore::add(const GraphView& graph) {
  graphs_.push_back(graph);
  std::vector<int> kinds(graph.kind, graph.kind + graph.nodes);
  tally(kinds);
  kinds.clear();
  Degrees& bins = degrees_.emplace_back();
  std::vector<std::array<int, 2>> degree(graph.nodes);
  const auto count_end = [&](int node, int way) {
    ++bins[way * kDegreeBins + std::min(degree[node][way]++, kDegreeBins - 1)];
  };
  for (int e = 0; e < graph.edges; ++e) {
    kinds.push_back(graph.edge[e].kind);
    count_end(graph.edge[e].from, 0);
    count_end(graph.edge[e].to, graph.directed);
  }
  tally(kinds);
}

void GraphStore::tally(std::vector<int>& kinds) {
  std::sort(kinds.begin(), kinds.end());
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    if (k == 0 || kinds[k] != kinds[k - 1]) tallies_.push_back({kinds[k], 0});
    ++tallies_.back().count;
  }
  start_.push_back(tallies_.size());
}

}  // namespace ugm
