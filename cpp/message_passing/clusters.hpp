// A proof by clusters, after CombiLP (Savchynskyy et al. 2013). Where the relaxation is tight on
// most of a problem, only the rest is searched, and each place on its own: so their gaps do not add
// up. Clusters start as single nodes, and are joined wherever their optima disagree.
#pragma once

#include <map>

#include "message_passing/coupling.hpp"
#include "message_passing/decomposition.hpp"
#include "search/prover.hpp"

namespace ugm {

template <class V>
class Clusters {
 public:
  // The root must come straight from a sweep.
  Clusters(const Decomposition<V>& root, const Task& task, Prover& prover)
      : task_(task),
        prover_(prover),
        budget_(task.monitor.budget),
        coupling_(root.dual, budget_),
        costs_(*coupling_.dual().costs),
        settled_(root.settled()),
        hint_(task.monitor.incumbent()),
        context_{hint_, nullptr, task.options.tree_bytes / 4} {
    hint_.resize(task.model.nodes, kUnmatched);
    usable_ = regroup();
  }

  // Goes on for about this much work. Returns false once it is of no further use.
  bool search(Work work) {
    for (const Work start = budget_.spent(); usable_ && budget_.spent() - start < work;) {
      const bool searched = advance();
      prover_.report(bound(), "clusters");
      if (prover_.done()) return false;
      prover_.look_ahead();
      if (prover_.done()) return false;
      if (searched && task_.monitor.outlook.calls_for_trial()) break;
      if (searched) continue;
      const States x = optima();
      if (!coupling_.join_where_strained(x, budget_)) {
        conclude(x);
        return false;
      }
      usable_ = regroup();
    }
    return usable_;
  }

 private:
  struct Cluster {
    std::size_t size;
    Total left_out;
    std::unique_ptr<Tree> tree;
  };

  // Plants a tree for each cluster that is new. False if one is most of the problem.
  bool regroup() {
    members_ = coupling_.regroup(budget_);
    std::map<int, Cluster> clusters;  // under their first node
    singles_ = 0;
    for (int key = 0; key < costs_.nodes(); ++key) {
      const std::vector<int> nodes(members_[key].begin(), members_[key].end());
      if (nodes.size() == 1) singles_ += coupling_.cost(key, cheapest(key));
      if (nodes.size() <= 1) continue;
      if (nodes.size() > tuning::clusters::kLargestShare * costs_.nodes()) return false;
      const auto old = clusters_.find(nodes[0]);
      const bool same = old != clusters_.end() && old->second.size == nodes.size();
      clusters.emplace(nodes[0], same ? std::move(old->second) : planted(nodes));
    }
    clusters_ = std::move(clusters);
    return true;
  }

  Cluster planted(const std::vector<int>& nodes) const {
    auto [dual, left_out] = coupling_.problem_of(nodes, budget_);
    // Messages are no multiples of the objective step. Gaps that add up to less do not count.
    const Precision whole = prover_.precision();
    const Total slack = std::max(whole.slack, whole.objective_step - 1) / costs_.nodes();
    auto root = std::make_shared<Decomposition<V>>(std::move(dual));
    const Precision precision{1, whole.rounding, slack * static_cast<Total>(nodes.size())};
    auto tree = std::make_unique<Tree>(root, context_, precision);
    if (auto known = root->restriction(task_.monitor.incumbent()))
      tree->goal.offer(std::move(*known));
    return {nodes.size(), left_out, std::move(tree)};
  }

  // One round on the trees that are not finished. False if there are none.
  bool advance() {
    std::vector<Tree*> open;
    for (auto& [first, cluster] : clusters_)
      if (!cluster.tree->finished()) open.push_back(cluster.tree.get());
    if (open.empty()) return false;
    Scheduler& scheduler = prover_.scheduler();
    const std::size_t slots = std::min<std::size_t>(open.size(), scheduler.slots());
    if (open.size() <= 2)
      open[0]->advance(scheduler);
    else
      scheduler.run(slots, [&](std::size_t first, Quota& quota) {
        for (std::size_t k = first; k < open.size(); k += slots) open[k]->dive(quota);
      });
    scheduler.settle();
    return true;
  }

  Total bound() const {
    Total sum = settled_.total + coupling_.constant() + singles_;
    for (const auto& [first, cluster] : clusters_)
      sum = std::min(kNoMatching, sum + cluster.left_out + cluster.tree->bound());
    return sum;
  }

  // Of a node that is a cluster by itself. Among equals, the hint's.
  int cheapest(int node) const {
    int best = state_of(costs_, node, hint_[costs_.model_node[node]]);
    Total low = best >= 0 && alive(node, best) ? coupling_.cost(node, best) : kNoMatching;
    budget_.spend(20 + 5 * Work{costs_.count[node]});
    for (int s = 0; s < costs_.count[node]; ++s)
      if (alive(node, s) && coupling_.cost(node, s) < low) low = coupling_.cost(node, best = s);
    return best;
  }

  bool alive(int node, int state) const { return coupling_.dual().alive(node, state); }

  States optima() {
    for (int i = 0; i < costs_.nodes(); ++i)
      if (members_[i].size() == 1)
        hint_[costs_.model_node[i]] = assignment_of(costs_, i, cheapest(i)).label;
    for (const auto& [first, cluster] : clusters_)
      for (const auto& [node, label] : cluster.tree->goal.best->assignments) hint_[node] = label;
    return *project(costs_, hint_);
  }

  // The optima agree, so they are the best matching on this grid. What ties with it is left.
  void conclude(const States& x) {
    Matching best{settled_.assignments, settled_.total + costs_.evaluate(x)};
    for (int i = 0; i < costs_.nodes(); ++i)
      best.assignments.push_back(assignment_of(costs_, i, x[i]));
    prover_.accept(best, "clusters");
    std::vector<Assignment> ties = best.assignments;
    for (const auto& [first, cluster] : clusters_) {
      const std::vector<Assignment>& more = cluster.tree->goal.ties.assignments();
      ties.insert(ties.end(), more.begin(), more.end());
    }
    const Total rounding = prover_.precision().rounding;
    for (int i = 0; i < costs_.nodes(); ++i)
      for (int s = 0; members_[i].size() == 1 && s < costs_.count[i]; ++s)
        if (alive(i, s) && coupling_.cost(i, s) < coupling_.cost(i, x[i]) + rounding)
          ties.push_back(assignment_of(costs_, i, s));
    // Any other matching is dearer by at least the grid's rounding, which must reach the limit.
    if (rounding > 0 && bound() + rounding >= prover_.limit()) prover_.finish(std::move(ties));
  }

  const Task& task_;
  Prover& prover_;
  Budget& budget_;
  Coupling<V> coupling_;
  const Costs<V>& costs_;
  Matching settled_;
  Labeling hint_;
  TreeContext context_;
  Lists<int> members_;
  std::map<int, Cluster> clusters_;  // of several nodes
  bool usable_;
  Total singles_ = 0;  // the optima of the others
};

}  // namespace ugm
