#include "search/solve.hpp"

#include <atomic>

#include "core/message.hpp"
#include "model/transform.hpp"
#include "search/koopmans.hpp"
#include "search/refinement.hpp"

namespace ugm {
namespace {

void check_initial(const Model& model, const Options& options) {
  const Labeling& initial = *options.initial;
  for (const auto& [node, label] : options.fixed)
    if (initial[node] != label)
      reject("initial gives node ", node, " label ", initial[node], ", but fixed gives it ", label);
  std::vector<int> owner(model.labels, -1);
  for (int i = 0; i < model.nodes; ++i) {
    if (initial[i] == kUnmatched) continue;
    if (owner[initial[i]] >= 0)
      reject("initial gives label ", initial[i], " to both node ", owner[initial[i]], " and node ",
             i);
    owner[initial[i]] = i;
  }
}

void run(const Model& given, const Options& options, Monitor& monitor) {
  if (options.initial) {
    check_initial(given, options);
    monitor.offer(*options.initial);
  }
  if (given.networks) return solve_koopmans(given, options, monitor);
  const Model* model = &given;
  Model changed;
  if (!options.fixed.empty()) {
    changed = restricted(given, agreeing(given, options.fixed));
    model = &changed;
  }
  if (given.cover_labels) {
    changed = transposed(*model, monitor.budget);
    model = &changed;
    monitor.transpose();
  }
  solve_on_grids(*model, options, monitor, given.cover_labels);
}

}  // namespace

Result solve(const Model& model, const Options& options) {
  Monitor monitor(model, options);
  try {
    run(model, options, monitor);
  } catch (const Halt& halt) {
    return monitor.result(halt.status);
  }
  return monitor.result(Status::kStalled);
}

void solve_all(std::vector<Job>& jobs, int threads,
               const std::function<bool(std::size_t)>& interrupted) {
  struct Failed {};
  std::atomic<std::size_t> answered{0};
  const auto solve_job = [&](std::size_t k, const Stopped& stopped) {
    Job& job = jobs[k];
    job.options.interrupted = stopped;
    try {
      job.result = solve(*job.model, job.options);
      job.answered = true;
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
