#include "search/koopmans.hpp"

#include "align/bounds.hpp"
#include "align/greedy.hpp"
#include "align/growth.hpp"
#include "core/tuning.hpp"
#include "kernels/dispatch.hpp"
#include "qap/relaxation.hpp"
#include "search/alignment.hpp"
#include "search/prover.hpp"
#include "search/refinement.hpp"
#include "search/solve.hpp"

namespace ugm {
namespace {

using namespace tuning::qap;
static_assert(kMaxDenseSize <= kMaxQapSize);

using Fixed = std::vector<std::pair<int, int>>;

// Solves a linear problem within the solve's limits, and offers its matching. Returns its bound.
double solve_aside(const Model& linear, const Options& given, Monitor& monitor) {
  Options options;
  options.time_limit = kInfinity;
  options.fixed = given.fixed;
  options.kernels = given.kernels;
  std::optional<Halt> halted;
  options.interrupted = [&] {
    try {
      monitor.budget.check();
    } catch (const Halt& halt) {
      halted = halt;
    }
    return halted.has_value();
  };
  const Result result = solve(linear, options);
  if (halted) throw *halted;
  monitor.offer(result.labels);
  return result.lower_bound;
}

// The free nodes take the free labels in order, as far as those go.
Labeling in_order(const Model& model, const Fixed& fixed) {
  Labeling labeling(model.nodes, kUnmatched);
  std::vector<char> placed(model.nodes), taken(model.labels);
  for (const auto& [node, label] : fixed) {
    placed[node] = true;
    if (label != kUnmatched) taken[labeling[node] = label] = true;
  }
  for (int i = 0, s = 0; i < model.nodes; ++i) {
    while (s < model.labels && taken[s]) ++s;
    if (!placed[i] && s < model.labels) labeling[i] = s++;
  }
  return labeling;
}

// Throws Infeasible if there is no matching.
void find_any_matching(const Model& model, const Options& options, Monitor& monitor) {
  monitor.offer(in_order(model, options.fixed));
  if (monitor.certificate().has_matching()) return;
  Model unary = model.open ? seeded(model, {}) : model;
  unary.networks.reset();
  solve_aside(unary, options, monitor);
}

// Without dense matrices, the extent has only the scale and a base.
Grid::Extent survey_networks(const Model& model, const Options& options, Monitor& monitor) {
  if (model.koopmans) return qap::extent_of(model, options.tolerance, monitor.budget);
  const Scale scale = align::scale_of_networks(model, monitor.budget);
  const double low = std::min(0.0, monitor.certificate().bound().rounded_down());
  return {Sum(low) + (scale.unit > 0 ? -std::fmod(low, scale.unit) - scale.unit : 0), 0, 0, 1,
          scale};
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
  if ((method != Method::kAuto && method != Method::kTwoSided) || !task.model.koopmans)
    return false;
  // Where huge costs blur the ordinary ones, only written-out terms can be cut off and refined.
  const double blur = task.grid.step() * static_cast<double>(extent.factors);
  if (blur > kMostBlur * std::max(extent.scale.ordinary, extent.scale.unit)) return false;
  const double density = 2 * terms / std::pow(nodes, 4);
  if (rewards_only(*task.model.koopmans)) return density >= kSparseRewards;
  return density >= kSparseCosts || nodes < kLargeProblem;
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

void solve_written_out(const Model& model, const std::optional<Selection>& allowed,
                       const Options& options, Monitor& monitor, const ImproverFactory& improvers) {
  Model plain = expanded(model, monitor.budget);
  if (allowed) plain = restricted(plain, *allowed);
  if (!model.cover_labels) return solve_on_grids(plain, options, monitor, false, improvers);
  plain = transposed(plain, monitor.budget);
  monitor.transpose();
  solve_on_grids(plain, options, monitor, true);
}

}  // namespace

void solve_koopmans(const Model& model, const Options& options, Monitor& monitor) {
  using tuning::align::kMostLinearCells;
  Budget& budget = monitor.budget;
  const Certificate& certificate = monitor.certificate();
  std::optional<Model> with_seeds;
  const auto listed = [&]() -> const Model& {
    if (!options.fixed.empty() && !with_seeds) with_seeds = seeded(model, options.fixed);
    return with_seeds ? *with_seeds : model;
  };
  if (options.published()) return solve_written_out(listed(), {}, options, monitor, nullptr);

  agreeing(model, options.fixed);  // checks them
  if (model.open) monitor.raise_bound(align::bound_by_extremes(model));
  find_any_matching(model, options, monitor);
  if (!model.open) monitor.raise_bound(align::bound_by_extremes(model));
  align::Graphs graphs(model, options.fixed, false, budget);
  if (graphs.labels >= tuning::align::kLeastAligned)
    monitor.offer(graphs.to_model(align::by_weight(graphs)));
  if (graphs.free_nodes.empty() || graphs.free_labels.size() == 1)
    return monitor.raise_bound(kInfinity);
  if (align::suits_greedy(graphs)) monitor.offer(graphs.to_model(align::greedy(graphs, budget)));
  monitor.raise_bound(align::bound_by_entries(model, budget));
  const Grid::Extent extent = survey_networks(model, options, monitor);
  monitor.calibrate(extent.scale, extent.base);
  if (certificate.closed()) return;

  const Grid grid(extent, true);
  const Task task{model, grid, options, monitor};
  const align::Aligner aligner(std::move(graphs), model, options.fixed,
                               kernels_named(options.kernels).align, budget);
  Alignment alignment(task, aligner);
  alignment.begin();
  if (model.open && candidate_count(model) > kMostLinearCells) alignment.improve_until(kInfinity);
  if (!aligner.small) alignment.improve_until(kBeforeRows * align::gilmore_lawler_work(model));
  if (certificate.closed()) return;
  monitor.raise_bound(solve_aside(align::gilmore_lawler(listed(), budget), options, monitor));

  const double terms = expanded_size(listed());
  alignment.improve_until(kHeuristicsAlone * candidate_count(listed()) / model.nodes * terms);
  std::optional<Selection> allowed;
  if (!certificate.closed() && suits_dense_bound(task, extent, expanded_size(model))) {
    allowed = prove(task, extent, alignment.improvers).survivors;
    if (!allowed) return;
    if (allowed->within(model, monitor.best())) monitor.raise_bound(kInfinity);
  }
  if ((allowed ? expanded_size(model) : terms) > kMostTerms) alignment.improve_until(kInfinity);
  if (certificate.closed()) return;
  solve_written_out(allowed ? model : listed(), allowed, options, monitor, alignment.improvers);
}

}  // namespace ugm
