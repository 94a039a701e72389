#include "search/koopmans.hpp"

#include "core/tuning.hpp"
#include "kernels/dispatch.hpp"
#include "qap/gilmore_lawler.hpp"
#include "qap/relaxation.hpp"
#include "qap/tabu.hpp"
#include "search/prover.hpp"
#include "search/refinement.hpp"

namespace ugm {
namespace {

using namespace tuning::qap;

void bound_by_rows(const Model& model, Monitor& monitor) {
  const Model linear = qap::gilmore_lawler(model, monitor.budget);
  Options options;
  options.time_limit = kInfinity;
  options.interrupted = [&] {
    monitor.budget.check();
    return false;
  };
  Monitor inner(linear, options);
  solve_on_grids(linear, options, inner, false);
  monitor.raise_bound(inner.result(Status::kStalled).lower_bound);
}

bool rewards_only(const Koopmans& costs) {
  const auto flow = std::minmax_element(costs.flow.begin(), costs.flow.end());
  const auto distance = std::minmax_element(costs.distance.begin(), costs.distance.end());
  return *flow.first * *distance.first <= 0 && *flow.second * *distance.second <= 0;
}

// Whether the dense two-sided bound is the best for the task, which has so many terms.
bool suits_dense_bound(const Task& task, const Grid::Extent& extent, double terms) {
  const Method method = task.options.method;
  const int nodes = task.model.nodes;
  if ((method != Method::kAuto && method != Method::kTwoSided) || nodes > kMaxQapSize) return false;
  // Where huge costs blur the ordinary ones, only written-out terms can be cut off and refined.
  const double blur = task.grid.step() * static_cast<double>(extent.factors);
  if (blur > kMostBlur * std::max(extent.scale.ordinary, extent.scale.unit)) return false;
  const double density = 2 * terms / std::pow(nodes, 4);
  if (rewards_only(*task.model.koopmans)) return density >= kSparseRewards;
  return density >= kSparseCosts || nodes < kLargeProblem;
}

// Runs the tabu search until the solve has done this much work. One search goes deeper than two in
// the same time, so another joins only once each has had some restarts.
void improve_until(double work, const Task& task, Crew& crew) {
  const double per_lane = kLaneWorkPerCube * std::pow(task.model.nodes, 3) + kLeastLaneWork;
  while (!task.monitor.certificate().closed()) {
    const auto spent = static_cast<double>(task.monitor.budget.spent());
    if (spent >= work) return;
    std::size_t lanes = 1;
    while (lanes < tuning::tree::kHeuristicLanes && spent >= per_lane * lanes * lanes) lanes *= 2;
    crew.improve(lanes);
    task.monitor.count_iterations();
  }
}

Outcome prove(const Task& task, const Grid::Extent& extent, const ImproverFactory& tabu) {
  const std::shared_ptr<Relaxation> root =
      qap::relax(std::make_shared<const qap::Products>(task.model, extent),
                 kernels_named(task.options.kernels));
  for (const auto& [node, label] : task.options.fixed) root->restrict({node, label}, true);
  Prover prover(task, root, tabu);
  const auto spent = [&] { return static_cast<double>(task.monitor.budget.spent()); };
  const double start = spent();
  double at_root = 0, improved = start;  // the work there, and all up to the last better matching
  for (int iterations = 0; task.options.branch && !prover.done();) {
    const double before = spent();
    if (iterations < kFirstRootIterations ||
        (iterations < kMostRootIterations && at_root < kRootAscentShare * (before - start))) {
      prover.ascend();
      at_root += spent() - before;
      ++iterations;
    } else {
      const Sum energy = task.monitor.certificate().energy();
      prover.most_heuristic_share = std::max(kLeastTabuShare, kTabuPersistence * improved / before);
      prover.search(1);  // one round
      if (task.monitor.certificate().energy() < energy) improved = spent();
    }
  }
  return prover.run();
}

// Returns the picks that are still to be searched as written-out terms, if any are.
std::optional<Selection> solve_by_matrices(const Model& model, const Options& options,
                                           Monitor& monitor, const ImproverFactory& tabu) {
  Selection allowed = agreeing(model, options.fixed);
  if (options.published()) return allowed;
  monitor.offer(qap::random_matching(model.nodes, options.fixed, options.seed));
  const Grid::Extent extent = qap::extent_of(model, options.tolerance, monitor.budget);
  monitor.calibrate(extent.scale, extent.base);
  const Grid grid(extent, true);
  const Task task{model, grid, options, monitor};
  Heuristics heuristics(task, tabu);
  Crew crew(task, heuristics);
  crew.improve(1);
  bound_by_rows(model, monitor);

  const double terms = expanded_size(model);
  improve_until(kTabuAlone * model.nodes * terms, task, crew);
  if (!monitor.certificate().closed() && suits_dense_bound(task, extent, terms)) {
    Outcome outcome = prove(task, extent, tabu);
    if (!outcome.survivors) return std::nullopt;
    allowed = std::move(*outcome.survivors);
    if (allowed.within(model, monitor.best())) monitor.raise_bound(kInfinity);
  }
  if (terms > kMostTerms) improve_until(kInfinity, task, crew);
  if (monitor.certificate().closed()) return std::nullopt;
  return allowed;
}

}  // namespace

void solve_koopmans(const Model& model, const Options& options, Monitor& monitor) {
  const ImproverFactory tabu = [&](std::uint64_t seed) {
    return std::make_unique<qap::Tabu>(model, options.fixed, seed);
  };
  const std::optional<Selection> left = solve_by_matrices(model, options, monitor, tabu);
  if (!left) return;
  Model plain = expanded(model, monitor.budget);
  if (std::count(left->candidate.begin(), left->candidate.end(), false) > 0)
    plain = restricted(plain, *left);
  solve_on_grids(plain, options, monitor, false, options.published() ? nullptr : tabu);
}

}  // namespace ugm
