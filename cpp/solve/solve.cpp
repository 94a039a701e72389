#include "solve/solve.hpp"

#include <atomic>

#include "core/message.hpp"
#include "core/out_of_memory.hpp"
#include "model/networks.hpp"
#include "model/transform.hpp"
#include "solve/constrained.hpp"
#include "solve/linear.hpp"
#include "solve/networks.hpp"
#include "solve/refinement.hpp"
#include "solve/subgraphs.hpp"
#include "solve/workers.hpp"

namespace ugm {
namespace {

constexpr Work kSetUpWork = 20'000;  // of a solve, however small

void check_initial(const Model& model, const Options& options) {
  const Labeling& initial = *options.initial;
  for (const auto& [node, label] : options.fixed)
    if (initial[node] != label)
      reject("initial gives node ", node, " label ", initial[node], ", but fixed gives it ", label);
  for (const auto& [node, label] : options.forbidden)
    if (initial[node] == label)
      reject("initial gives node ", node, " label ", label, ", which is forbidden");
  if (const int count = count_matched(initial);
      options.matches && (count < options.matches->first || count > options.matches->second))
    reject("initial matches ", count, " nodes, which `matches` does not allow");
  std::vector<int> owner(model.labels, -1);
  for (int i = 0; i < model.nodes; ++i) {
    if (initial[i] == kUnmatched) continue;
    if (owner[initial[i]] >= 0)
      reject("initial gives label ", initial[i], " to both node ", owner[initial[i]], " and node ",
             i);
    owner[initial[i]] = i;
  }
}

void search_plainly(const Model& given, const Options& options, Monitor& monitor) {
  const Subproblem root = subproblem_of(options);
  const Model* model = &given;
  Model changed;
  if (given.networks) {
    if (!root.banned.empty()) model = &(changed = without(given, root.banned));
    return solve_networks(*model, options, monitor);
  }
  if (!root.taken.empty() || !root.banned.empty())
    model = &(changed = restricted(given, agreeing(given, root)));
  if (given.cover_labels) {
    model = &(changed = transposed(*model, monitor.budget));
    monitor.set_transposed(true);
  }
  solve_on_grids(*model, options, monitor, given.cover_labels);
}

Status search_here_or_on_workers(const Model& model, const Options& options, Monitor& monitor) {
  try {
    if (options.initial) monitor.offer(*options.initial, "initial");
    (model.objective                  ? search_subgraphs
     : is_constrained(model, options) ? search_constrained
                                      : search_plainly)(model, options, monitor);
  } catch (const Pause&) {
    if (!options.workers) return Status::kIterationLimit;
    monitor.set_transposed(false);
    monitor.ledger.finishing = false;
    share_among_workers(model, options, monitor);
  } catch (const Infeasible&) {
    if (options.turn == 0) throw;
    monitor.raise_bound(kInfinity, "");  // only this worker's share is empty
  }
  return Status::kStalled;
}

}  // namespace

std::optional<Model> as_counted(const Model& model, const Options& options) {
  if (!options.matches || model.has_unmatched_costs()) return std::nullopt;
  return with_free_nodes(model);
}

Status search(const Model& model, const Options& options, Monitor& monitor) {
  if (options.initial) check_initial(model, options);
  monitor.resume();
  if (options.save && !options.resume) options.save(monitor.snapshot());
  monitor.watch_outlook();
  Status status;
  try {
    status = search_here_or_on_workers(model, options, monitor);
  } catch (const Halt& halt) {
    status = halt.status;
  }
  monitor.outlook.end();
  monitor.set_transposed(false);
  if (options.save) options.save(monitor.snapshot());
  return status;
}

Result solve_with(const Model& model, const Options& options, Monitor& monitor) {
  try {
    return monitor.result(search(model, options, monitor));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(monitor.result(Status::kStopped));
  }
}

Result solve(const Model& given, const Options& options) {
  const std::optional<Model> counted = as_counted(given, options);
  const Model& model = counted ? *counted : given;
  Monitor monitor(model, options);
  try {
    if (solve_small_linear(model, options, monitor)) return monitor.result(Status::kOptimal);
  } catch (const Halt& halt) {
    return monitor.result(halt.status);
  }
  return solve_with(model, options, monitor);
}

Options inner_options(const Options& outer) {
  Options options = outer;
  options.initial.reset();
  options.resume.reset();
  options.callback = {};
  options.interrupted = {};
  options.save = {};
  options.workers = nullptr;
  options.turn = 0;
  return options;
}

InnerResult solve_inside(const Model& model, Options options, const Sum& wanted, Monitor& outer,
                         Work work) {
  options.cutoff = wanted.rounded_up();
  if (options.max_iterations) options.max_iterations = outer.iterations_left();
  Monitor monitor(model, options, outer, std::min(work, outer.budget.work_left()));
  InnerResult inner;
  try {
    Result result = monitor.result(search(model, options, monitor));
    outer.charge(result);
    inner.status = result.status;
    if (!inner.finished()) inner.forecast = monitor.outlook.forecast();
    inner.energy = monitor.bounds().energy();
    if (monitor.bounds().has_matching()) inner.labeling = std::move(result.labels);
    if (!(wanted < monitor.bounds().bound())) inner.bound = monitor.bounds().bound();
  } catch (const Infeasible&) {
    outer.charge(monitor.result(Status::kOptimal));
  }
  outer.budget.owe(kSetUpWork);
  return inner;
}

void solve_all(std::vector<Job>& jobs, const Options& options, int threads,
               const std::function<bool(std::size_t)>& interrupted) {
  struct Failed {};
  std::atomic<std::size_t> answered{0};
  const auto solve_job = [&](std::size_t k, const Stopped& stopped) {
    Job& job = jobs[k];
    if (!job.model) return;
    try {
      Options own = options;
      own.interrupted = std::cref(stopped);
      if (own.time_limit) own.time_limit = std::max(0.0, *own.time_limit - job.reading);
      Result& result = job.result.emplace(solve(*job.model, own));
      result.seconds += job.reading;
      for (Progress& row : result.history) row.seconds += job.reading;
      ++answered;
    } catch (...) {
      job.error = std::current_exception();
      throw Failed{};
    }
  };
  try {
    run_batch(jobs.size(), threads, solve_job, [&] { return interrupted(answered); });
  } catch (const Failed&) {
  }
}

}  // namespace ugm
