// The moves at the root of the search: ascent with rounding and pruning, tightening, and the tree.
#pragma once

#include "dual/tightening.hpp"
#include "search/attempt.hpp"
#include "search/improver.hpp"
#include "search/ledger.hpp"

namespace ugm {

template <class V>
class Root {
 public:
  // `linear` is the least total of the unary costs alone.
  Root(const Task& task, std::shared_ptr<const Costs<V>> costs, Ledger& ledger, Total grain,
       Total linear)
      : task_(task),
        grid_(task.grid),
        monitor_(task.monitor),
        budget_(task.monitor.budget),
        ledger_(ledger),
        goal_(ledger.goal),
        random_(task.options.seed),
        ascent_(budget_, !task.options.branch),
        improver_(budget_, random_, grain),
        costs_(std::move(costs)),
        root_{Dual<V>(costs_, uniqueness(task.options.method), {}, budget_)},
        grain_(grain),
        linear_(linear) {}

  double gap() const { return static_cast<double>(goal_.cutoff - bound_); }
  Work sweep_work() const { return sweep_work_; }
  // Whether the last call of `ascend` gained at most this share of the gap per sweep.
  bool slower_than(double share) const { return gain_ <= share * gap(); }

  // Returns whether the problem is solved on this grid. The root prunes by the best matching's true
  // energy, not by its total on the grid, so that another grid can start from what survives.
  bool ascend(int sweeps) {
    const Total before = reached_;
    for (int k = 0; k < sweeps; ++k) {
      monitor_.count_iteration();
      const Total limit = grid_.beyond(monitor_.energy()) - root_.paid;
      if (task_.options.published() ? tightened_ : sweeps_ >= kPlainSweeps)
        momentum_.apply(root_.dual, budget_);
      const Work start = budget_.spent();
      ascent_.sweep(root_.dual, limit);
      sweep_work_ = budget_.spent() - start;
      if (root_.dual.bound >= limit || !propagate(root_.dual, budget_)) return exhausted();
      reached_ = root_.paid + root_.dual.bound;
      bound_ = std::max(bound_, (std::max<Total>(reached_, 0) + grain_ - 1) / grain_ * grain_);
      ++sweeps_;
      if (!task_.options.published())
        improve();
      else if (!round_as_published())
        return exhausted();
      ledger_.report(bound_);
      if (monitor_.closed() || bound_ >= goal_.cutoff - goal_.slack) return true;
      if (live_fraction(root_.dual) < kFoldBelow && !fold()) return exhausted();
    }
    gain_ = static_cast<double>(reached_ - before) / sweeps;
    return false;
  }

  // Returns whether it added any. Every region of a tree pays for them, so a tree gets few.
  bool add_triplets() {
    const FactorGraph& graph = *root_.dual.graph;
    Work allowance = sweep_work_ / 2;
    if (task_.options.branch) {
      if (graph.triplets.size() > kTripletsPerNode * root_.costs().count.size()) return false;
      const Work plain = sweep_work_ - graph.triplet_pass_work;
      allowance =
          std::min(kSweepGrowth * sweep_work_, kTripletShare * plain - graph.triplet_pass_work);
    }
    if (!task_.options.tighten || allowance <= 0) return false;
    const auto least_gain = static_cast<Total>(std::max(gain_, 1e-5 * gap()));
    const bool added = tighten(root_.dual, least_gain, allowance, random_, budget_) > 0;
    tightened_ |= added;
    return added;
  }

  // Returns whether the tree was searched to its end within `patience`. The wider the gap, the less
  // the tree's own rounding finds, and the more work goes to the improver on the side.
  bool search(Work patience) {
    const Labeling no_hint;
    BranchAndBound<V> tree(budget_, grain_, monitor_.has_matching() ? monitor_.best() : no_hint,
                           task_.options.tree_bytes);
    tree.on_sweep = [&] {
      monitor_.count_iteration();
      const double open = gap() / static_cast<double>(std::max<Total>(1, goal_.cutoff - linear_));
      while (improve_within(std::clamp(open / 2, kImproverShare / 2, 0.75))) {
      }
    };
    if (!tree.run(root_, goal_, patience)) return false;
    ledger_.report(goal_.bound());
    return true;
  }

