// The schedule at the root: ascent with rounding and pruning, then tightening or the tree search.
#pragma once

#include "costs/quantise.hpp"
#include "dual/momentum.hpp"
#include "kernels/dispatch.hpp"
#include "search/attempt.hpp"
#include "search/improver.hpp"

namespace ugm {

template <class V>
class Root {
 public:
  explicit Root(const Task& task)
      : task_(task),
        options_(task.options),
        grid_(task.grid),
        monitor_(task.monitor),
        budget_(task.monitor.budget),
        random_(task.options.seed),
        ascent_(budget_),
        published_(options_.method != Method::kAuto && !options_.branch) {}

  Outcome run() {
    Quantiser<V> quantiser(task_.model, task_.survey, grid_, budget_);
    costs_ = quantiser.run(kernels_for<V>(kernels_named(options_.kernels)));
    grain_ = quantiser.grain();
    Outcome outcome;
    if (!solve_linear_part(outcome)) return outcome;

    goal_.cutoff = grid_.ceiling() + grain_ - 1 - (grid_.ceiling() + grain_ - 1) % grain_;
    goal_.on_matching = [&](const std::vector<Pick>& picks) { publish(picks); };
    goal_.on_bound = [&](Total bound) { report(bound); };
    adopt_best();
    improver_.emplace(budget_, random_, grain_);
    root_.emplace(Subproblem<V>{Dual<V>(costs_, uniqueness(), {}, budget_)});
    outcome.end = options_.branch ? ascend_and_branch() : ascend_only();
    if (!monitor_.closed() && monitor_.has_matching()) outcome.survivors = survivors();
    return outcome;
  }

 private:
  Uniqueness uniqueness() const {
    return options_.method == Method::kGm     ? Uniqueness::kTables
           : options_.method == Method::kAmcf ? Uniqueness::kFlow
                                              : Uniqueness::kLabels;
  }

  // The unary costs alone give a first bound, and show whether there is any matching.
  // Returns whether there is more to do.
  bool solve_linear_part(Outcome& outcome) {
    const LinearAssignment<V> linear(*costs_, costs_->unary.data(), costs_->unary.data(), budget_);
    for (int node : linear.crowded) outcome.crowded.push_back(costs_->model_node[node]);
    if (!linear.feasible()) return false;
    const bool is_all = costs_->pairs.empty() && costs_->ternaries.empty();
    if (is_all || !published_) {
      std::vector<Pick> picks;
      for (int i = 0; i < costs_->nodes(); ++i) picks.push_back(pick(*costs_, i, linear.states[i]));
      publish(picks);
    }
    linear_ = linear.total;
    monitor_.set_linear_bound(grid_.energy(linear_));
    return !is_all && !monitor_.closed();
  }

  // Offers the best matching with these nodes changed.
  void publish(const std::vector<Pick>& picks) {
    Labeling labeling = monitor_.best();
    for (const auto& [node, label] : picks) labeling[node] = label;
    monitor_.offer(labeling);
    set_slack();
  }

  // Half of the tolerance is for the search, and half for rounding to the grid.
  void set_slack() {
    goal_.slack = grid_.steps_in(monitor_.allowed_gap() / 2);
    widest_slack_ = std::max(widest_slack_, goal_.slack);
  }

  // Lowers the cutoff to a matching that was found off the grid.
  void adopt_best() {
    if (!monitor_.has_matching()) return;
    if (const auto states = project(*costs_, monitor_.best()))
      goal_.cutoff = std::min(goal_.cutoff, costs_->evaluate(*states));
    set_slack();
  }

  void report(Total bound) {
    if (bound < grid_.ceiling()) monitor_.raise_bound(grid_.energy(bound));
  }

  bool too_coarse() const {
    return monitor_.has_matching() && monitor_.energy() - grid_.energy(goal_.cutoff) > monitor_.allowed_gap() / 2;
  }

  void offer(const States& states) {
    const Total value = root_->paid + root_->costs().evaluate(states);
    if (value < goal_.cutoff)
      goal_.offer(root_->completed(states), value);
    else if (value < grid_.beyond(monitor_.energy()) && states != best_states())
      publish(root_->completed(states));  // no better on the grid, but perhaps in truth
  }

  std::optional<States> best_states() const {
    return monitor_.has_matching() ? project(root_->costs(), monitor_.best()) : std::nullopt;
  }

