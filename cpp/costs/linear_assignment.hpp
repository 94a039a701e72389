// Linear assignment: a min-cost flow from the nodes to the labels, by shortest augmenting paths.
#pragma once

#include <limits>
#include <optional>

#include "costs/dense_paths.hpp"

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
        via_(costs.labels()),
        lists_(costs.widest >= kLongRow ? costs.nodes() : 0) {
    const std::vector<int> left = auction();
    const Work before = budget.spent();
    std::optional<DensePaths> dense;
    for (int node : left) {
      if (!dense && dense_pays(budget.spent() - before)) dense.emplace(costs, cost, marks, budget);
      if (!(dense ? augment(node, *dense) : augment(node))) return;
    }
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
  static constexpr int kLongRow = 256;  // states; such a row gets a short list
  static constexpr int kSamples = 64;   // of its costs, from which that list's threshold comes
  static constexpr int kCopyWork = 2;   // for each cell of a matrix, with touching its fresh pages
  static constexpr int kMostCellsPerState = 3;  // so that its memory follows the costs'
  static constexpr auto kLater = [](const auto& a, const auto& b) { return a.first > b.first; };

  struct Offer {
    V cost;
    int state, label;
  };
  // Prices only rise, so no state that is left out ever gets below `rest`.
  struct ShortList {
    std::vector<Offer> offers;
    Total rest, base;  // `base` is the distance at which the node was last scanned
    int sampled;       // how many of the samples are listed
  };

  // Each node takes its best label and raises its price to that of its second best. A few rounds
  // place most nodes at one scan each. Returns the others. Of equally good labels a node takes the
  // first free one, so constant costs give the identity.
  std::vector<int> auction() {
    std::vector<int> waiting(costs_.nodes()), left;
    std::iota(waiting.begin(), waiting.end(), 0);
    std::size_t next = 0;
    for (; next < waiting.size() && next < 4 * states.size(); ++next) {
      const int node = waiting[next], first = costs_.first[node];
      budget_.spend(10 + 2 * costs_.count[node]);
      Total best = kFar, second = kFar;
      int state = -1;
      bool best_is_free = false;
      for (int s = 0; s < costs_.count[node]; ++s) {
        const int label = costs_.label[first + s];
        const Total value = cost_[first + s] + price[label];
        if (value > second || marks_[first + s] >= costs_.dead()) continue;
        second = std::max(best, value);
        const bool free = owner_[label] < 0;
        if (value < best || (value == best && free && !best_is_free))
          best = value, state = s, best_is_free = free;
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
  void relax(int node, int state, int label, Total distance) {
    if (distance >= nearest_ || distance >= distance_[label]) return;
    if (marks_[costs_.first[node] + state] >= costs_.dead()) return;
    if (distance_[label] == kFar) reached_.push_back(label);
    distance_[label] = distance;
    via_[label] = {node, state};
    if (owner_[label] >= 0) return enqueue(distance, label);
    nearest_ = distance;
    sink_ = label;
  }

  void enqueue(Total distance, int item) { queue_.emplace_back(distance, item); }

  // Takes the entries from `ordered` on into the heap, and drops outdated ones if they are many.
  void order_queue(std::size_t ordered) {
    budget_.spend(15 * static_cast<Work>(queue_.size() - ordered));
    if (queue_.size() > 3 * reached_.size() + 64) {
      const auto outdated = [&](const auto& e) {
        return e.second >= 0 && e.first != distance_[e.second];
      };
      queue_.erase(std::remove_if(queue_.begin(), queue_.end(), outdated), queue_.end());
      return std::make_heap(queue_.begin(), queue_.end(), kLater);
    }
    for (auto end = queue_.begin() + static_cast<std::ptrdiff_t>(ordered); end != queue_.end();)
      std::push_heap(queue_.begin(), ++end, kLater);
  }

  // Of a long row only the short list is scanned. The rest waits in the queue, as ~node.
  void scan(int node, Total base) {
    ++scans_;
    const int first = costs_.first[node], count = costs_.count[node];
    if (count >= kLongRow && lists_[node].sampled == 0) shortlist(node);
    if (count < kLongRow || lists_[node].rest == kFar) {
      budget_.spend(40 + 2 * count);
      const int* labels = &costs_.label[first];
      const V* cost = cost_ + first;
      const Total *prices = price.data(), *known = distance_.data();
      for (int s = 0; s < count; ++s)
        if (const Total to = base + cost[s] + prices[labels[s]]; to < known[labels[s]])
          relax(node, s, labels[s], to);
      return;
    }
    ShortList& list = lists_[node];
    list.base = base;
    budget_.spend(40 + 3 * static_cast<Work>(list.offers.size()));
    for (const Offer& offer : list.offers)
      relax(node, offer.state, offer.label, base + offer.cost + price[offer.label]);
    if (base + list.rest < nearest_) enqueue(base + list.rest, ~node);
  }

  // Lists the states of least cost + price, about twice as many as the last time. A sample of the
  // row gives the threshold.
  void shortlist(int node) {
    const int first = costs_.first[node], count = costs_.count[node];
    const int* labels = &costs_.label[first];
    const auto value = [&](int s) { return cost_[first + s] + price[labels[s]]; };
    ShortList& list = lists_[node];
    list.offers = {};
    list.rest = kFar;
    list.sampled = std::max(2, 2 * list.sampled);
    if (list.sampled > kSamples / 4) return;
    budget_.spend(500 + 2 * count);
    Total sample[kSamples];
    for (int k = 0; k < kSamples; ++k) sample[k] = value(k * (count / kSamples));
    std::nth_element(sample, sample + list.sampled, sample + kSamples);
    const Total rest = list.rest = sample[list.sampled];
    int* found = found_.at_least(count);
    int length = 0;
    for (int s = 0; s < count; ++s) {
      found[length] = s;
      length += value(s) < rest;
    }
    list.offers.resize(length);
    for (int k = 0; k < length; ++k)
      list.offers[k] = {cost_[first + found[k]], found[k], labels[found[k]]};
  }

  bool augment(int start) {
    nearest_ = kFar;
    queue_.clear();
    scan(start, 0);
    for (std::size_t ordered = 0;;) {
      order_queue(ordered);
      if (queue_.empty() || queue_.front().first >= nearest_) break;
      std::pop_heap(queue_.begin(), queue_.end(), kLater);
      const auto [distance, item] = queue_.back();
      queue_.pop_back();
      ordered = queue_.size();
      if (item < 0) {
        shortlist(~item);
        scan(~item, lists_[~item].base);
      } else if (distance == distance_[item]) {
        const int node = owner_[item];
        scan(node, distance - cost_[costs_.first[node] + states[node]] - price[item]);
      }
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
    shift_along(sink_, [&](int label) { return via_[label]; });
    return true;
  }

  // Whether the searches so far would have been quicker on a matrix, its making included.
  bool dense_pays(Work work) const {
    const Work cells = Work{costs_.nodes()} * costs_.labels();
    return cells <= kMostCellsPerState * Work{costs_.size()} &&
           work > kCopyWork * cells + scans_ * DensePaths::step_work(costs_.labels());
  }

  bool augment(int start, DensePaths& paths) {
    const int sink = paths.search(start, owner_, price);
    if (sink < 0) {
      crowded.push_back(start);
      for (const auto& settled : paths.settled()) crowded.push_back(owner_[settled.label]);
      return false;
    }
    shift_along(sink, [&](int label) {
      const int node = paths.node_before(label);
      const bool full = costs_.count[node] == costs_.labels();
      return Holder{node, full ? label : costs_.state_with(node, label)};
    });
    return true;
  }

  // Gives each label on a path to the node that `via` names, back to the one that had no label.
  template <class Via>
  void shift_along(int label, Via via) {
    for (;;) {
      const auto [node, state] = via(label);
      owner_[label] = node;
      const int before = std::exchange(states[node], state);
      if (before < 0) return;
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
  Buffer<int> found_;
  std::vector<ShortList> lists_;
  Total nearest_ = kFar;
  int sink_ = -1;
  Work scans_ = 0;
};

}  // namespace ugm
