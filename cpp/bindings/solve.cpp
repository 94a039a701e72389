#include "solve/solve.hpp"

#include "bindings/python_calls.hpp"
#include "core/message.hpp"
#include "kernels/dispatch.hpp"

namespace ugm {
namespace {

// A model, its number in errors, and the seconds that its reading has taken of its time limit.
using BatchItem = std::tuple<const Model*, std::size_t, double>;

// Appends each model's answer, or None, to `answers`, and returns the exception that stopped them
// or None.
py::object solve_many(const std::vector<BatchItem>& items, const Options& options,
                      py::object callback, py::object report, int threads, bool main_thread,
                      py::list answers) {
  PythonCalls calls;
  std::vector<Job> jobs;
  for (const auto& [model, number, reading] : items) {
    jobs.push_back({model, options, {}, {}});
    jobs.back().options.callback = calls.callback(callback);
    if (options.time_limit)
      jobs.back().options.time_limit = std::max(0.0, *options.time_limit - reading);
  }
  {
    const py::gil_scoped_release unlock;
    solve_all(jobs, threads, calls.watch(main_thread, report));
  }
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    Result& result = jobs[k].result;
    result.seconds += std::get<double>(items[k]);
    for (Progress& row : result.history) row.seconds += std::get<double>(items[k]);
    answers.append(jobs[k].answered ? py::cast(result) : py::none());
  }
  for (std::size_t k = 0; k < jobs.size() && calls.exception.is_none(); ++k) {
    try {
      if (jobs[k].error) std::rethrow_exception(jobs[k].error);
    } catch (const Infeasible& error) {
      throw Infeasible(text(error.why, " (in problems[", std::get<1>(items[k]), "])"));
    } catch (const std::invalid_argument& error) {
      reject(error.what(), " (in problems[", std::get<1>(items[k]), "])");
    }
  }
  return calls.exception;
}

}  // namespace

void bind_solve(py::module_& module) {
  module.def("solve", [](const Model& model, Options options, const Hooks& hooks) {
    return hooked(std::move(options), hooks, [&](const Options& own) { return solve(model, own); });
  });
  module.def("best_matchings", [](const Model& model, std::size_t count, double within,
                                  Options options, const Hooks& hooks) {
    return hooked(std::move(options), hooks,
                  [&](const Options& own) { return best_matchings(model, own, count, within); });
  });
  module.def("margins", [](const Model& model, const std::optional<Labeling>& labels,
                           std::size_t count, Options options, const Hooks& hooks) {
    return hooked(std::move(options), hooks,
                  [&](const Options& own) { return margins(model, own, labels, count); });
  });
  module.def("check_saved_search", [](const SavedSearch&) {});
  module.def("check_kernels", [](const std::string& name) { kernels_named(name); });
  module.def("solve_many", solve_many);
  module.def("kernels", [] {
    std::vector<std::string> names;
    for (const KernelSet* set : available_kernels()) names.push_back(set->name);
    return names;
  });
}

}  // namespace ugm
