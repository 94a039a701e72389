// Decides what a decomposition does next, from the progress that each move has made: ascent,
// tightening, or the tree.
#pragma once

#include "costs/quantise.hpp"
#include "kernels/dispatch.hpp"
#include "message_passing/clusters.hpp"
#include "message_passing/engine.hpp"
#include "message_passing/improver.hpp"
#include "message_passing/tightening.hpp"
#include "search/prover.hpp"

namespace ugm {

template <class V>
class Schedule final : public Attempt {
 public:
  explicit Schedule(const Task& task)
      : task_(task),
        options_(task.options),
        budget_(task.monitor.budget),
        random_(options_.seed),
        root_(std::make_shared<Decomposition<V>>(first_dual(task))),
        prover_(task, root_, with_specialist(task.specialist, [this](std::uint64_t seed) {
                  return std::make_unique<FusionImprover<V>>(*root_, task_, seed);
                })) {
    root_->alone = !options_.branch;
  }

  static constexpr Engine engine() {
    return {"",
            [](const Task& task) -> std::unique_ptr<Attempt> {
              return std::make_unique<Schedule>(task);
            },
            [](const Task& task) -> std::shared_ptr<Relaxation> {
              return std::make_shared<Decomposition<V>>(first_dual(task));
            }};
  }

  std::optional<Outcome> run(Work work) override {
    return options_.branch ? ascend_and_branch(work) : ascend_only();
  }
  Total root_bound() const override { return prover_.bound(); }

 private:
  static Dual<V> first_dual(const Task& task) {
    Budget& budget = task.monitor.budget;
    const Method method = task.options.method;
    const Kernels<V>& kernels = kernels_for<V>(kernels_named(task.options.kernels));
    Dual<V> dual(Quantiser<V>(task.model, *task.statistics, task.grid, budget).run(kernels),
                 method == Method::kGm     ? Uniqueness::kTables
                 : method == Method::kAmcf ? Uniqueness::kFlow
                                           : Uniqueness::kLabels,
                 {}, budget);
    dual.start_from([&](int label) { return task.grid.steps_in((*task.prices)[label]); });
    return dual;
  }

  // Ascent and search take turns, each with twice the work of the last, while ascent pays.
  std::optional<Outcome> ascend_and_branch(Work work) {
    using namespace tuning::schedule;
    bool searched = turn_ > 0;  // a call ends after the search of a turn
    if (turn_ == 0) {
      while (ascend(kFirstSweeps) && !slower_than(kSlow) && !task_.monitor.hurried()) {
      }
      if (too_coarse()) return prover_.outcome();
      searched_gap_ = prover_.gap();
      turn_ = (has_clusters() ? kFirstClusterTurn : kFirstTurn) * sweep_work_;
      if (work < kEndless && gains_nothing_on_networks()) return std::nullopt;
    }
    const Work end = std::min(kEndless, budget_.spent() + work);
    for (; !prover_.done(); turn_ = std::min(2 * turn_, kEndless / kSearchTurns)) {
      if (!std::exchange(searched, false)) {
        search(ascent_pays_ ? turn_ : kSearchTurns * turn_, ascent_pays_, end);
        const bool over =
            (!clusters_ && budget_.spent() >= end) || task_.monitor.outlook.calls_for_trial();
        if (!prover_.done() && over) return std::nullopt;
      }
      ascend_for_a_turn();
    }
    return prover_.outcome();
  }

  void ascend_for_a_turn() {
    using namespace tuning::schedule;
    const double before = prover_.gap();
    const Work end = budget_.spent() + turn_;
    for (int idle = 0; budget_.spent() < end && idle < kIdleRounds && ascend(kTurnSweeps);)
      if (slower_than(kTighten)) idle = add_triplets() || !slower_than(kIdle) ? 0 : idle + 1;
    ascent_pays_ = prover_.gap() < kPayingTurn * before;
    if (prover_.gap() > kRenewGap * searched_gap_) return;
    searched_gap_ = prover_.gap();
    prover_.renew_tree();
  }

  // Their own bounds were as good, so another engine's trial need not wait.
  bool gains_nothing_on_networks() const {
    return task_.specialist && !prover_.done() && prover_.relative_gap() >= 1;
  }

  // A search that had come to its tree had given clusters up.
  bool has_clusters() const {
    return root_->dual.uniqueness == Uniqueness::kLabels &&
           root_->costs().nodes() >= tuning::clusters::kLeastNodes && !task_.monitor.has_branched();
  }

  // By clusters while that works, and else by the tree. Better messages give smaller clusters.
  void search(Work work, bool root_has_improved, Work tree_until) {
    if (prover_.done()) return;
    if (root_has_improved && has_clusters()) {
      clusters_.reset();
      prover_.ascend();  // folding and tightening leave the shares unset
      if (!prover_.done()) clusters_.emplace(*root_, task_, prover_);
    }
    if (clusters_ && !clusters_->search(work)) clusters_.reset();
    if (!clusters_) prover_.search(std::min(work, tree_until - budget_.spent()));
  }

