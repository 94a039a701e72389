#include "search/solve.hpp"

#include "bindings/python_calls.hpp"
#include "core/message.hpp"
#include "kernels/dispatch.hpp"

namespace ugm {
namespace {

constexpr const char* kStatusNames[] = {"optimal", "time_limit", "iteration_limit", "stalled",
                                        "stopped"};

py::tuple fields(const Result& result) {
  Array<std::int64_t> labels(static_cast<py::ssize_t>(result.labels.size()));
  std::copy(result.labels.begin(), result.labels.end(), labels.mutable_data());
  Array<double> history({static_cast<py::ssize_t>(result.history.size()), py::ssize_t{3}});
  double* cell = history.mutable_data();
  for (const Progress& row : result.history)
    for (double value : {row.seconds, row.lower_bound, row.energy}) *cell++ = value;
  return py::make_tuple(labels, result.energy, result.lower_bound,
                        kStatusNames[static_cast<int>(result.status)], result.iterations,
                        result.seconds, history);
}

py::tuple solve_one(const Model& model, Options options, py::object callback, bool main_thread) {
  PythonCalls calls;
  options.callback = calls.callback(callback);
  options.interrupted = calls.interrupted(main_thread);
  Result result;
  {
    const py::gil_scoped_release unlock;
    result = solve(model, options);
  }
  return py::make_tuple(fields(result), calls.exception);
}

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
    answers.append(jobs[k].answered ? py::object(fields(result)) : py::none());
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
  py::class_<Options>(module, "Options")
      .def(py::init([](int method, bool tighten, bool branch, std::optional<double> time_limit,
                       std::optional<std::int64_t> max_iterations, double tolerance,
                       std::optional<Labeling> initial, std::vector<std::pair<int, int>> fixed,
                       std::uint64_t seed, const std::string& kernels, int threads, double cutoff) {
        return Options{static_cast<Method>(method),
                       tighten,
                       branch,
                       time_limit,
                       max_iterations,
                       tolerance,
                       std::move(initial),
                       std::move(fixed),
                       seed,
                       kernels_named(kernels).name,
                       {},
                       {},
                       threads,
                       cutoff};
      }));
  module.def("solve", solve_one);
  module.def("solve_many", solve_many);
  module.def("kernels", [] {
    std::vector<std::string> names;
    for (const KernelSet* set : available_kernels()) names.push_back(set->name);
    return names;
  });
}

}  // namespace ugm
