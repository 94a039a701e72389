#include "solve/common_edges.hpp"

#include "solve/edit_distance.hpp"
#include "solve/overlay.hpp"
#include "solve/route.hpp"

namespace ugm {
namespace {

// The kinds whose substitution costs less than losing the first, or nothing.
subgraph::Alike worth_substituting(const EditCosts& costs) {
  subgraph::Alike alike{
      static_cast<int>(costs.remove.size()), static_cast<int>(costs.insert.size()), {}};
  for (int a = 0; a < alike.rows; ++a)
    for (int b = 0; b < alike.columns; ++b)
      alike.cells.push_back(costs.substitution(a, b) < std::max(costs.remove[a], 1.0));
  return alike;
}

}  // namespace

Result common_edges(const Graph& one, const Graph& two, const EditCosts& nodes,
                    const EditCosts& edges, const Options& options) {
  const EditProblem problem(one, two, nodes, edges);
  if (options.initial || options.resume || options.matches || options.method != Method::kAuto)
    return edit_distance(problem, options);
  Budget clock(options.time_limit.value_or(kInfinity), kEndless, [] {});
  const subgraph::Alike alike_nodes = worth_substituting(nodes),
                        alike_edges = worth_substituting(edges);
  const subgraph::Pair pair{subgraph::Adjacency(one), subgraph::Adjacency(two), alike_nodes,
                            alike_edges, false};
  const Work work = overlay_before_two_sided(pair);
  if (work == 0) return edit_distance(problem, options, false);

  Options own = options;
  double told = 0;
  own.interrupted = [&] {
    if (options.interrupted && options.interrupted()) return true;
    if (!options.callback || clock.elapsed() < told + tuning::kCallbackSeconds) return false;
    return options.callback({told = clock.elapsed(), 0, problem.constant().value(), 0});
  };
  Result laid = overlay(pair, own, work);

  own = options;
  const bool usable =
      problem.cost(laid.labels).value() < kInfinity && Allowed(subproblem_of(own))(laid.labels);
  if (usable) own.initial = laid.labels;
  if (own.max_iterations) *own.max_iterations -= laid.iterations;
  if (own.time_limit) own.time_limit = std::max(0.0, clock.seconds_left());
  if (laid.status == Status::kStopped) own.time_limit = 0;
  if (options.callback)
    own.callback = [&, before = clock.elapsed()](Progress progress) {
      progress.seconds += before;
      progress.iterations += laid.iterations;
      return options.callback(progress);
    };
  Result result = edit_distance(problem, own, false);

  if (laid.status == Status::kStopped && result.status == Status::kTimeLimit)
    result.status = Status::kStopped;
  Stats& stats = result.stats;
  if (usable && result.labels == laid.labels) stats.matching_by = "overlay";
  stats.engines.insert(stats.engines.begin(), laid.stats.engines.begin(), laid.stats.engines.end());
  stats.subproblems += laid.stats.subproblems;
  stats.work += laid.stats.work;
  return result;
}

}  // namespace ugm