  Selection survivors() const {
    const Model& model = task_.model;
    Selection keep(model, false);
    for (const auto& [node, label] : root_.settled) keep.insert(model, node, label);
    const Costs<V>& costs = root_.costs();
    for (int i = 0; i < costs.nodes(); ++i)
      for (int s = 0; s < costs.count[i]; ++s)
        if (root_.dual.alive(i, s))
          keep.insert(model, costs.model_node[i], pick(costs, i, s).label);
    return keep;
  }

 private:
  static constexpr int kPlainSweeps = 3;         // before momentum sets in
  static constexpr double kImproverShare = 0.2;  // of all work
  static constexpr double kFoldBelow = 0.5;
  static constexpr Work kSweepGrowth = 4;    // the cost of a round's triplets, in sweeps
  static constexpr Work kTripletShare = 20;  // that of all triplets, in sweeps without any
  static constexpr std::size_t kTripletsPerNode = 2;

  static Uniqueness uniqueness(Method method) {
    if (method == Method::kGm) return Uniqueness::kTables;
    return method == Method::kAmcf ? Uniqueness::kFlow : Uniqueness::kLabels;
  }

  // The root holds no matching but the best one, if any.
  bool exhausted() {
    if (monitor_.has_matching()) monitor_.raise_bound(monitor_.energy());
    return true;
  }

  // False if no node is left.
  bool fold() {
    std::vector<Dual<V>> parts = root_.fold(false, budget_);
    if (parts.empty())
      ledger_.publish(root_.settled);
    else
      root_.dual = std::move(parts[0]);
    return !parts.empty();
  }

  // False if the live states allow no matching.
  bool round_as_published() {
    std::optional<States> states = ascent_.flow_matching;
    if (root_.dual.uniqueness != Uniqueness::kFlow) {
      std::vector<int> order(root_.costs().nodes());
      std::iota(order.begin(), order.end(), 0);
      if (sweeps_ % 2 == 0) order = growing_order(root_.costs(), random_);
      states = Rounding<V>(root_.dual, budget_).run(order);
    }
    if (states) offer(*states);
    return states.has_value();
  }

  // A step that covers one region does little, so while such steps find better matchings they get
  // most of the work. The first sweeps come first, because regions are chosen by reduced cost.
  void improve() {
    improve_within(kImproverShare);
    while (Improver<V>::works_by_region(root_.costs()) && sweeps_ >= 6 &&
           improver_work_ < 3 * work_to_best_ && improve_within(0.65)) {
    }
  }

  // Makes one attempt at a better matching, unless those have had their share of the work.
  bool improve_within(double share) {
    const Work start = budget_.spent();
    if (static_cast<double>(improver_work_) > share * static_cast<double>(start)) return false;
    const Total cutoff = goal_.cutoff;
    if (task_.specialist && ++attempts_ % 8 != 1) {
      task_.specialist();
      ledger_.adopt_best(*costs_);
    } else if (const auto states = improver_.step(root_.dual, best_states())) {
      offer(*states);
    }
    improver_work_ += budget_.spent() - start;
    if (goal_.cutoff < cutoff) work_to_best_ = improver_work_;
    return true;
  }

  void offer(const States& states) {
    const Total value = root_.paid + root_.costs().evaluate(states);
    if (value < goal_.cutoff)
      goal_.offer(root_.completed(states), value);
    else if (value < grid_.beyond(monitor_.energy()) && states != best_states())
      ledger_.publish(root_.completed(states));  // no better on the grid, but perhaps in truth
  }

  std::optional<States> best_states() const {
    return monitor_.has_matching() ? project(root_.costs(), monitor_.best()) : std::nullopt;
  }

  const Task& task_;
  const Grid& grid_;
  Monitor& monitor_;
  Budget& budget_;
  Ledger& ledger_;
  Goal& goal_;
  Random random_;
  Ascent<V> ascent_;
  Momentum<V> momentum_;
  Improver<V> improver_;
  std::shared_ptr<const Costs<V>> costs_;  // before any folding
  Subproblem<V> root_;
  Total grain_, linear_, bound_ = 0;
  Total reached_ = kNoBound;  // by the last sweep
  double gain_ = 0;           // per sweep, of late
  Work improver_work_ = 0, work_to_best_ = 0, sweep_work_ = 0;
  bool tightened_ = false;
  std::int64_t sweeps_ = 0, attempts_ = 0;
};

}  // namespace ugm
