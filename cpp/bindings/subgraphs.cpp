#include "solve/subgraphs.hpp"

#include "bindings/python_calls.hpp"
#include "subgraph/instance.hpp"

namespace ugm {

template <>
struct Record<Embeddings> {
  template <class Self, class Visit>
  static void each(Self& record, Visit visit) {
    visit("labels", record.labels), visit("status", record.status), visit("stats", record.stats);
  }
};

namespace {

subgraph::Alike to_alike(const Array<bool>& table) {
  return {static_cast<int>(table.shape(0)),
          static_cast<int>(table.shape(1)),
          {table.data(), table.data() + table.size()}};
}

Array<bool> from_alike(const subgraph::Alike& alike) {
  Array<bool> table({alike.rows, alike.columns});
  std::copy(alike.cells.begin(), alike.cells.end(), table.mutable_data());
  return table;
}

Model make_subgraph_model(const Graph& one, const Graph& two, const Array<bool>& nodes,
                          const Array<bool>& edges, bool embedding, bool induced, bool connected,
                          bool complete_rings) {
  return subgraph::subgraph_model(
      {one, two, to_alike(nodes), to_alike(edges), embedding, induced, connected, complete_rings});
}

// Those that have made the model, for a pickle. None if it is another sort of model.
py::object subgraph_arguments(const Model& model) {
  if (!model.objective) return py::none();
  const auto& [one, two, nodes, edges, embedding, induced, connected, complete_rings] =
      subgraph::instance_of(model).question();
  return py::make_tuple(Graph(one), Graph(two), from_alike(nodes), from_alike(edges), embedding,
                        induced, connected, complete_rings);
}

}  // namespace

void bind_subgraphs(py::module_& module) {
  module.def("subgraph_model", make_subgraph_model);
  module.def("subgraph_arguments", subgraph_arguments);
  module.def("kept_edges", [](const Model& model, const Labeling& labels) {
    return subgraph::instance_of(model).kept_edges(labels);
  });
  module.def("list_embeddings",
             [](const Model& model, std::size_t limit, Options options, const Hooks& hooks) {
               return hooked(std::move(options), hooks, [&](const Options& own) {
                 return list_embeddings(model, own, limit);
               });
             });
}

}  // namespace ugm
