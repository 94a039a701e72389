// Looks for better matchings of the root's nodes: randomised rounding, tabu search, and fusion.
#pragma once

#include "primal/region.hpp"
#include "search/branch_and_bound.hpp"

namespace ugm {

template <class V>
class Improver {
 public:
  Improver(Budget& budget, Random& random, Total grain)
      : budget_(budget), random_(random), grain_(grain) {}

  static bool works_by_region(const Costs<V>& costs) { return costs.nodes() >= kLarge; }

  // One attempt, starting from the best matching if there is one.
  std::optional<States> step(const Dual<V>& dual, const std::optional<States>& best) {
    const Work start = budget_.spent();
    const bool regional =
        best && steps_ >= 2 && works_by_region(*dual.costs) && regional_work_ < global_work_;
    std::optional<States> found = regional ? reoptimise_region(dual, *best) : propose(dual, best);
    (regional ? regional_work_ : global_work_) += budget_.spent() - start;
    return found;
  }

 private:
  static constexpr std::size_t kTreeBytes = 64 << 20;
  static constexpr int kLarge = 60;       // with fewer nodes, a region is most of the problem
  static constexpr int kBeforeTabu = 20;  // easy problems are solved by then
  static constexpr Work kRegionPatience = 10'000, kFusionPatience = 2'000;  // per node and table

  // Frees a region's nodes to take their most promising states. Regions grow while that is easy.
  States reoptimise_region(const Dual<V>& dual, const States& best) {
    const Buffer<V> marks =
        region_around(dual, best, static_cast<int>(region_size_), random_, budget_);
    States found = reoptimise(*dual.costs, marks, best, kRegionPatience);
    region_size_ =
        std::clamp<double>(region_size_ * (finished_ ? 1.1 : 0.8), 8, dual.costs->nodes());
    return found;
  }

  std::optional<States> propose(const Dual<V>& dual, const std::optional<States>& best) {
    const Costs<V>& costs = *dual.costs;
    std::optional<States> proposal = Rounding<V>(dual, budget_).run(growing_order(costs, random_));
    if (!proposal) return std::nullopt;
    LocalSearch<V> search(costs, dual.unary.data(), std::move(*proposal), budget_);
    search.descend();
    proposal = search.states();
    if (++steps_ > kBeforeTabu && steps_ % 4 == 0)
      proposal = search.tabu(2 * costs.nodes(), random_);
    if (!best) return proposal;
    return fuse(costs, *best, *proposal);
  }

  // The best matching that gives each node its state in one of the two.
  States fuse(const Costs<V>& costs, States a, States b) {
    if (a == b) return a;
    if (costs.evaluate(b) < costs.evaluate(a)) std::swap(a, b);
    Buffer<V> marks(costs.size(), costs.dead());
    for (int i = 0; i < costs.nodes(); ++i)
      marks[costs.first[i] + a[i]] = marks[costs.first[i] + b[i]] = 0;
    return reoptimise(costs, marks, std::move(a), kFusionPatience);
  }

  // Searches the marked states for a short while, each independent part on its own.
  States reoptimise(const Costs<V>& costs, const Buffer<V>& marks, States states, Work patience) {
    finished_ = true;
    Folder<V> folder(costs, marks.data(), true, budget_);
    const Labeling no_hint;
    for (int k = 0; k < folder.parts(); ++k) {
      const Part<V> part = folder.part(k);
      const Costs<V>& small = *part.costs;
      States start(small.nodes());
      for (int i = 0; i < small.nodes(); ++i)
        while (part.parent_state[small.first[i] + start[i]] != states[part.parent_node[i]])
          ++start[i];
      Goal goal{small.evaluate(start)};
      goal.slack = goal.cutoff >> 20;
      BranchAndBound<V> search(budget_, grain_, no_hint, kTreeBytes);
      const Work size = static_cast<Work>(small.nodes() + small.pairs.size());
      finished_ &= search.run({Dual<V>(part.costs, Uniqueness::kLabels, {}, budget_)}, goal,
                              patience * size);
      if (!goal.best) continue;
      for (const auto& [node, label] : *goal.best) {
        if (node >= static_cast<int>(labeling_.size())) labeling_.resize(node + 1);
        labeling_[node] = label;
      }
      const States found = *project(small, labeling_);
      for (int i = 0; i < small.nodes(); ++i)
        states[part.parent_node[i]] = part.parent_state[small.first[i] + found[i]];
    }
    return states;
  }

  Budget& budget_;
  Random& random_;
  Total grain_;
  std::int64_t steps_ = 0;
  Work regional_work_ = 0, global_work_ = 0;
  double region_size_ = 50;
  bool finished_ = true;  // the last reoptimisation ran to its end
  Labeling labeling_;
};

}  // namespace ugm
