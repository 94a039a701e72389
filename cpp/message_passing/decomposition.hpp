// The three published decompositions, as a Relaxation. It folds away the nodes that have one state
// left, so its tables shrink with its subproblem.
#pragma once

#include "costs/states.hpp"
#include "message_passing/ascent.hpp"
#include "message_passing/branching.hpp"
#include "message_passing/domains.hpp"
#include "message_passing/invariants.hpp"
#include "message_passing/local_search.hpp"
#include "message_passing/momentum.hpp"
#include "message_passing/probing.hpp"
#include "message_passing/rounding.hpp"
#include "message_passing/warm_start.hpp"
#include "search/relaxation.hpp"

namespace ugm {

template <class V>
class Decomposition final : public Relaxation {
 public:
  explicit Decomposition(Dual<V> given) : dual(std::move(given)) {}

  std::unique_ptr<Relaxation> clone() const override {
    auto copy = std::make_unique<Decomposition>(dual);
    copy->settled_ = settled_;
    copy->bound_ = bound_;
    copy->branched_ = branched_;
    copy->was_split_ = was_split_;
    copy->probed_ = probed_;
    copy->owns_costs_ = false;
    return copy;
  }

  bool ascend(Total limit, Budget& budget) override {
    using namespace tuning::messages;
    if (!settle(budget)) return false;
    if (all_fixed()) {
      bound_ = settled_.total + costs().evaluate(favourites());
      return false;
    }
    [[maybe_unused]] const SweepCheck<V> check(dual, limit - settled_.total);
    if (with_momentum) momentum_.apply(dual, alone, budget);
    flow_matching = Ascent<V>(budget, alone).sweep(dual, limit - settled_.total);
    bound_ = settled_.total + dual.bound;
    if (bound_ >= limit || !propagate(dual, budget)) return give_up(limit);
    const double slow = probed_     ? kSlowAfterProbing
                        : branched_ ? kSlowInSubproblem
                                    : kSlowBeforeBranching;
    const Total before = std::exchange(last_bound_, bound_);
    return before == kNoBound ||
           static_cast<double>(bound_ - before) > slow * static_cast<double>(limit - bound_);
  }

  Total bound() const override { return bound_; }

  std::vector<ReducedCost> reduced_costs() const override {
    std::vector<ReducedCost> alive;
    for (Assignment assignment : settled_.assignments) alive.push_back({assignment, 0});
    for (int i = 0; i < costs().nodes(); ++i)
      for (int s = 0; s < costs().count[i]; ++s)
        if (dual.alive(i, s))
          alive.push_back({assignment_of(costs(), i, s), dual.reduced_cost(i, s)});
    return alive;
  }

  std::vector<ReducedCost> probe(Total limit, Budget& budget) override {
    if (all_fixed()) return reduced_costs();
    was_split_ = probed_ = true;
    std::vector<ReducedCost> alive;
    for (Assignment assignment : settled_.assignments) alive.push_back({assignment, 0});
    std::vector<Total> bound(costs().size());
    Probing<V> probing(dual, budget);
    for (int i = 0; i < costs().nodes(); ++i) probing.bound_states(i, &bound[costs().first[i]]);
    for (int i = 0; i < costs().nodes(); ++i)
      for (int s = 0; s < costs().count[i]; ++s) {
        if (!dual.alive(i, s)) continue;
        const Total cost = std::max(dual.reduced_cost(i, s),
                                    settled_.total + bound[costs().first[i] + s] - bound_);
        if (cost < limit - bound_) {
          alive.push_back({assignment_of(costs(), i, s), cost});
        } else {
          remove_state(dual, i, s);
          restricted_ = true;
        }
      }
    if (settle(budget)) return alive;
    return {};
  }

  void restrict(Assignment assignment, bool take) override {
    restricted_ = branched_ = true;
    dual.sweeps =
        probed_ ? tuning::messages::kSweepsAfterProbing : 0;  // the tables have to settle anew
    restart_momentum();
    const std::vector<int>& nodes = costs().model_node;
    const auto node =
        static_cast<int>(std::find(nodes.begin(), nodes.end(), assignment.node) - nodes.begin());
    if (node < costs().nodes()) {
      const int state = state_of(costs(), node, assignment.label);
      if (take) keep_only(dual, node, state);
      if (!take && state >= 0) remove_state(dual, node, state);
      return;
    }
    for (Assignment fixed : settled_.assignments)
      if (fixed.node == assignment.node && (fixed.label == assignment.label) != take)
        bound_ = kNoMatching;
  }

  std::optional<Matching> round(Total cutoff, Budget& budget) const override {
    std::vector<int> order(costs().nodes());
    std::iota(order.begin(), order.end(), 0);
    std::optional<States> states = Rounding<V>(dual, budget).run(order);
    if (!states) return Matching{{}, kNoMatching};
    Total total = settled_.total + costs().evaluate(*states);
    if (total - cutoff < (cutoff - bound_) / 2 && !all_fixed()) {  // a near miss
      LocalSearch<V> search(costs(), dual.unary.data(), std::move(*states), budget);
      search.descend();
      states = search.states();
      total = settled_.total + search.value();
    }
    if (total >= cutoff && !all_fixed()) return std::nullopt;
    return completed(*states);
  }

