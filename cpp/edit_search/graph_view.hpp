// A graph without parallel edges, in arrays that belong to someone else.
#pragma once

#include "model/edit_problem.hpp"

namespace ugm {

struct GraphView {
  GraphView(const int* kinds, int nodes, const Graph::Edge* edge_list, int edges, bool directed)
      : kind(kinds), edge(edge_list), nodes(nodes), edges(edges), directed(directed) {}
  explicit GraphView(const Graph& graph)
      : GraphView(graph.kind.data(), graph.size(), graph.edges.data(),
                  static_cast<int>(graph.edges.size()), graph.directed) {}

  Graph copy() const {
    std::vector<std::pair<int, int>> ends(edges);
    std::vector<int> edge_kinds(edges);
    for (int e = 0; e < edges; ++e) {
      ends[e] = {edge[e].from, edge[e].to};
      edge_kinds[e] = edge[e].kind;
    }
    return Graph({kind, kind + nodes}, ends, edge_kinds, directed);
  }

  const int* kind;
  const Graph::Edge* edge;
  int nodes, edges;
  bool directed;
};

}  // namespace ugm
