#include <atomic>
#include <numeric>

#include "bindings/python_calls.hpp"
#include "collection/bounded_matrix.hpp"
#include "solve/common_edges.hpp"
#include "solve/edit_distance.hpp"
#include "solve/solve.hpp"

namespace ugm {
namespace {

// A graph, and its nodes that are fixed: the k-th of the first graph takes the k-th of the second.
using PlacedGraph = std::pair<const Graph*, std::vector<int>>;

std::vector<double> to_vector(const Array<double>& values) {
  constexpr py::ssize_t kPiece = 1 << 16;
  std::vector<double> copy;
  copy.reserve(values.size());
  for (py::ssize_t k = 0; k < values.size(); k += kPiece) {
    const py::ssize_t count = std::min(kPiece, values.size() - k);
    copy.insert(copy.end(), values.data() + k, values.data() + k + count);
    Pace::spend(8 * count);
  }
  return copy;
}

Options with_fixed(const PlacedGraph& one, const PlacedGraph& two, Options options) {
  for (std::size_t k = 0; k < one.second.size(); ++k)
    options.fixed.emplace_back(one.second[k], two.second[k]);
  std::sort(options.fixed.begin(), options.fixed.end());
  return options;
}

Options for_pair(const PlacedGraph& one, const PlacedGraph& two, Options options) {
  if (one == two && !options.initial && !options.matches) {  // the diagonal of a matrix
    options.initial.emplace(one.first->size());
    std::iota(options.initial->begin(), options.initial->end(), 0);
  }
  return with_fixed(one, two, std::move(options));
}

Result compare(const PlacedGraph& one, const PlacedGraph& two, const EditCosts& nodes,
               const EditCosts& edges, Options options) {
  return edit_distance({*one.first, *two.first, nodes, edges},
                       for_pair(one, two, std::move(options)));
}

std::vector<const Graph*> graphs_of(const std::vector<PlacedGraph>& placed) {
  std::vector<const Graph*> graphs;
  for (const PlacedGraph& own : placed) graphs.push_back(own.first);
  return graphs;
}

py::tuple compare_two(const PlacedGraph& one, const PlacedGraph& two, const EditCosts& nodes,
                      const EditCosts& edges, Options options, const Hooks& hooks) {
  return hooked(std::move(options), hooks,
                [&](const Options& own) { return compare(one, two, nodes, edges, own); });
}

py::tuple share_edges(const PlacedGraph& one, const PlacedGraph& two, const EditCosts& nodes,
                      const EditCosts& edges, Options options, const Hooks& hooks) {
  return hooked(with_fixed(one, two, std::move(options)), hooks, [&](const Options& own) {
    return common_edges(*one.first, *two.first, nodes, edges, own);
  });
}

py::tuple list_edits(const PlacedGraph& one, const PlacedGraph& two, const EditCosts& nodes,
                     const EditCosts& edges, std::size_t count, double within, Options options,
                     const Hooks& hooks) {
  return hooked(with_fixed(one, two, std::move(options)), hooks, [&](const Options& own) {
    return best_edits({*one.first, *two.first, nodes, edges}, own, count, within);
  });
}

// Fills in `answers` with each pair's distance, bound, status and seconds. With `triangle`, those
// below the diagonal mirror those above. Workers build their own problems, so few exist at a time.
py::object compare_all(const std::vector<PlacedGraph>& rows,
                       const std::vector<PlacedGraph>& columns, const EditCosts& nodes,
                       const EditCosts& edges, Options options, py::object callback,
                       py::object report, bool main_thread, bool triangle,
                       py::array_t<double> answers) {
  PythonCalls calls;
  const auto interrupted = calls.watch(main_thread, report);
  std::atomic<std::size_t> cells{0};
  options.callback = calls.callback(callback);
  auto answer = answers.mutable_unchecked<3>();
  const auto keep = [&](std::size_t r, std::size_t c, const Result& result) {
    const double fields[] = {result.energy, result.lower_bound, static_cast<double>(result.status),
                             result.seconds};
    for (int k = 0; k < 4; ++k) {
      answer(k, r, c) = fields[k];
      if (triangle) answer(k, c, r) = fields[k];
    }
  };
  std::optional<BoundedMatrix> bounded;
  if (options.cutoff < kInfinity)
    bounded.emplace(graphs_of(rows), graphs_of(columns), nodes, edges);
  const auto job = [&](std::size_t index, const Stopped& stopped) {
    const std::size_t r = index / columns.size(), c = index % columns.size();
    if (triangle && c < r) return;
    Options own = options;
    own.threads = 1;
    own.interrupted = stopped;
    try {
      keep(r, c,
           bounded ? bounded->compare(r, c, for_pair(rows[r], columns[c], std::move(own)))
                   : compare(rows[r], columns[c], nodes, edges, std::move(own)));
    } catch (const OutOfMemory<Result>& error) {
      keep(r, c, error.best);
      throw;
    }
    cells += triangle && c > r ? 2 : 1;
  };
  {
    const py::gil_scoped_release unlock;
    run_batch(rows.size() * columns.size(), options.threads, job,
              [&] { return interrupted(cells); });
  }
  return calls.exception;
}

// Both pickle as their constructors' arguments, to reach the workers of an executor.
py::tuple reduce_graph(const Graph& graph) {
  std::vector<std::pair<int, int>> ends;
  std::vector<int> kinds;
  for (const auto& [from, to, kind] : graph.edges) {
    ends.emplace_back(from, to);
    kinds.push_back(kind);
  }
  return py::make_tuple(py::type::of<Graph>(),
                        py::make_tuple(graph.kind, ends, kinds, graph.directed));
}

py::tuple reduce_costs(const EditCosts& costs) {
  const auto array = [](const std::vector<double>& values) {
    return Array<double>(static_cast<py::ssize_t>(values.size()), values.data());
  };
  return py::make_tuple(
      py::type::of<EditCosts>(),
      py::make_tuple(array(costs.remove), array(costs.insert), array(costs.substitute)));
}

}  // namespace

void bind_graphs(py::module_& module) {
  py::class_<Graph>(module, "Graph")
      .def(py::init<std::vector<int>, const std::vector<std::pair<int, int>>&,
                    const std::vector<int>&, bool>())
      .def("__reduce__", reduce_graph);
  py::class_<EditCosts>(module, "EditCosts")
      .def(py::init([](const Array<double>& remove, const Array<double>& insert,
                       const Array<double>& substitute) {
        const Pace pace(heed);
        return EditCosts(to_vector(remove), to_vector(insert), to_vector(substitute));
      }))
      .def("__reduce__", reduce_costs);
  module.def("compare_two", compare_two);
  module.def("common_edges", share_edges);
  module.def("best_edits", list_edits);
  module.def("compare_all", compare_all);
}

}  // namespace ugm