  // Adds triplets when ascent is slow, and gives up when nothing has helped for a long while.
  Outcome ascend_only() {
    using namespace tuning::alone;
    for (int idle = 0; ascend(kRoundSweeps) && !too_coarse();) {
      if (!slower_than(kTightenBelow)) continue;
      idle = slower_than(tuning::root::kIdleGain) ? idle + 1 : 0;
      if (idle >= (add_triplets() ? tuning::root::kIdleRounds : kRoundsWithoutTriplets))
        return {true};
    }
    return prover_.outcome();
  }

  // Returns whether there is more to do.
  bool ascend(int sweeps) {
    const Total before = reached_;
    for (int k = 0; k < sweeps && !prover_.done(); ++k) {
      root_->with_momentum =
          options_.published() ? tightened_ : sweeps_ >= tuning::messages::kPlainSweeps;
      const Work start = budget_.spent();
      prover_.ascend();
      sweep_work_ = std::max<Work>(1, budget_.spent() - start);
      reached_ = root_->bound();
      ++sweeps_;
      if (prover_.done()) break;
      if (options_.published())
        round_as_published();
      else
        improve();
      if (!prover_.done()) root_->compact(budget_);
    }
    gain_ = static_cast<double>(reached_ - before) / sweeps;
    return !prover_.done();
  }

  // Whether the last call of `ascend` gained at most this share of the gap per sweep.
  bool slower_than(double share) const { return gain_ <= share * prover_.gap(); }

  // Rounding hides much of what is left of the gap, or the search is cheaper on a grid for less.
  bool too_coarse() const {
    const Bounds& bounds = task_.monitor.bounds();
    if (task_.grid.wide() || !bounds.has_matching() || task_.grid.exact()) return false;
    const auto best = root_->restriction(task_.monitor.incumbent());
    const double hidden =
        static_cast<double>(best ? prover_.limit() - best->total : task_.grid.rounding());
    return hidden > tuning::schedule::kRoundingShare * prover_.gap();
  }

  // Returns whether it added any.
  bool add_triplets() {
    using namespace tuning::schedule;
    const FactorGraph& graph = *root_->dual.graph;
    auto allowance = static_cast<Work>(tuning::alone::kTripletGrowth * sweep_work_);
    double least_gain = kLeastTripletGain * prover_.gap();
    if (options_.branch) {
      if (graph.triplets.size() > kTripletsPerNode * root_->costs().count.size()) return false;
      const Work plain = sweep_work_ - graph.triplet_pass_work;
      allowance =
          std::min(kTripletRound * sweep_work_, kTripletTotal * plain - graph.triplet_pass_work);
      least_gain = std::max(least_gain, gain_);
    }
    if (!options_.tighten || allowance <= 0) return false;
    const auto add = [&](Total gain) {
      return tighten(root_->dual, gain, allowance, random_, budget_);
    };
    bool added = add(std::max<Total>(1, static_cast<Total>(least_gain))) > 0;
    // The favourite states may agree on every triangle that is left, and yet the ascent be stuck.
    if (!added && !options_.branch && slower_than(tuning::alone::kStuck)) added = add(0) > 0;
    tightened_ |= added;
    return added;
  }

  // Where triplets make a sweep dear, it is rounded again from random first choices, because a good
  // matching prunes.
  void round_as_published() {
    if (std::optional<States> states = std::exchange(root_->flow_matching, std::nullopt))
      return prover_.accept(root_->completed(*states));
    const Work end = budget_.spent() + sweep_work_ / tuning::alone::kSweepPerRounding;
    std::vector<int> order(root_->costs().nodes());
    std::iota(order.begin(), order.end(), 0);
    for (bool again = false; !prover_.done(); again = true) {
      if (again || sweeps_ % 2 == 0) order = growing_order(root_->costs(), random_);
      Rounding<V> rounding(root_->dual, budget_);
      if (again) {
        const int state = random_.below(root_->costs().count[order[0]]);
        if (root_->dual.alive(order[0], state)) rounding.favour(order[0], state);
      }
      const std::optional<States> states = rounding.run(order);
      prover_.accept(states ? root_->completed(*states) : Matching{{}, kNoMatching});
      if (budget_.spent() >= end) break;
    }
  }

  // On a large problem, clusters find the optimum by themselves unless the gap is wide.
  void improve() {
    using namespace tuning::heuristics;
    if (!FusionImprover<V>::is_large(root_->costs())) return void(prover_.improve(kRootShare));
    if (sweeps_ == kSettledSweeps) wide_gap_ = !has_clusters() || prover_.relative_gap() > kWideGap;
    prover_.improve(wide_gap_ ? kRootShare : kNarrowShare);
    while (wide_gap_ && prover_.heuristics().successful() && prover_.improve(kLargeShare)) {
    }
  }

  const Task& task_;
  const Options& options_;
  Budget& budget_;
  Random random_;
  std::shared_ptr<Decomposition<V>> root_;
  Prover prover_;
  std::optional<Clusters<V>> clusters_;
  Total reached_ = kNoBound;  // by the last sweep
  double gain_ = 0;           // per sweep, of late
  Work sweep_work_ = 1;
  Work turn_ = 0;            // the length of the next; 0 before the first ascent
  double searched_gap_ = 0;  // when the tree last started from the root
  bool ascent_pays_ = true;
  bool tightened_ = false, wide_gap_ = false;
  std::int64_t sweeps_ = 0;
};

}  // namespace ugm
