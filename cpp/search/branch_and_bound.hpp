// Depth-first branch and bound that prunes, folds and splits into independent parts as it goes.
#pragma once

#include "dual/ascent.hpp"
#include "dual/domains.hpp"
#include "dual/momentum.hpp"
#include "primal/local_search.hpp"
#include "primal/rounding.hpp"
#include "search/branching.hpp"
#include "search/goal.hpp"

namespace ugm {

template <class V>
class BranchAndBound {
 public:
  // `hint` is a labeling whose restriction to a part is worth trying. Waiting regions keep their
  // messages while those take less than `max_bytes`; deeper ones have to work them out again.
  BranchAndBound(Budget& budget, Total grain, const Labeling& hint, std::size_t max_bytes)
      : budget_(budget), ascent_(budget), grain_(grain), hint_(hint), max_bytes_(max_bytes) {}

  // Returns false if it took more than `patience`. The goal then holds no bound.
  bool run(Subproblem<V> sub, Goal& goal, Work patience) {
    deadline_ = budget_.spent() + patience;
    try {
      explore(sub, goal, 0, true);
    } catch (const Abandoned&) {
      return false;
    }
    return true;
  }

  std::function<void()> on_sweep;

 private:
  static constexpr int kMaxDepth = 400;  // for the stack's sake: deeper regions are left open
  static constexpr double kFoldBelow = 0.35;
  static constexpr double kSlow = 0.1, kSlowAtTop = 0.03;  // a sweep's gain, as a share of the gap

  struct Abandoned {};
  enum class Step { kClosed, kSlowed };

  Total round_up(Total bound) const {
    return bound <= 0 ? 0 : (bound + grain_ - 1) / grain_ * grain_;
  }
  Total bound(const Subproblem<V>& sub) const {
    return sub.paid - sub.doubt + round_up(sub.dual.bound);
  }
  Total limit(const Subproblem<V>& sub, const Goal& goal) const {
    return goal.cutoff - (sub.paid - sub.doubt) - grain_ + 1;
  }
  static void close(Goal& goal, Total bound) { goal.floor = std::min(goal.floor, bound); }

  // `top` regions are all that is left of their goal, so their bound is the goal's.
  void explore(Subproblem<V>& sub, Goal& goal, int depth, bool top) {
    Total known = 0;  // folding can lose a little of the bound
    while (ascend(sub, goal, depth, top, known) == Step::kSlowed) {
      if (!round(sub, goal)) return;
      const Total gap = goal.cutoff - bound(sub);
      if (known >= goal.cutoff - goal.slack || depth >= kMaxDepth) return close(goal, known);
      if (budget_.spent() > deadline_) throw Abandoned{};
      const int node = branching_node(sub.dual, gap);
      budget_.spend(8 * sub.costs().size() + static_cast<Work>(sub.dual.bytes() / 8));
      if (node < 0)
        return close(goal, sub.paid - sub.doubt + sub.costs().evaluate(favourites(sub.dual)));
      branch(sub, goal, depth, node);
    }
  }

  // Searches the part of the region in which the node takes its best state, and removes that part.
  void branch(Subproblem<V>& sub, Goal& goal, int depth, int node) {
    const int state = favourite(sub.dual, node);
    auto child = std::make_unique<Subproblem<V>>(sub);
    keep_only(child->dual, node, state);
    const bool crowded = held_bytes_ + sub.dual.bytes() > max_bytes_;
    if (crowded) sub.dual.forget();
    held_bytes_ += sub.dual.bytes();
    explore(*child, goal, depth + 1, false);
    child.reset();
    held_bytes_ -= sub.dual.bytes();
    if (crowded) sub.dual.restart(budget_);
    remove_state(sub.dual, node, state);
  }

  static States favourites(const Dual<V>& dual) {
    States states(dual.costs->nodes());
    for (int i = 0; i < dual.costs->nodes(); ++i) states[i] = favourite(dual, i);
    return states;
  }

