// Shortest augmenting paths through a matrix of all nodes and labels, on vectors. Where the labels
// are few, or most are about as near as each other, as with costs like i * j, a queue costs more.
#pragma once

#include "costs/costs.hpp"

namespace ugm {

// Costs and prices are doubled, and an owned label costs 1 more, so that free labels win ties.
class DensePaths {
 public:
  static constexpr Total kForbidden = -1;

  // The caller writes each `row`: twice a cost from 0 up, or kForbidden.
  DensePaths(int nodes, int labels, PathStep step, Budget& budget);

  // Leaves out the states whose `marks` are dead.
  template <class V>
  DensePaths(const Costs<V>& costs, const V* cost, const V* marks, Budget& budget)
      : DensePaths(costs.nodes(), costs.labels(), costs.kernels->path_step, budget) {
    for (int i = 0; i < costs.nodes(); ++i) {
      budget.spend(2 * stride_);
      std::fill_n(row(i), stride_, kForbidden);
      const int first = costs.first[i], end = first + costs.count[i];
      Total lowest = 0;
      for (int at = first; at < end; ++at) lowest = std::min<Total>(lowest, cost[at]);
      for (int at = first; at < end; ++at)
        if (marks[at] < costs.dead()) row(i)[costs.label[at]] = 2 * (cost[at] - lowest);
    }
  }

  Total* row(int node) { return via_ + (static_cast<std::size_t>(node) + 1) * stride_; }

  // Searches from a node without a label, and raises the prices so that the path is tight. Returns
  // the free label at its end, or -1 if there is none.
  int search(int start, const std::vector<int>& owner, std::vector<Total>& price);

  static Work step_work(int labels) { return 30 + labels / 3; }
  int node_before(int label) const { return static_cast<int>(via_[label]); }

  struct Settled {
    int label;
    Total distance;
  };
  const std::vector<Settled>& settled() const { return settled_; }  // owned labels, by the search

 private:
  PathStep step_;
  Budget& budget_;
  int stride_;
  Buffer<Total> rows_;  // the next three, and then the matrix
  Total *doubled_price_ = rows_.data(), *distance_ = doubled_price_ + stride_;
  Total* via_ = distance_ + stride_;
  std::vector<Settled> settled_;
};

}  // namespace ugm
