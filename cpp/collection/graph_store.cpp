#include "collection/graph_store.hpp"

#include <numeric>

#include "model/pace.hpp"

namespace ugm {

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

SortedGraphs::SortedGraphs(const std::vector<GraphView>& graphs)
    : position(graphs.size()), size_end(graphs.size()) {
  const auto size = [&](int k) { return std::pair(graphs[k].nodes, graphs[k].edges); };
  std::iota(position.begin(), position.end(), 0);
  paced_sort(position, [&](int a, int b) { return std::pair(size(a), a) < std::pair(size(b), b); });
  for (int k : position) {
    store.add(graphs[k]);
    Pace::spend(100 + 20 * (Work{graphs[k].nodes} + graphs[k].edges));
  }
  const int count = static_cast<int>(graphs.size());
  for (int k = count; k-- > 0;)
    size_end[k] =
        k + 1 < count && size(position[k]) == size(position[k + 1]) ? size_end[k + 1] : k + 1;
}

}  // namespace ugm
