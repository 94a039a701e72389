#include "collection/verifier.hpp"

#include "solve/edit_distance.hpp"
#include "solve/route.hpp"

namespace ugm {

double allowed_cost(const EditProblem& problem, const Labeling& labels) {
  const double cost = problem.cost(labels).value();
  return cost > problem.most() ? kInfinity : cost;
}

bool Verifier::verify(const GraphView& one, const GraphView& two, double cutoff,
                      const Options& options, Budget& budget, Verdict& verdict) {
  const RelaxedCosts& relaxed = costs_.relaxed;
  std::optional<Labeling> labels;
  if (!verdict.hard) {
    if ((verdict.hard = !BranchSearch::takes(one, two))) return false;
    BranchSearch::Answer answer =
        search_.run(one, two, relaxed.units(verdict.lower_bound), relaxed.units(cutoff),
                    work_for_branch_search(one.edges, two.edges), budget);
    verdict.lower_bound = std::max(verdict.lower_bound, relaxed.distance(answer.bound));
    if (verdict.lower_bound > cutoff) return true;
    if ((verdict.hard = !answer.finished)) return false;
    if (options.fixed.empty()) labels = std::move(answer.labels);
  }
  const Graph graph1 = one.copy(), graph2 = two.copy();
  const EditProblem problem(graph1, graph2, costs_.nodes, costs_.edges);
  const double cost = labels ? allowed_cost(problem, *labels) : kInfinity;
  verdict.distance = std::min(verdict.distance, cost);
  if (verdict.distance > verdict.lower_bound) {
    Options own = options;
    own.cutoff = cutoff;
    if (cost < kInfinity && !own.initial) own.initial = std::move(labels);
    if (own.time_limit) own.time_limit = std::max(0.0, budget.seconds_left());
    const Result result = edit_distance(problem, own);
    verdict = {std::max(verdict.lower_bound, result.lower_bound),
               std::min(verdict.distance, result.energy), result.status, true};
  }
  if (verdict.distance <= verdict.lower_bound) {
    verdict.lower_bound = verdict.distance;
    verdict.status = Status::kOptimal;
  }
  return true;
}

}  // namespace ugm
