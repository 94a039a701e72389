#include "search/edit_distance.hpp"

#include "core/message.hpp"
#include "search/solve.hpp"

namespace ugm {
namespace {

// The share of a distance that the rounding of ordinary costs may take, whatever the tolerance.
constexpr double kRoundingShare = 1e-12;

double distance_of(const EditProblem& problem, const Sum& cost) {
  return cost.value() > problem.most() ? kInfinity : cost.value();
}

double bound_of(const EditProblem& problem, double energy_bound) {
  const double bound = rounded_down(problem.constant() + energy_bound);
  return bound > problem.most() ? kInfinity : std::max(bound, problem.least());
}

// Where a limit came before the first matching, only the fixed nodes are kept.
Labeling only_fixed(int nodes, const Options& options) {
  Labeling labels(nodes, kUnmatched);
  for (const auto& [node, label] : options.fixed) labels[node] = label;
  return labels;
}

void restate(const EditProblem& problem, const Model& model, const Options& options,
             Result& result) {
  const bool closed = result.lower_bound == result.energy;
  if (result.energy == kInfinity) result.labels = only_fixed(model.nodes, options);
  const Sum cost = problem.cost(result.labels);
  // What rounding took from the model's costs. A huge deletion cost can swallow the others.
  const double lost = cost - (problem.constant() + model.energy(result.labels));
  result.energy = distance_of(problem, cost);
  result.lower_bound = closed && lost == 0 ? result.energy : bound_of(problem, result.lower_bound);
  if (result.lower_bound >= result.energy) {
    result.lower_bound = result.energy;
    result.status = Status::kOptimal;
  } else if (result.status == Status::kOptimal &&
             lost > std::max(options.tolerance, kRoundingShare) * std::abs(result.energy)) {
    result.status = Status::kStalled;
  }
}

}  // namespace

Result edit_distance(const EditProblem& problem, Options options, double upper_bound) {
  if (options.callback)
    options.callback = [&problem, report = std::move(options.callback)](Progress progress) {
      progress.energy = distance_of(problem, problem.constant() + progress.energy);
      progress.lower_bound = bound_of(problem, progress.lower_bound);
      return report(progress);
    };
  (void)upper_bound;
  const Model model = problem.model();
  Result result;
  try {
    result = solve(model, options);
  } catch (const Infeasible&) {  // a fixed substitution is forbidden
    result.labels.assign(model.nodes, kUnmatched);
    result.lower_bound = kInfinity;
    result.status = Status::kOptimal;
    return result;
  }
  restate(problem, model, options, result);
  return result;
}

}  // namespace ugm
