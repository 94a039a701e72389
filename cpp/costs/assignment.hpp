// Linear assignment: a min-cost flow from the nodes to the labels, by shortest augmenting paths.
#pragma once

#include <functional>
#include <limits>

#include "costs/costs.hpp"

namespace ugm {

// Minimises the sum of cost[state], over the states whose `marks` are not dead.
template <class V>
class LinearAssignment {
 public:
  LinearAssignment(const Costs<V>& costs, const V* cost, const V* marks, Budget& budget)
      : states(costs.nodes(), -1),
        price(costs.labels()),
        costs_(costs),
        cost_(cost),
        marks_(marks),
        budget_(budget),
        owner_(costs.labels(), -1),
        distance_(costs.labels(), kFar),
        via_(costs.labels()) {
    for (int node : auction())
      if (!augment(node)) return;
    for (int i = 0; i < costs.nodes(); ++i) total += cost[costs.first[i] + states[i]];
  }

  bool feasible() const { return crowded.empty(); }

  States states;
  Total total = 0;
  // Optimal duals: each node's state has the least cost + price, and unused labels cost nothing.
  std::vector<Total> price;
  std::vector<int> crowded;  // if there is no matching: nodes that have too few labels among them

 private:
  using Holder = typename Costs<V>::Holder;
  static constexpr Total kFar = std::numeric_limits<Total>::max();

  // Each node takes its best label and raises its price to that of its second best. A few rounds
  // place most nodes at one scan each. Returns the others.
  std::vector<int> auction() {
    std::vector<int> waiting(costs_.nodes()), left;
    std::iota(waiting.begin(), waiting.end(), 0);
    std::size_t next = 0;
    for (; next < waiting.size() && next < 4 * states.size(); ++next) {
      const int node = waiting[next], first = costs_.first[node];
      budget_.spend(10 + 2 * costs_.count[node]);
      Total best = kFar, second = kFar;
      int state = -1;
      for (int s = 0; s < costs_.count[node]; ++s) {
        const int label = costs_.label[first + s];
        const Total value = cost_[first + s] + price[label];
        if (value > second || marks_[first + s] >= costs_.dead()) continue;
        second = std::max(best, value);
        if (value < best || (value == best && owner_[label] < 0)) best = value, state = s;
      }
      const Total raise = second == kFar ? 0 : std::min<Total>(second - best, costs_.top);
      const int label = state < 0 ? -1 : costs_.label[first + state];
      if (state < 0 || (raise == 0 && owner_[label] >= 0)) {
        left.push_back(node);
        continue;
      }
      if (owner_[label] >= 0) {
        states[owner_[label]] = -1;
        waiting.push_back(owner_[label]);
      }
      price[label] += raise;
      owner_[label] = node;
      states[node] = state;
    }
    left.insert(left.end(), waiting.begin() + static_cast<std::ptrdiff_t>(next), waiting.end());
    return left;
  }

  // Labels no nearer than the nearest unused one found so far are never queued.
  void scan(int node, Total base) {
    const int first = costs_.first[node], count = costs_.count[node];
    budget_.spend(40 + 2 * count);
    const int* labels = &costs_.label[first];
    const V* cost = cost_ + first;
    const Total* prices = price.data();
    Total limit = nearest_ == kFar ? kFar : nearest_ - base;
    for (int s = 0; s < count; ++s) {
      const int label = labels[s];
      const Total step = cost[s] + prices[label];
      if (step >= limit || base + step >= distance_[label]) continue;
      if (marks_[first + s] >= costs_.dead()) continue;
      if (distance_[label] == kFar) reached_.push_back(label);
      distance_[label] = base + step;
      via_[label] = {node, s};
      if (owner_[label] < 0) {
        nearest_ = base + step;
        limit = step;
        sink_ = label;
      } else {
        queue_.emplace_back(base + step, label);
        std::push_heap(queue_.begin(), queue_.end(), std::greater<>());
      }
    }
  }

  bool augment(int start) {
    nearest_ = kFar;
    queue_.clear();
    scan(start, 0);
    while (!queue_.empty() && queue_.front().first < nearest_) {
      std::pop_heap(queue_.begin(), queue_.end(), std::greater<>());
      const auto [distance, label] = queue_.back();
      queue_.pop_back();
      if (distance != distance_[label]) continue;
      const int node = owner_[label];
      scan(node, distance - cost_[costs_.first[node] + states[node]] - price[label]);
    }
    if (nearest_ == kFar) {
      crowded.push_back(start);
      for (int label : reached_) crowded.push_back(owner_[label]);
      return false;
    }
    for (int label : reached_) {
      price[label] += std::max<Total>(0, nearest_ - distance_[label]);
      distance_[label] = kFar;
    }
    reached_.clear();
    for (int label = sink_;;) {
      const auto [node, state] = via_[label];
      owner_[label] = node;
      const int before = std::exchange(states[node], state);
      if (node == start) return true;
      label = costs_.label_of(node, before);
    }
  }

  const Costs<V>& costs_;
  const V *cost_, *marks_;
  Budget& budget_;
  std::vector<int> owner_, reached_;
  std::vector<Total> distance_;
  std::vector<Holder> via_;
  std::vector<std::pair<Total, int>> queue_;
  Total nearest_ = kFar;
  int sink_ = -1;
};

}  // namespace ugm