  // Sweeps until the region is closed or a sweep gains too little of the gap.
  Step ascend(Subproblem<V>& sub, Goal& goal, int depth, bool top, Total& known) {
    Total before = kNoBound;
    Momentum<V> momentum;
    for (int sweeps = 0;; ++sweeps) {
      if (!propagate(sub.dual, budget_)) return Step::kClosed;
      if (sweeps == 0) sub.dual.recall_bids();
      if (live_fraction(sub.dual) < kFoldBelow || (top && sweeps == 0 && !split_tried_)) {
        split_tried_ = true;
        if (!shrink(sub, goal, depth, top)) return Step::kClosed;
        before = kNoBound;
      }
      if (on_sweep) on_sweep();
      momentum.apply(sub.dual, budget_);
      ascent_.sweep(sub.dual, limit(sub, goal));
      known = std::max(known, bound(sub));
      if (top && goal.on_bound) goal.on_bound(std::min(goal.bound(), known));
      if (known >= goal.cutoff - goal.slack) {
        close(goal, known);
        return Step::kClosed;
      }
      const Total now = sub.paid + sub.dual.bound;
      const double rate = depth == 0 ? kSlowAtTop : kSlow;
      if (before != kNoBound &&
          static_cast<double>(now - before) <= rate * static_cast<double>(goal.cutoff - bound(sub)))
        return propagate(sub.dual, budget_) ? Step::kSlowed : Step::kClosed;
      before = now;
    }
  }

  // False if the region turns out to hold no matching.
  bool round(const Subproblem<V>& sub, Goal& goal) {
    std::vector<int> order(sub.costs().nodes());
    std::iota(order.begin(), order.end(), 0);
    std::optional<States> states = Rounding<V>(sub.dual, budget_).run(order);
    if (!states) return false;
    Total value = sub.costs().evaluate(*states);
    if ((sub.paid + value - goal.cutoff) / 2 < goal.cutoff - bound(sub)) {  // a near miss
      LocalSearch<V> search(sub.costs(), sub.dual.unary.data(), std::move(*states), budget_);
      search.descend();
      states = search.states();
      value = search.value();
    }
    if (sub.paid + value < goal.cutoff) goal.offer(sub.completed(*states), sub.paid + value);
    return true;
  }

  // Folds the region and solves all of its parts but the largest. False if that closes it.
  bool shrink(Subproblem<V>& sub, Goal& goal, int depth, bool top) {
    std::vector<Dual<V>> parts = sub.fold(true, budget_);
    if (parts.empty()) {
      goal.offer(sub.settled, sub.paid);
      close(goal, sub.paid - sub.doubt);
      return false;
    }
    Total open = 0, nodes = 0;  // the bounds and the size of the parts still to solve
    if (parts.size() > 1)
      for (Dual<V>& part : parts) {
        ascent_.sweep(part, goal.cutoff);
        open += round_up(part.bound);
        nodes += part.costs->nodes();
      }
    for (std::size_t k = 0; k + 1 < parts.size(); ++k) {
      open -= round_up(parts[k].bound);
      const Total others = sub.paid - sub.doubt + open, size = parts[k].costs->nodes();
      Goal inner{goal.cutoff - others,
                 std::max<Total>(0, goal.slack - sub.doubt) / (2 * nodes) * size};
      nodes -= size;
      if (top && goal.on_bound) {
        inner.on_bound = [&](Total part) { goal.on_bound(std::min(goal.bound(), others + part)); };
        inner.on_matching = goal.on_matching;
      }
      const auto part = std::make_unique<Subproblem<V>>(Subproblem<V>{std::move(parts[k])});
      try_hint(*part, inner);
      explore(*part, inner, depth + !top, top);
      if (!inner.best) {
        close(goal, others + inner.bound());
        return false;
      }
      sub.settled.insert(sub.settled.end(), inner.best->begin(), inner.best->end());
      sub.paid += inner.cutoff;
      sub.doubt += inner.cutoff - inner.bound();
    }
    sub.dual = std::move(parts.back());
    if (parts.size() > 1) try_hint(sub, goal);
    return true;
  }

  void try_hint(const Subproblem<V>& sub, Goal& goal) {
    if (hint_.empty()) return;
    if (const std::optional<States> states = project(sub.costs(), hint_))
      goal.offer(sub.completed(*states), sub.paid + sub.costs().evaluate(*states));
  }

  Budget& budget_;
  Ascent<V> ascent_;
  Total grain_;
  bool split_tried_ = false;
  const Labeling& hint_;
  std::size_t max_bytes_, held_bytes_ = 0;
  Work deadline_ = 0;
};

}  // namespace ugm