  using End = decltype(Outcome::end);

  // Ascent and the tree search take turns, each with twice the work of the last, for as long as
  // ascent keeps closing the gap. The tree is then searched to its end.
  End ascend_and_branch() {
    do {
      if (ascend(int(TUNE(WIN, 3)))) return Outcome::kSolved;
    } while (gain_ > TUNE(RRATE, 0.02) * gap());
    if (task_.may_refine && too_coarse()) return Outcome::kTooCoarse;
    Work turn = Work(TUNE(TURN, 625)) * sweep_work_;
    for (double closed = 1;; turn *= 2) {
      const double boost = closed > TUNE(PROD, 0.1) ? TUNE(PROBE, 1.25) : TUNE(BOOST, 64);
      if (closed <= TUNE(PROD, 0.1)) turn *= 4;
      if (search(static_cast<Work>(boost * static_cast<double>(turn))))
        return goal_.bound() < goal_.cutoff - widest_slack_ ? Outcome::kStalled : Outcome::kSolved;
      const double before = gap();
      const Work end = budget_.spent() + turn;
      for (int idle = 0; budget_.spent() < end && idle < 3;) {
        if (ascend(int(TUNE(WIN2, 10)))) return Outcome::kSolved;
        if (gain_ > TUNE(TRATE, 0.01) * gap()) continue;
        idle = add_triplets() || gain_ > 1e-4 * gap() ? 0 : idle + 1;
      }
      closed = 1 - gap() / before;
    }
  }

  // Adds triplets when ascent is slow, and gives up when nothing has helped for a long while.
  End ascend_only() {
    for (int idle = 0;;) {
      if (ascend(int(TUNE(WIN3, 20)))) return Outcome::kSolved;
      const bool blurred = too_coarse() && monitor_.energy() - grid_.energy(goal_.cutoff) > 0.1 * monitor_.gap();
      if (task_.may_refine && blurred) return Outcome::kTooCoarse;
      if (gain_ > TUNE(TRATE3, 0.002) * gap()) continue;
      idle = gain_ > 1e-6 * gap() ? 0 : idle + 1;
      if (idle >= (add_triplets() ? 20 : 5)) return Outcome::kStalled;
    }
  }

  double gap() const { return static_cast<double>(goal_.cutoff - bound_); }

  bool add_triplets() {
    const auto least_gain = static_cast<Total>(std::max(gain_, 1e-5 * gap()));
    Work allowance = Work(TUNE(GROW, 4) * sweep_work_);
    if (options_.branch) allowance = std::min(allowance, Work(TUNE(TCAP, 20) * (sweep_work_ - root_->dual.graph->triplet_pass_work)) - root_->dual.graph->triplet_pass_work);
    if (options_.branch && root_->dual.graph->triplets.size() > TUNE(TNODE, 2) * root_->costs().nodes()) return false;
    return options_.tighten && allowance > 0 && tighten(root_->dual, least_gain, allowance, random_, budget_) > 0;
  }

  // Returns whether the problem is solved on this grid. The root prunes by the best matching's true
  // energy, not by its total on the grid, so that another grid can start from what survives.
  bool ascend(int sweeps) {
    Subproblem<V>& root = *root_;
    const Total before = reached_;
    for (int k = 0; k < sweeps; ++k) {
      monitor_.count_iteration();
      const Total limit = grid_.beyond(monitor_.energy()) - root.paid;
      if (!published_ && sweeps_ >= TUNE(MOM, 3)) momentum_.apply(root.dual, budget_);
      const Work start = budget_.spent();
      ascent_.sweep(root.dual, limit);
      sweep_work_ = budget_.spent() - start;
      if (root.dual.bound >= limit || !propagate(root.dual, budget_)) return exhausted();
      reached_ = root.paid + root.dual.bound;
      bound_ = std::max(bound_, (std::max<Total>(reached_, 0) + grain_ - 1) / grain_ * grain_);
      if (!round(++sweeps_)) return exhausted();
      report(bound_);
      if (TUNE(DBG, -1) >= 0 && (sweeps_ < 10 || sweeps_ % 10 == 0)) std::printf("root %d t=%.2fms nodes %d live %d trip %zu lb %.6f ub %.6f\n", sweeps_, budget_.elapsed() * 1e3, root.costs().nodes(), std::accumulate(root.dual.live.begin(), root.dual.live.end(), 0), root.dual.graph->triplets.size(), grid_.energy(reached_).value(), monitor_.energy().value());
      if (monitor_.closed() || bound_ >= goal_.cutoff - goal_.slack) return true;

      if (live_fraction(root.dual) < TUNE(FOLD0, 0.5)) {
        std::vector<Dual<V>> parts = root.fold(false, budget_);
        if (parts.empty()) {
          publish(root.settled);
          return exhausted();
        }
        root.dual = std::move(parts[0]);
      }
    }
    gain_ = static_cast<double>(reached_ - before) / sweeps;
    return false;
  }

