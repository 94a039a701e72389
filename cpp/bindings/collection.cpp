#include "bindings/python_calls.hpp"
#include "collection/queries.hpp"

namespace ugm {

UGM_RECORD(Hits, UGM_FIELD(indices), UGM_FIELD(distances), UGM_FIELD(undecided), UGM_FIELD(status));

namespace {

SortedGraphs sorted(const Array<int>& sizes, const Array<int>& nodes, const Array<int>& edges,
                    bool directed) {
  static_assert(sizeof(Graph::Edge) == 3 * sizeof(int));
  const int* kind = nodes.data();
  const auto* edge = reinterpret_cast<const Graph::Edge*>(edges.data());
  std::vector<GraphView> views;
  for (const int* size = sizes.data(); size != sizes.data() + sizes.size(); size += 2) {
    views.emplace_back(kind, size[0], edge, size[1], directed);
    kind += size[0];
    edge += size[1];
  }
  const Building building;
  return SortedGraphs(views);
}

// The arrays of the package's index, and views of the graphs in them.
struct PackedGraphs {
  PackedGraphs(const Array<int>& sizes, Array<int> node_kinds, Array<int> edge_rows, bool directed)
      : nodes(std::move(node_kinds)),
        edges(std::move(edge_rows)),
        views(sorted(sizes, nodes, edges, directed)) {}

  Array<int> nodes, edges;
  SortedGraphs views;
};

// Relaxing the costs counts towards the time limit.
CollectionCosts prepared(const EditCosts& nodes, const EditCosts& edges, Options& options) {
  const Budget clock(options.time_limit.value_or(kInfinity), kEndless, {});
  const Building building;
  CollectionCosts costs(nodes, edges);
  if (options.time_limit) options.time_limit = clock.seconds_left();
  return costs;
}

py::tuple find_nearest(const Graph& query, const PackedGraphs& graphs, const EditCosts& nodes,
                       const EditCosts& edges, std::size_t count, Options options,
                       const Hooks& hooks) {
  const CollectionCosts costs = prepared(nodes, edges, options);
  return hooked(std::move(options), hooks, [&](const Options& own) {
    return nearest_graphs(query, graphs.views, costs, count, own);
  });
}

py::tuple find_containing(const Graph& pattern, const PackedGraphs& graphs, const EditCosts& nodes,
                          const EditCosts& edges, bool induced, Options options,
                          const Hooks& hooks) {
  const CollectionCosts costs = prepared(nodes, edges, options);
  return hooked(std::move(options), hooks, [&](const Options& own) {
    return graphs_containing(pattern, graphs.views, costs, induced, own);
  });
}

}  // namespace

void bind_collection(py::module_& module) {
  py::class_<PackedGraphs>(module, "PackedGraphs")
      .def(py::init<const Array<int>&, Array<int>, Array<int>, bool>());
  module.def("nearest_graphs", find_nearest);
  module.def("graphs_containing", find_containing);
}

}  // namespace ugm
