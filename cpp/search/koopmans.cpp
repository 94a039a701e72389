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

// Where huge costs blur the ordinary ones, only written-out terms can be cut off and refined.
bool sharp(const Grid& grid, const Grid::Extent& extent) {
  const double blur = grid.step() * static_cast<double>(extent.factors);
  const double ordinary = std::max(extent.scale.ordinary, extent.scale.unit);
  return extent.reach == 0 || blur <= kMostBlur * ordinary;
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
  const Monitor& monitor = task.monitor;
  const std::shared_ptr<Relaxation> root =
      qap::relax(std::make_shared<const qap::Products>(task.model, extent),
                 kernels_named(task.options.kernels));
  for (const auto& [node, label] : task.options.fixed) root->restrict({node, label}, true);
  Prover prover(task, root, tabu);
  for (bool pays = true; pays && !prover.done();) {
    const Total before = root->bound();
    prover.ascend();
    pays = static_cast<double>(root->bound() - before) > kPayingGainAtRoot * prover.gap();
    while (prover.improve(tuning::heuristics::kRootShare)) {
    }
  }
  for (Work improved = monitor.budget.spent(); task.options.branch && !prover.done();) {
    const Sum before = monitor.certificate().energy();
    const Work spent = monitor.budget.spent();
    prover.most_heuristic_share =
        std::max(kLeastTabuShare,
                 kTabuPersistence * static_cast<double>(improved) / static_cast<double>(spent));
    prover.search(spent / 4);
    if (monitor.certificate().energy() < before) improved = monitor.budget.spent();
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

  const double terms = expanded_size(model), dense = std::pow(model.nodes, 4) / 2;
  const bool named = options.method != Method::kAuto && options.method != Method::kTwoSided;
  const bool by_matrices = !named && model.nodes <= kMaxQapSize && sharp(grid, extent) &&
                           (terms >= kLeastDensity * dense || model.nodes <= kAlwaysDense);
  improve_until(kTabuWorkPerTerm * terms, task, crew);
  if (by_matrices && !monitor.certificate().closed()) {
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
