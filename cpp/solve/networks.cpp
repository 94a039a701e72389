#include "solve/networks.hpp"

#include "alignment/arithmetic.hpp"
#include "alignment/bounds.hpp"
#include "alignment/greedy.hpp"
#include "alignment/growth.hpp"
#include "alignment/schedule.hpp"
#include "costs/products.hpp"
#include "kernels/dispatch.hpp"
#include "solve/refinement.hpp"
#include "solve/route.hpp"
#include "solve/solve.hpp"

namespace ugm {
namespace {

// Solves a linear problem within the solve's time, and offers its matching. Returns its bound.
Sum solve_aside(const Model& linear, const Options& given, Monitor& monitor) {
  Options options;
  options.fixed = given.fixed;
  options.kernels = given.kernels;
  Monitor inner(linear, options, monitor, kEndless);
  const Result result = solve_with(linear, options, inner);
  monitor.budget.check();
  monitor.offer(result.labels, "linear assignment");
  return inner.bounds().bound();
}

// The free nodes take the free labels in order, as far as those go. One that may not have its label
// exchanges it with another's.
Labeling in_order(const Model& model, const Subproblem& seeds, Budget& budget) {
  Labeling labeling(model.nodes, kUnmatched);
  std::vector<char> placed(model.nodes), taken(model.labels);
  for (const auto& [node, label] : seeds.taken) {
    placed[node] = true;
    if (label != kUnmatched) taken[labeling[node] = label] = true;
  }
  for (int i = 0, s = 0; i < model.nodes; ++i) {
    while (s < model.labels && taken[s]) ++s;
    if (!placed[i] && s < model.labels) labeling[i] = s++;
  }
  const auto fits = [&](int i, int s) {
    return s == kUnmatched || unary_cost(model, i, s) < kInfinity;
  };
  for (const auto& [i, s] : model.banned)
    for (int j = 0; labeling[i] == s && j < model.nodes; ++j) {
      budget.spend(20);
      if (!placed[j] && fits(j, s) && fits(i, labeling[j])) std::swap(labeling[i], labeling[j]);
    }
  return labeling;
}

// Throws Infeasible if there is no matching.
void find_any_matching(const Model& model, const Subproblem& seeds, const Options& options,
                       Monitor& monitor) {
  monitor.offer(in_order(model, seeds, monitor.budget), "first matching");
  if (monitor.bounds().has_matching()) return;
  Model unary = listed(model, {});
  unary.networks.reset();
  unary.dense_qap.reset();
  solve_aside(unary, options, monitor);
}

// Without dense matrices, the extent has only the scale and a base.
Grid::Extent extent_of_networks(const Model& model, const Options& options, Monitor& monitor) {
  if (model.dense_qap) return extent_of_products(model, options.tolerance, monitor.budget);
  const auto [scale, reference] = align::lattice_of_networks(model, monitor.budget);
  const double low = std::min(0.0, monitor.bounds().bound().less(reference).rounded_down());
  return {reference + low + (scale.unit > 0 ? -std::fmod(low, scale.unit) - scale.unit : 0), 0, 0,
          1, scale};
}

// Squared differences of weights that vary widely have deep local optima, in which heavy edges lie
// on each other by chance. Their overlap has far fewer, so its best matching is a good start.
void start_from_overlap(const Model& model, const align::Aligner& aligner, const Options& given,
                        Monitor& monitor, Alignment& alignment) {
  using namespace tuning::align;
  const Networks& networks = *model.networks;
  const double work = kOverlapAnnealings * aligner.step_work() * aligner.first_annealing().steps;
  if (networks.score != Score::kDifference || !aligner.graphs.weighted || aligner.dense ||
      aligner.small || !model.implicit || given.initial || work > kMostOverlapWork ||
      monitor.bounds().closed())
    return;
  Model overlap = model;
  overlap.dense_qap.reset();
  overlap.networks = std::make_shared<Networks>(networks.flow, networks.distance, Score::kOverlap);
  const InnerResult found =
      solve_inside(overlap, inner_options(given), kInfinity, monitor, static_cast<Work>(work));
  if (found.labeling) alignment.polish(aligner.graphs.from_model(*found.labeling));
}

void solve_written_out(const Model& model, const std::optional<Selection>& allowed,
                       const Options& options, Monitor& monitor, const ImproverFactory& improvers) {
  Model plain = expanded(model, monitor.budget);
  if (allowed) plain = restricted(plain, *allowed);
  if (!model.cover_labels)
    return solve_on_grids(plain, options, monitor, false, improvers, !allowed);
  plain = transposed(plain, monitor.budget);
  monitor.set_transposed(true);
  solve_on_grids(plain, options, monitor, true);
}

}  // namespace

void solve_networks(const Model& model, const Options& options, Monitor& monitor) {
  using namespace tuning::align;
  Budget& budget = monitor.budget;
  const Bounds& bounds = monitor.bounds();
  const Subproblem seeds{subproblem_of(options).taken};
  std::optional<Model> with_seeds;  // made late, since a large one takes long
  const auto seeded = [&]() -> const Model& {
    if (!seeds.taken.empty() && !with_seeds) with_seeds = listed(model, seeds);
    return with_seeds ? *with_seeds : model;
  };
  if (options.published()) {
    if (full_folding(model).any()) {  // the terms' own unit would not know of its rounding
      const auto [scale, reference] = align::lattice_of_networks(model, budget);
      monitor.calibrate(scale, reference);
    }
    return solve_written_out(seeded(), {}, options, monitor, nullptr);
  }

  // One pass over large networks takes too long for Ctrl-C to wait for.
  std::optional<Pace> pace(std::in_place, [&] { monitor.poll(); });
  std::optional<Ledger::Entry> entry(std::in_place, monitor.ledger, "alignment");
  agreeing(model, seeds);  // checks them
  if (model.implicit) monitor.raise_bound(align::bound_by_extremes(model), "extreme entries");
  find_any_matching(model, seeds, options, monitor);
  if (!model.implicit) monitor.raise_bound(align::bound_by_extremes(model), "extreme entries");
  align::Graphs graphs(model, options.fixed, false, budget);
  if (graphs.labels >= kLeastAligned)
    monitor.offer(graphs.to_model(align::by_weight(graphs)), "first matching");
  if (graphs.free_nodes.empty() || graphs.free_labels.size() == 1)
    return monitor.raise_bound(kInfinity, "only matching");
  const bool fresh = !monitor.has_branched();  // else the heuristics have had their turn
  if (fresh && align::suits_greedy(graphs))
    monitor.offer(graphs.to_model(align::greedy(graphs, budget)), "first matching");
  monitor.raise_bound(align::bound_by_entries(model, budget), "sorted entries");
  const Grid::Extent extent = extent_of_networks(model, options, monitor);
  monitor.calibrate(extent.scale, extent.base);
  monitor.raise_bound(extent.base, "lowest costs");
  if (bounds.closed()) return;

  const Grid grid(extent, true);
  const Task task{model, grid, options, monitor};
  const align::Aligner aligner(std::move(graphs), model, options.fixed,
                               kernels_named(options.kernels).align, budget);
  Alignment alignment(task, aligner);
  if (fresh) {
    alignment.begin();
    start_from_overlap(model, aligner, options, monitor, alignment);
    if (model.implicit && candidate_count(model) > kMostLinearCells)
      alignment.improve_until(kInfinity);
    if (!aligner.small)
      alignment.improve_until(kBeforeGilmoreLawler * align::gilmore_lawler_work(model));
    if (bounds.closed()) return;
    monitor.raise_bound(solve_aside(align::gilmore_lawler(seeded(), budget), options, monitor),
                        "Gilmore-Lawler");
    alignment.improve_until(kHeuristicsAlone * candidate_count(seeded()) / model.nodes *
                            expanded_size(seeded()));
  }

  // A tree prunes by the matchings that it offers, so no stop may come between.
  if (model.dense_qap || worth_writing_out(seeded())) pace.reset();
  std::optional<Selection> allowed;
  if (const Engine* engine = engine_for_networks(model, options, extent);
      engine && !bounds.closed()) {
    allowed =
        attempt(*engine, {seeded(), grid, options, monitor, nullptr, nullptr, alignment.improvers})
            .survivors;
    if (!allowed) return;
    monitor.ledger.finishing = true;
    if (allowed->within(seeded(), monitor.incumbent())) monitor.raise_bound(kInfinity, "");
  }
  if (!worth_writing_out(seeded())) alignment.improve_until(kInfinity);
  if (bounds.closed()) return;
  entry.reset();
  solve_written_out(seeded(), allowed, options, monitor, alignment.improvers);
}

}  // namespace ugm
