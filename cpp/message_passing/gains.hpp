// A matching, with the cost of every state given all other nodes, kept up to date move by move.
#pragma once

#include "costs/costs.hpp"

namespace ugm {

template <class V>
class Gains {
 public:
  Gains(const Costs<V>& costs, States start, Budget& budget)
      : costs_(costs),
        budget_(budget),
        states_(std::move(start)),
        value_(costs.evaluate(states_)),
        gain_(costs.unary.data(), costs.unary.data() + costs.size()),
        owner_(costs.labels(), -1),
        rows_(2 * costs.widest, 0) {
    for (int i = 0; i < costs.nodes(); ++i) {
      owner_[costs.label_of(i, states_[i])] = i;
      budget.spend(10 + costs.links[i].size() * (20 + costs.stride(i) / 2));
      for (const auto& link : costs.links[i])
        costs.kernels->exchange_rows(&gain_[costs.first[link.to]],
                                     costs.row(i, link, states_[i], rows_.data()),
                                     &rows_[costs.widest], costs.stride(link.to));
    }
    for (const Ternary<V>& ternary : costs.ternaries)
      for (int d = 0; d < 3; ++d) add_ternary(ternary, d, 1);
  }

  const States& states() const { return states_; }
  Total value() const { return value_; }
  int owner(int label) const { return owner_[label]; }

  // The change from moving this node alone.
  Total change(int node, int state) const {
    const Total* gain = &gain_[costs_.first[node]];
    return gain[state] - gain[states_[node]];
  }

  // What moving i to s and j to t changes beyond the two single moves. `table` joins i to j, if it
  // is not negative.
  Total interaction(int i, int s, int j, int t, int table) const {
    const int s0 = states_[i], t0 = states_[j];
    Total sum = 0;
    if (table >= 0) {
      const auto at = [&](int a, int b) { return Total{costs_.at(i, {j, table}, a, b)}; };
      sum = at(s, t) + at(s0, t0) - at(s, t0) - at(s0, t);
    }
    for (int index : costs_.ternaries_of[i]) {
      const Ternary<V>& ternary = costs_.ternaries[index];
      const auto [p, q, r] = ternary.node;
      if (p != j && q != j && r != j) continue;
      budget_.spend(100);
      const auto at = [&, p = p, q = q, r = r](int a, int b) {
        const auto state = [&](int node) { return node == i ? a : node == j ? b : states_[node]; };
        return Total{ternary.at(state(p), state(q), state(r))};
      };
      sum += at(s, t) + at(s0, t0) - at(s, t0) - at(s0, t);
    }
    return sum;
  }

  // The label may be taken, if its owner moves next.
  void move(int node, int state) {
    value_ += change(node, state);
    budget_.spend(10 + costs_.links[node].size() * (15 + costs_.stride(node) / 2));
    for (const auto& link : costs_.links[node])
      costs_.kernels->exchange_rows(
          &gain_[costs_.first[link.to]], costs_.row(node, link, state, rows_.data()),
          costs_.row(node, link, states_[node], &rows_[costs_.widest]), costs_.stride(link.to));
    if (int& owner = owner_[costs_.label_of(node, states_[node])]; owner == node) owner = -1;
    owner_[costs_.label_of(node, state)] = node;
    add_ternaries_of(node, -1);
    states_[node] = state;
    add_ternaries_of(node, 1);
  }

 private:
  void add_ternary(const Ternary<V>& ternary, int d, int sign) {
    budget_.spend(40);
    Total* gain = &gain_[costs_.first[ternary.node[d]]];
    const int a = states_[ternary.node[lower_other(d)]], b = states_[ternary.node[upper_other(d)]];
    for (const auto& cell : ternary.along(d, a, b))
      gain[cell.state] += sign * (Total{cell.value} - ternary.fill);
  }

  void add_ternaries_of(int node, int sign) {
    for (int index : costs_.ternaries_of[node])
      for (int d = 0; d < 3; ++d)
        if (costs_.ternaries[index].node[d] != node) add_ternary(costs_.ternaries[index], d, sign);
  }

  const Costs<V>& costs_;
  Budget& budget_;
  States states_;
  Total value_;
  std::vector<Total> gain_;
  std::vector<int> owner_;
  Buffer<V> rows_;
};

}  // namespace ugm