  std::optional<Matching> restriction(const Labeling& labeling) const override {
    const auto differs = [&](Assignment assignment) {
      return labeling[assignment.node] != assignment.label;
    };
    const std::optional<States> states = project(costs(), labeling);
    if (!states || std::any_of(settled_.assignments.begin(), settled_.assignments.end(), differs))
      return {};
    std::vector<char> taken(costs().labels());
    for (int i = 0; i < costs().nodes(); ++i)
      if (std::exchange(taken[costs().label_of(i, (*states)[i])], true)) return {};
    return completed(*states);
  }

  std::optional<Assignment> branching_assignment(Total limit, Budget& budget) const override {
    budget.spend(8 * Work{costs().size()});
    const int node = branching_node(dual, limit - bound_);
    if (node < 0) return std::nullopt;
    return assignment_of(costs(), node, favourite(dual, node));
  }

  std::vector<std::unique_ptr<Relaxation>> split(Budget& budget) override {
    std::vector<std::unique_ptr<Relaxation>> parts;
    if (!settle(budget) || all_fixed()) return parts;
    if (std::exchange(was_split_, true) &&
        live_fraction(dual) >=
            (probed_ ? tuning::messages::kFoldAfterProbingBelow : tuning::messages::kFoldBelow))
      return parts;
    for (Dual<V>& smaller : fold(true, budget)) {
      auto part = std::make_unique<Decomposition>(std::move(smaller));
      part->branched_ = branched_;
      part->was_split_ = true;
      part->probed_ = probed_;
      parts.push_back(std::move(part));
    }
    if (!parts.empty()) bound_ = kNoBound;
    return parts;
  }

  std::size_t bytes() const override {
    return dual.bytes() + momentum_.bytes() + (owns_costs_ ? costs().bytes() : 0);
  }

  // Folds if that pays, but stays in one piece.
  void compact(Budget& budget) override {
    const double below = alone ? tuning::alone::kFoldAloneBelow : tuning::messages::kFoldBelow;
    if (!all_fixed() && live_fraction(dual) < below) fold(false, budget);
  }

  const Costs<V>& costs() const { return *dual.costs; }

  const Matching& settled() const { return settled_; }

  Matching completed(const States& states) const {
    Matching matching{settled_.assignments, settled_.total + costs().evaluate(states)};
    matching.assignments.reserve(matching.assignments.size() + costs().nodes());
    for (int i = 0; i < costs().nodes(); ++i)
      matching.assignments.push_back(assignment_of(costs(), i, states[i]));
    return matching;
  }

  Dual<V> dual;
  std::optional<States> flow_matching;  // of the last sweep, if it had a flow factor
  bool with_momentum = true;
  bool alone = false;  // see Ascent

 private:
  // Draws the consequences of `restrict`. False if no matching is left.
  bool settle(Budget& budget) {
    if (bound_ != kNoMatching && std::exchange(restricted_, false)) {
      if (propagate(dual, budget))
        dual.recall_bids();
      else
        bound_ = kNoMatching;
    }
    return bound_ != kNoMatching;
  }

  bool give_up(Total limit) {
    bound_ = std::max(bound_, limit);
    return false;
  }

  bool all_fixed() const {
    return std::all_of(dual.live.begin(), dual.live.end(), [](int live) { return live == 1; });
  }

  States favourites() const {
    States states(costs().nodes());
    for (int i = 0; i < costs().nodes(); ++i) states[i] = favourite(dual, i);
    return states;
  }

  void restart_momentum() {
    momentum_ = {};
    last_bound_ = kNoBound;
  }

  // Settles the fixed nodes, keeps the largest part, and returns the others, largest first.
  std::vector<Dual<V>> fold(bool split, Budget& budget) {
    restart_momentum();
    Presolve<V> presolve(costs(), dual.unary.data(), split, budget);
    for (int i = 0; i < costs().nodes(); ++i)
      if (presolve.fixed(i))
        settled_.assignments.push_back(assignment_of(costs(), i, presolve.only(i)));
    settled_.total += presolve.constant();
    std::vector<Dual<V>> parts;
    for (int k = 0; k < presolve.parts(); ++k)
      parts.push_back(WarmStart<V>::of(dual, presolve.part(k), {}, budget));
    std::stable_sort(parts.begin(), parts.end(), [](const Dual<V>& a, const Dual<V>& b) {
      return a.costs->size() > b.costs->size();
    });
    dual = std::move(parts.front());
    parts.erase(parts.begin());
    owns_costs_ = true;
    return parts;
  }

  Matching settled_;  // the nodes that have been folded away
  Momentum<V> momentum_;
  Total bound_ = kNoBound, last_bound_ = kNoBound;
  bool restricted_ = true, branched_ = false, was_split_ = false, owns_costs_ = true;
  bool probed_ = false;  // so it serves searches whose gaps are wide
};

}  // namespace ugm