  // The root holds no matching but the best one, if any.
  bool exhausted() {
    if (monitor_.has_matching()) monitor_.raise_bound(monitor_.energy());
    return true;
  }

  // False if the live states allow no matching.
  bool round(int sweeps) {
    Dual<V>& dual = root_->dual;
    if (!published_ && TUNE(FLOW, 0) > 0 && sweeps % int(TUNE(FLOW, 0)) == 0 && uniqueness() == Uniqueness::kLabels) {
      const auto states = update_flow(dual, budget_);
      if (!states) return false;
    }
    if (published_) {
      std::optional<States> states = ascent_.flow_matching;
      if (uniqueness() != Uniqueness::kFlow) {
        std::vector<int> order(dual.costs->nodes());
        std::iota(order.begin(), order.end(), 0);
        states = Rounding<V>(dual, budget_).run(sweeps % 2 ? order : growing_order(*dual.costs, random_));
      }
      if (states) offer(*states);
      return states.has_value();
    }
    if (heuristic_work_ > TUNE(HROOT, 0.2) * budget_.spent()) return true;
    improve();
    return true;
  }

  void improve() {
    const Work start = budget_.spent();
    if (task_.specialist && ++turn_ % 8 != 1) {
      task_.specialist();
      adopt_best();
    } else if (const auto states = improver_->step(root_->dual, best_states())) {
      offer(*states);
    }
    heuristic_work_ += budget_.spent() - start;
  }

  bool search(Work patience) {
    const Labeling no_hint;
    BranchAndBound<V> tree(budget_, random_, grain_, options_.tighten, monitor_.has_matching() ? monitor_.best() : no_hint);
    tree.unit = grid_.step();
    tree.on_sweep = [&] {
      monitor_.count_iteration();
      const double open = static_cast<double>(goal_.cutoff - bound_) / static_cast<double>(std::max<Total>(1, goal_.cutoff - linear_));
      const double share = std::clamp(TUNE(HMUL, 0.5) * open, TUNE(HMIN, 0.1), 0.75);
      while (static_cast<double>(heuristic_work_) < share * static_cast<double>(budget_.spent())) improve();
    };
    if (!tree.run(*root_, goal_, patience)) return false;
    report(goal_.bound());
    return true;
  }

  Selection survivors() const {
    const Model& model = task_.model;
    Selection keep(model, false);
    for (const auto& [node, label] : root_->settled) keep.insert(model, node, label);
    const Costs<V>& costs = root_->costs();
    for (int i = 0; i < costs.nodes(); ++i)
      for (int s = 0; s < costs.count[i]; ++s)
        if (root_->dual.alive(i, s)) keep.insert(model, costs.model_node[i], pick(costs, i, s).label);
    return keep;
  }

  const Task& task_;
  const Options& options_;
  const Grid& grid_;
  Monitor& monitor_;
  Budget& budget_;
  Random random_;
  Ascent<V> ascent_;
  Momentum<V> momentum_;
  bool published_;  // only the method's own rounding may find matchings
  std::shared_ptr<const Costs<V>> costs_;
  std::optional<Subproblem<V>> root_;
  std::optional<Improver<V>> improver_;
  Goal goal_{0};
  Total grain_ = 1, linear_ = 0, bound_ = 0, widest_slack_ = 0;
  Work heuristic_work_ = 0, sweep_work_ = 0;
  Total reached_ = kNoBound;  // by the last sweep
  double gain_ = 0;  // per sweep, of late
  int sweeps_ = 0;
  std::int64_t turn_ = 0;
};

}  // namespace ugm
