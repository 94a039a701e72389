// Descent and tabu search. A move gives one node a new label; if that has an owner, the owner takes
// the node's old label or its own best free one.
#pragma once

#include <limits>

#include "core/random.hpp"
#include "message_passing/gains.hpp"

namespace ugm {

template <class V>
class LocalSearch {
 public:
  // Moves go only to states whose `marks` are not dead.
  LocalSearch(const Costs<V>& costs, const V* marks, States start, Budget& budget)
      : costs_(costs),
        marks_(marks),
        budget_(budget),
        gains_(costs, std::move(start), budget),
        table_to_(costs.nodes(), -1),
        swap_state_(costs.nodes(), -1),
        free_state_(costs.nodes(), -1) {}

  const States& states() const { return gains_.states(); }
  Total value() const { return gains_.value(); }

  void descend() {
    for (bool moved = true; moved;) {
      moved = false;
      find_free_states();
      for (int i = 0; i < costs_.nodes(); ++i) {
        Move best{0};
        improve(best, i, [](const Move&) { return true; });
        if (best.node < 0) continue;
        apply(best);
        moved = true;
      }
    }
  }

  // Takes the best move even if it is uphill, but none that returns a node to a state left a short
  // while ago. Stops after `patience` moves without a new best, and returns the best matching.
  States tabu(int patience, Random& random) {
    States best = states();
    Total lowest = value();
    std::vector<int> until(costs_.size());
    for (int step = 1, last = 0; step - last <= patience; ++step) {
      const auto recent = [&](int node, int state) {
        return until[costs_.first[node] + state] >= step;
      };
      find_free_states();
      Move move{std::numeric_limits<Total>::max()};
      for (int i = 0; i < costs_.nodes(); ++i)
        improve(move, i, [&](const Move& m) {
          return value() + m.change < lowest || !recent(m.node, m.state);
        });
      if (move.node < 0) break;
      for (int node : {move.node, move.other})
        if (node >= 0)
          until[costs_.first[node] + states()[node]] = step + 2 + random.below(1 + costs_.nodes());
      apply(move);
      if (value() >= lowest) continue;
      lowest = value();
      best = states();
      last = step;
    }
    return best;
  }

 private:
  struct Move {
    Total change;
    int node = -1, state = -1, other = -1, other_state = -1;
  };

  bool alive(int node, int state) const {
    return marks_[costs_.first[node] + state] < costs_.dead();
  }
  bool is_free(int node, int state) const { return gains_.owner(costs_.label_of(node, state)) < 0; }

  void find_free_states() {
    budget_.spend(2 * costs_.size());
    for (int i = 0; i < costs_.nodes(); ++i) {
      int best = -1;
      for (int s = 0; s < costs_.count[i]; ++s)
        if (is_free(i, s) && alive(i, s) &&
            (best < 0 || gains_.change(i, s) < gains_.change(i, best)))
          best = s;
      free_state_[i] = best;
    }
  }

  // Replaces `best` by any better allowed move of node i.
  template <class Allowed>
  void improve(Move& best, int i, Allowed allowed) {
    const int now = states()[i];
    const auto holders = costs_.holders[costs_.label_of(i, now)];
    for (const auto& link : costs_.links[i]) table_to_[link.to] = link.table;
    for (const auto& [j, t] : holders) swap_state_[j] = t;
    const auto consider = [&](const Move& move) {
      if (move.change < best.change && allowed(move)) best = move;
    };
    Work work = 20 + 2 * (holders.size() + costs_.links[i].size() + costs_.count[i]);
    for (int s = 0; s < costs_.count[i]; ++s) {
      if (s == now || !alive(i, s)) continue;
      const Total change = gains_.change(i, s);
      const int j = gains_.owner(costs_.label_of(i, s));
      if (j < 0) {
        consider({change, i, s});
        continue;
      }
      work += (table_to_[j] >= 0 ? 45 : 18) + 4 * costs_.ternaries_of[i].size();
      // A swap is found from both ends; a free state may have been taken since it was noted.
      const int away = free_state_[j] >= 0 && is_free(j, free_state_[j]) ? free_state_[j] : -1;
      for (int t : {j > i ? swap_state_[j] : -1, away})
        if (t >= 0 && alive(j, t))
          consider({change + gains_.change(j, t) + gains_.interaction(i, s, j, t, table_to_[j]), i,
                    s, j, t});
    }
    for (const auto& link : costs_.links[i]) table_to_[link.to] = -1;
    for (const auto& holder : holders) swap_state_[holder.node] = -1;
    budget_.spend(work);
  }

  void apply(const Move& move) {
    gains_.move(move.node, move.state);
    if (move.other >= 0) gains_.move(move.other, move.other_state);
  }

  const Costs<V>& costs_;
  const V* marks_;
  Budget& budget_;
  Gains<V> gains_;
  std::vector<int> table_to_, swap_state_, free_state_;  // per node
};

}  // namespace ugm
