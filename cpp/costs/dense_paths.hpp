// Shortest augmenting paths through a matrix of all nodes and labels, on vectors. Where most labels
// are about as near as each other, as with costs like i * j, a queue of them costs far more.
#pragma once

#include "costs/costs.hpp"

namespace ugm {

// Costs and prices are doubled, and an owned label costs 1 more, so that free labels win ties.
class DensePaths {
 public:
  // Leaves out the states whose `marks` are dead.
  template <class V>
  DensePaths(const Costs<V>& costs, const V* cost, const V* marks, Budget& budget)
      : step_(costs.kernels->path_step),
        budget_(budget),
        stride_(padded(costs.labels())),
        matrix_(static_cast<std::size_t>(costs.nodes()) * stride_),
        doubled_price_(stride_),
        distance_(stride_),
        via_(stride_) {
    for (int i = 0; i < costs.nodes(); ++i) {
      budget.spend(2 * stride_);
      std::fill_n(row(i), stride_, -1);
      const int first = costs.first[i], end = first + costs.count[i];
      Total lowest = 0;
      for (int at = first; at < end; ++at) lowest = std::min<Total>(lowest, cost[at]);
      for (int at = first; at < end; ++at)
        if (marks[at] < costs.dead()) row(i)[costs.label[at]] = 2 * (cost[at] - lowest);
    }
  }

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
  Total* row(int node) { return matrix_.data() + static_cast<std::size_t>(node) * stride_; }

  PathStep step_;
  Budget& budget_;
  int stride_;
  Buffer<Total> matrix_, doubled_price_, distance_, via_;
  std::vector<Settled> settled_;
};

}  // namespace ugm
