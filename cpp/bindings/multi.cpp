#include "bindings/python_calls.hpp"
#include "multi/solve_multi.hpp"

namespace ugm {
namespace {

using Listed = std::tuple<int, int, const Model*, bool>;  // the fields of a multi::Pair

// Returns the result's fields, and the exception that stopped the solve or None.
py::tuple solve_multi(const std::vector<int>& sizes, const std::vector<Listed>& listed,
                      Options options, bool main_thread) {
  PythonCalls calls;
  options.interrupted = calls.interrupted(main_thread);
  std::vector<multi::Pair> pairs;
  for (const auto& [one, two, model, veto] : listed) pairs.push_back({one, two, model, veto});
  const multi::MultiResult result =
      calls.unlocked([&] { return multi::solve_multi({sizes, std::move(pairs)}, options); });
  Array<std::int64_t> cliques(static_cast<py::ssize_t>(result.cliques.size()));
  std::copy(result.cliques.begin(), result.cliques.end(), cliques.mutable_data());
  return py::make_tuple(py::make_tuple(cliques, result.energy, result.lower_bound,
                                       static_cast<int>(result.status), result.overruled),
                        calls.exception);
}

}  // namespace

void bind_multi(py::module_& module) { module.def("solve_multi", solve_multi); }

}  // namespace ugm
