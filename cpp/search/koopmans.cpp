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
bool sharp(const Grid::Extent& extent) {
  const double blur = Grid(extent, true).step() * static_cast<double>(extent.factors);
  return extent.reach == 0 ||
         blur <= kMostBlur * std::max(extent.scale.ordinary, extent.scale.unit);
}

Outcome prove(const Model& model, const Grid::Extent& extent, const Options& options,
              Monitor& monitor, const ImproverFactory& tabu) {
  const auto products = std::make_shared<const qap::Products>(model, extent);
  std::shared_ptr<Relaxation> root = qap::relax(products, kernels_named(options.kernels));
  for (const auto& [node, label] : options.fixed) root->restrict({node, label}, true);
  const Task task{model, products->grid, options, monitor};
  Prover prover(task, root, tabu);
  for (bool pays = true; pays && !prover.done();) {
    const Total before = root->bound();
    prover.ascend();
    pays = static_cast<double>(root->bound() - before) > kPayingGainAtRoot * prover.gap();
    while (prover.improve(tuning::heuristics::kRootShare)) {
    }
  }
  return prover.run();
}

}  // namespace

void solve_koopmans(const Model& model, const Options& options, Monitor& monitor) {
  Selection allowed = agreeing(model, options.fixed);
  ImproverFactory tabu;
  if (!options.published()) {
    tabu = [&](std::uint64_t seed) {
      return std::make_unique<qap::Tabu>(model, options.fixed, seed);
    };
    qap::Tabu first(model, options.fixed, options.seed);
    monitor.offer(first.best());
    const auto search = [&] {
      if (const auto found = first.step(monitor.best(), monitor.budget)) monitor.offer(*found);
    };
    search();
    const Grid::Extent extent = qap::extent_of(model, options.tolerance, monitor.budget);
    monitor.calibrate(extent.scale, extent.base);
    bound_by_rows(model, monitor);

    const double terms = expanded_size(model);
    const bool by_matrices =
        (options.method == Method::kAuto || options.method == Method::kTwoSided) &&
        model.nodes <= kMaxQapSize && sharp(extent);
    const auto search_until = [&](double work) {
      while (!monitor.certificate().closed() &&
             static_cast<double>(monitor.budget.spent()) < work) {
        monitor.count_iterations();
        search();
      }
      return monitor.certificate().closed();
    };
    if (search_until(kTabuWorkPerTerm * terms)) return;
    if (by_matrices) {
      Outcome outcome = prove(model, extent, options, monitor, tabu);
      if (!outcome.survivors) return;
      allowed = std::move(*outcome.survivors);
      if (allowed.within(model, monitor.best())) return monitor.raise_bound(kInfinity);
    }
    if (terms > kMostTerms && search_until(kInfinity)) return;
  }
  solve_on_grids(restricted(expanded(model, monitor.budget), allowed), options, monitor, false,
                 tabu);
}

}  // namespace ugm
