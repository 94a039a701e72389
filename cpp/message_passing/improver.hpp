// Looks for better matchings with a decomposition's help: randomised rounding, tabu search, fusion,
// and exact search of neighbourhoods.
#pragma once

#include "message_passing/decomposition.hpp"
#include "message_passing/neighbourhood.hpp"
#include "search/tree.hpp"

namespace ugm {

template <class V>
class FusionImprover final : public Improver {
 public:
  FusionImprover(const Decomposition<V>& root, const Task& task, std::uint64_t seed)
      : root_(root), task_(task), random_(seed), labeling_(task.model.nodes) {}

  static bool is_large(const Costs<V>& costs) {
    return costs.nodes() >= tuning::heuristics::kLargeNodes;
  }

  std::optional<Labeling> step(const Labeling& given, Budget& budget) override {
    const Work start = budget.spent();
    const std::optional<States> best = project(root_.costs(), given);
    const bool local = best && steps_ >= 2 && is_large(root_.costs()) && local_work_ < global_work_;
    const std::optional<States> found =
        local ? search_neighbourhood(*best, budget) : propose(best, budget);
    (local ? local_work_ : global_work_) += budget.spent() - start;
    if (!found || (found == best && root_.restriction(given))) return std::nullopt;
    for (const auto& [node, label] : root_.completed(*found).assignments) labeling_[node] = label;
    return labeling_;
  }

 private:
  // Frees some nodes to take their most promising states.
  States search_neighbourhood(const States& best, Budget& budget) {
    using namespace tuning::heuristics;
    const Buffer<V> marks =
        neighbourhood(root_.dual, best, static_cast<int>(size_), random_, budget);
    States found = reoptimise(marks, best, kNeighbourhoodPatience, budget);
    size_ = std::clamp<double>(size_ * (finished_ ? kGrow : kShrink), kLeastNeighbourhood,
                               root_.costs().nodes());
    return found;
  }

  std::optional<States> propose(const std::optional<States>& best, Budget& budget) {
    using namespace tuning::heuristics;
    const Costs<V>& costs = root_.costs();
    std::optional<States> proposal =
        Rounding<V>(root_.dual, budget).run(growing_order(costs, random_));
    if (!proposal) return std::nullopt;
    LocalSearch<V> search(costs, root_.dual.unary.data(), std::move(*proposal), budget);
    search.descend();
    proposal = search.states();
    if (++steps_ > kStepsBeforeTabu && steps_ % kTabuEvery == 0)
      proposal = search.tabu(std::min(2 * costs.nodes(), kMostTabuPatience), random_);
    if (!best) return proposal;
    return fuse(*best, *proposal, budget);
  }

  // The best matching that gives each node its state in one of the two.
  States fuse(States a, States b, Budget& budget) {
    const Costs<V>& costs = root_.costs();
    if (a == b) return a;
    if (costs.evaluate(b) < costs.evaluate(a)) std::swap(a, b);
    Buffer<V> marks(costs.size(), costs.dead());
    for (int i = 0; i < costs.nodes(); ++i)
      marks[costs.first[i] + a[i]] = marks[costs.first[i] + b[i]] = 0;
    return reoptimise(marks, std::move(a), tuning::heuristics::kFusionPatience, budget);
  }

  // Searches the marked states for a short while, each independent part on its own.
  States reoptimise(const Buffer<V>& marks, States states, Work patience, Budget& budget) {
    const Costs<V>& costs = root_.costs();
    finished_ = true;
    for (int i = 0; i < costs.nodes(); ++i)
      labeling_[costs.model_node[i]] = assignment_of(costs, i, states[i]).label;
    const TreeContext context{labeling_, nullptr, task_.options.tree_bytes / 4};
    Presolve<V> presolve(costs, marks.data(), true, budget);
    for (int k = 0; k < presolve.parts(); ++k) {
      const std::shared_ptr<const Costs<V>> part = presolve.part(k).costs;
      Tree tree(std::make_shared<Decomposition<V>>(Dual<V>(part, Uniqueness::kLabels, {}, budget)),
                context, {task_.grid.objective_step()});
      if (!task_.grid.exact()) tree.goal.precision.slack = tree.goal.cutoff() >> 20;
      const auto size = static_cast<Work>(part->nodes() + part->pairs.size());
      Quota quota{budget, budget.spent() + patience * size};
      tree.dive(quota);
      finished_ &= tree.finished();
      for (const auto& [node, label] : tree.goal.best->assignments) labeling_[node] = label;
    }
    return *project(costs, labeling_);
  }

  const Decomposition<V>& root_;
  const Task& task_;
  Random random_;
  std::int64_t steps_ = 0;
  Work local_work_ = 0, global_work_ = 0;
  double size_ = tuning::heuristics::kFirstNeighbourhood;
  bool finished_ = true;  // the last reoptimisation ran to its end
  Labeling labeling_;
};

}  // namespace ugm
