#include "solve/subproblem_solver.hpp"

#include "costs/products.hpp"
#include "model/networks.hpp"
#include "search/tree.hpp"
#include "solve/constrained.hpp"
#include "solve/linear.hpp"
#include "solve/route.hpp"
#include "solve/tuning.hpp"

namespace ugm {

SubproblemSolver::SubproblemSolver(const Model& model, const Options& options, Monitor& monitor,
                                   const Sum& wanted)
    : model_(model),
      options_(inner_options(options)),
      monitor_(monitor),
      tree_work_(std::max(tuning::subproblems::kLeastTreeWork,
                          tuning::subproblems::kTreeWork * monitor.budget.spent())),
      transposed_(model.cover_labels) {
  if (!is_constrained(model, options) && model.nodes > 0 && model.labels > 0) relax(wanted);
}

// Leaves the root null if the problem is too large for any relaxation.
void SubproblemSolver::relax(const Sum& wanted) {
  Budget& budget = monitor_.budget;
  const Subproblem rules = subproblem_of(options_);
  if (model_.networks) {
    std::optional<Grid::Extent> extent;
    if (model_.dense_qap) extent = extent_of_products(model_, options_.tolerance, budget);
    if (const Engine* engine = extent ? engine_for_networks(model_, options_, *extent) : nullptr) {
      engine_ = engine->name;
      root_ = engine->relax({own_model_.emplace(listed(model_, rules)),
                             grid_.emplace(*extent, true), options_, monitor_});
      return;
    }
    if (!worth_writing_out(model_)) return;
    own_model_ = expanded(listed(model_, rules), budget);
  } else if (!rules.taken.empty() || !rules.banned.empty()) {
    own_model_ = restricted(model_, agreeing(model_, rules));
  }
  if (transposed_) own_model_ = transposed(own_model_ ? *own_model_ : model_, budget);
  const Model& model = own_model_ ? *own_model_ : model_;

  const CostStatistics statistics(model, budget, options_.tolerance);
  Options options = options_;
  if (statistics.linear()) options.method = kMethodForLinearSubproblems;
  const Engine& engine = engine_for_terms(model, options, monitor_.ledger.bounding_engine());
  const Ledger::Entry entry(monitor_.ledger, engine_ = engine.name);
  const Grid wide(statistics, wanted, true), narrow(statistics, wanted, false);
  const std::vector<double> prices = label_prices({model, wide, options, monitor_}, statistics);
  const double gap = std::min(wanted - monitor_.bounds().bound(), statistics.total_range);
  const bool coarse = narrow.rounding_loss() >
                      tuning::subproblems::kMostRounding * std::min(gap, statistics.local_range);
  grid_ = coarse || needs_wide_grid(engine) ? wide : narrow;
  root_ = engine.relax({model, *grid_, options, monitor_, &statistics, &prices});
}

Assignment SubproblemSolver::turned(Assignment assignment) const {
  return transposed_ ? Assignment{assignment.label, assignment.node} : assignment;
}

SubproblemSolver::Scope SubproblemSolver::whole() const {
  Scope scope;
  if (root_) scope.relaxation_ = root_->clone();
  return scope;
}

SubproblemSolver::Scope SubproblemSolver::within(const Scope& outer,
                                                 const Subproblem& subproblem) const {
  Scope scope = outer;
  if (scope.relaxation_) {
    scope.relaxation_ = scope.relaxation_->clone();
    monitor_.budget.spend(500 + static_cast<Work>(scope.relaxation_->bytes() / 16));
  }
  for (Assignment assignment : subproblem.taken) restrict(scope, assignment, true);
  for (Assignment assignment : subproblem.banned) restrict(scope, assignment, false);
  return scope;
}

void SubproblemSolver::take(Scope& scope, Assignment assignment) const {
  restrict(scope, assignment, true);
}

// A transposed relaxation can keep a node unmatched, but cannot make it take some label.
void SubproblemSolver::restrict(Scope& scope, Assignment assignment, bool take) const {
  (take ? scope.subproblem_.taken : scope.subproblem_.banned).push_back(assignment);
  if (!scope.relaxation_) return;
  if (!transposed_ || assignment.label != kUnmatched)
    return scope.relaxation_->restrict(turned(assignment), take);
  each_candidate(model_, assignment.node, [&](int label, double) {
    scope.relaxation_->restrict({label, assignment.node}, false);
  });
}

void SubproblemSolver::tighten(Scope& scope, const Sum& wanted) {
  using namespace tuning::subproblems;
  if (!scope.relaxation_) return;
  const Ledger::Entry entry(monitor_.ledger, engine_);
  const Total limit = grid_->beyond(wanted);
  Relaxation& relaxation = *scope.relaxation_;
  Budget& budget = monitor_.budget;
  for (int iterations = 0; iterations < kMostIterations;) {
    for (bool rising = true; rising && relaxation.bound() < limit; ++iterations) {
      monitor_.count_iterations();
      rising = relaxation.ascend(limit, budget) && iterations < kMostIterations;
    }
    const auto before = static_cast<double>(scope.alive_.size());
    if (relaxation.bound() < limit) scope.alive_ = relaxation.probe(limit, budget);
    if (relaxation.bound() >= limit) {
      scope.relaxation_.reset();
      scope.bound_ = kNoMatching;
      return;
    }
    scope.bound_ = relaxation.bound();
    budget.spend(10 * static_cast<Work>(scope.alive_.size()));
    relaxation.compact(budget);
    if (before > 0 && static_cast<double>(scope.alive_.size()) > kShrink * before) break;
  }
  const auto by_node = [](const ReducedCost& a, const ReducedCost& b) {
    return a.assignment.node < b.assignment.node;
  };
  std::sort(scope.alive_.begin(), scope.alive_.end(), by_node);
}

Sum SubproblemSolver::bound_without(const Scope& scope, Assignment assignment) const {
  if (scope.bound_ == kNoMatching) return kInfinity;
  if (scope.alive_.empty()) return -kInfinity;
  Total least = kNoMatching;
  if (transposed_ && assignment.label == kUnmatched) {
    for (const auto& [other, cost] : scope.alive_)
      if (other.label == assignment.node) least = std::min(least, cost);
  } else {
    const auto [node, label] = turned(assignment);
    const auto earlier = [&, node = node](const ReducedCost& alive) {
      return alive.assignment.node < node;
    };
    for (auto next = std::partition_point(scope.alive_.begin(), scope.alive_.end(), earlier);
         next != scope.alive_.end() && next->assignment.node == node; ++next)
      if (next->assignment.label != label) least = std::min(least, next->cost);
  }
  return least == kNoMatching ? kInfinity : grid_->energy(std::max<Total>(0, scope.bound_ + least));
}

int SubproblemSolver::branching_node(const Scope& scope, const Sum& wanted) const {
  if (!scope.relaxation_ || transposed_) return -1;
  return scope.relaxation_->branching_assignment(grid_->beyond(wanted), monitor_.budget)
      .value_or(Assignment{-1, 0})
      .node;
}

Sum SubproblemSolver::energy_of(const Labeling& labeling) {
  if (reference_) {
    std::vector<Assignment> moves;
    for (int i = 0; i < model_.nodes; ++i)
      if (labeling[i] != reference_->labeling()[i]) moves.push_back({i, labeling[i]});
    if (4 * moves.size() < labeling.size()) return reference_energy_ + reference_->change(moves);
  }
  monitor_.budget.owe(monitor_.energy_work());
  const Sum energy = model_.energy(labeling);
  if (!reference_ && energy.value() < kInfinity) {
    reference_.emplace(model_, labeling, monitor_.budget);
    reference_energy_ = energy;
  }
  return energy;
}

Subproblem SubproblemSolver::survivors(const Scope& scope) const {
  if (scope.alive_.empty()) return {};
  std::vector<Assignment> kept;
  for (const ReducedCost& alive : scope.alive_) kept.push_back(alive.assignment);
  return banning_all_but(std::move(kept));
}

// `kept` is in the relaxation's indices.
Subproblem SubproblemSolver::banning_all_but(std::vector<Assignment> kept) const {
  std::sort(kept.begin(), kept.end());
  Subproblem rest;
  const auto ban_unless_kept = [&](Assignment assignment) {
    if (!std::binary_search(kept.begin(), kept.end(), turned(assignment)))
      rest.banned.push_back(assignment);
  };
  for (int i = 0; i < model_.nodes; ++i) {
    monitor_.budget.spend(50 + 50 * Work{model_.implicit ? model_.labels : model_.count(i)});
    each_candidate(model_, i, [&](int label, double) { ban_unless_kept({i, label}); });
    if (!transposed_ && model_.unmatched[i] != kInfinity) ban_unless_kept({i, kUnmatched});
  }
  return rest;
}

InnerResult SubproblemSolver::minimise(const Scope& scope, const std::vector<Assignment>& bans,
                                       const Sum& wanted, const Labeling& hint) {
  if (scope.bound_ == kNoMatching) return {};
  if (transposed_ && bans[0].label == kUnmatched)
    return minimise_by_label(scope, bans[0].node, wanted, hint);
  Subproblem subproblem = scope.subproblem_;
  subproblem.banned.insert(subproblem.banned.end(), bans.begin(), bans.end());
  if (!scope.relaxation_) return solve_in_full(subproblem, {}, wanted, hint);
  return search_tree(scope, subproblem, bans, wanted, hint);
}

// The best matching in which the node has any label.
InnerResult SubproblemSolver::minimise_by_label(const Scope& scope, int node, Sum wanted,
                                                const Labeling& hint) {
  InnerResult best;
  each_candidate(model_, node, [&](int label, double) {
    const auto same = [&](const ReducedCost& alive) {
      return alive.assignment == Assignment{label, node};
    };
    if (!scope.alive_.empty() && std::none_of(scope.alive_.begin(), scope.alive_.end(), same))
      return;
    const Scope taking = within(scope, {{{node, label}}});
    InnerResult found = taking.relaxation_
                            ? search_tree(taking, taking.subproblem_, {}, wanted, hint)
                            : solve_in_full(taking.subproblem_, {}, wanted, hint);
    best.bound = std::min(best.bound, found.bound);
    if (!found.finished()) best.status = found.status;
    if (!(found.energy < best.energy)) return;
    best.energy = found.energy;
    best.labeling = std::move(found.labeling);
    wanted = std::min(wanted, monitor_.bounds().wanted_below(best.energy));
  });
  best.bound = std::min(best.bound, best.energy);
  return best;
}

InnerResult SubproblemSolver::search_tree(const Scope& scope, const Subproblem& subproblem,
                                          const std::vector<Assignment>& bans, const Sum& wanted,
                                          const Labeling& hint) {
  std::optional<Ledger::Entry> entry(std::in_place, monitor_.ledger, engine_);
  Subproblem own = transposed_ ? transposed(subproblem) : subproblem;
  const Allowed allowed(own);
  const Labeling own_hint = transposed_ ? inverted(hint, model_.labels) : hint;
  const TreeContext context{own_hint, nullptr, options_.tree_bytes, &allowed};
  Tree tree(scope.relaxation_, context, {grid_->objective_step(), grid_->rounding()});
  tree.start_from({transposed_ ? transposed(Subproblem{{}, bans}) : Subproblem{{}, bans}}, *grid_);
  Goal& goal = tree.goal;
  goal.ceiling = grid_->beyond(wanted);
  Quota quota{monitor_.budget, monitor_.budget.spent() + tree_work_, monitor_.iterations_left()};
  tree.dive(quota);
  monitor_.count_iterations(quota.iterations);
  monitor_.ledger.count_subproblems(1 + quota.subproblems);
  entry.reset();

  InnerResult found;
  if (goal.best) {
    Labeling labeling(own_hint.size());
    for (const auto& [node, label] : goal.best->assignments) labeling[node] = label;
    found.labeling = transposed_ ? inverted(labeling, model_.nodes) : labeling;
    found.energy = energy_of(*found.labeling);
  }
  if (!tree.finished())
    return solve_in_full(subproblem, survivors(scope), wanted, found.labeling.value_or(hint));
  if (!goal.best || goal.best->total >= goal.ceiling) return {};

  // Only the ties can be better than the grid's best matching.
  std::vector<Assignment> ties = goal.ties.assignments();
  const Allowed as_best({goal.best->assignments});
  found.bound = grid_->energy(goal.bound());
  const bool sole = std::all_of(ties.begin(), ties.end(), std::cref(as_best));
  if (!grid_->exact() && sole)
    found.bound = std::min(found.energy, grid_->energy(goal.best->total + grid_->rounding()));
  if (grid_->exact() || found.energy - found.bound <= monitor_.bounds().allowed_gap()) return found;
  ties.insert(ties.end(), goal.best->assignments.begin(), goal.best->assignments.end());
  return solve_in_full(subproblem, sole ? Subproblem{} : banning_all_but(std::move(ties)), wanted,
                       *found.labeling);
}

InnerResult SubproblemSolver::solve_in_full(const Subproblem& subproblem, const Subproblem& pruned,
                                            const Sum& wanted, const Labeling& hint) {
  Options options = options_;
  impose(subproblem, options);
  impose(pruned, options);
  if (Allowed(subproblem_of(options))(hint)) options.initial = hint;
  return solve_inside(model_, std::move(options), wanted, monitor_, kEndless);
}

}  // namespace ugm
