#include "two_sided/local_search.hpp"

#include <algorithm>
#include <cassert>

namespace ugm::two_sided {

LocalSearch::LocalSearch(const Terms& terms, Budget& budget)
    : terms_(terms),
      picks_(terms.picks),
      budget_(budget),
      choice_(picks_.nodes, kNone),
      holder_(picks_.labels, kNone),
      cost_(picks_.cost),
      link_(picks_.nodes),
      total_(terms.constant) {
  budget.spend(100 + picks_.size() / 2);
}

void LocalSearch::take(int pick) {
  assert(choice_[picks_.node[pick]] == kNone && holder_[picks_.label[pick]] == kNone);
  budget_.spend(10 + terms_.partners[pick].size());
  choice_[picks_.node[pick]] = pick;
  holder_[picks_.label[pick]] = picks_.node[pick];
  total_ += cost_[pick];
  for (const auto& [other, cost] : terms_.partners[pick]) cost_[other] += cost;
}

void LocalSearch::release(int node) {
  const int pick = std::exchange(choice_[node], kNone);
  budget_.spend(10 + terms_.partners[pick].size());
  holder_[picks_.label[pick]] = kNone;
  total_ -= cost_[pick];
  for (const auto& [other, cost] : terms_.partners[pick]) cost_[other] -= cost;
}

void LocalSearch::force(int pick) {
  if (choice_[picks_.node[pick]] != kNone) release(picks_.node[pick]);
  if (const int rival = holder_[picks_.label[pick]]; rival != kNone) release(rival);
  take(pick);
}

bool LocalSearch::complete() {
  for (int i = 0; i < picks_.nodes; ++i) {
    if (choice_[i] != kNone) continue;
    budget_.spend(10 + picks_.first[i + 1] - picks_.first[i]);
    int best = kNone;
    for (int a = picks_.first[i]; a < picks_.first[i + 1]; ++a)
      if (holder_[picks_.label[a]] == kNone && (best == kNone || cost_[a] < cost_[best])) best = a;
    if (best != kNone) {
      take(best);
    } else if (!make_room(i)) {
      return false;
    }
  }
  return true;
}

// Shifts the nodes on a shortest path to a free label.
bool LocalSearch::make_room(int node) {
  budget_.spend(picks_.nodes);
  std::vector<int> queue{node}, displaced_by(picks_.nodes, kNone);
  for (std::size_t k = 0; k < queue.size(); ++k)
    for (int a = picks_.first[queue[k]]; a < picks_.first[queue[k] + 1]; ++a) {
      budget_.spend(3);
      const int holder = holder_[picks_.label[a]];
      if (holder == kNone) {
        for (int pick = a; pick != kNone; pick = displaced_by[picks_.node[pick]]) force(pick);
        return true;
      }
      if (displaced_by[holder] == kNone) displaced_by[holder] = a, queue.push_back(holder);
    }
  return false;
}

// A displaced node takes the label that is given up, or none.
LocalSearch::Move LocalSearch::best_move(int node) {
  const int old = choice_[node];
  budget_.spend(20 + 3 * Work{picks_.first[node + 1] - picks_.first[node]} +
                2 * terms_.partners[old].size());
  const auto link = [&](bool on) {
    for (const auto& [other, cost] : terms_.partners[old])
      if (choice_[picks_.node[other]] == other) link_[picks_.node[other]] = on ? cost : 0;
  };
  link(true);
  Move best;
  for (int a = picks_.first[node]; a < picks_.first[node + 1]; ++a) {
    const int rival = holder_[picks_.label[a]];
    const Total own = cost_[a] - cost_[old];
    if (rival == kNone && own < best.change) best = {a, kNone, own};
    // A swap of unlinked nodes that this one does not gain by is found from the other.
    if (rival == kNone || rival == node || (own >= 0 && link_[rival] == 0)) continue;
    const Total rest = own - cost_[choice_[rival]] + link_[rival];
    for (int label : {picks_.label[old], terms_.model_labels + rival}) {
      const int answer = terms_.find(rival, label);
      if (answer == kNone) continue;
      Total change = rest + cost_[answer];
      if (label != picks_.label[old]) change -= terms_.between(answer, old);
      // Two nodes seldom gain a term that they had not before.
      const Total hope = link_[rival] == 0 ? 0 : terms_.lowest_term[answer];
      if (change + hope >= best.change) continue;
      budget_.spend(20);
      change += terms_.between(answer, a);
      if (change < best.change) best = {a, answer, change};
    }
  }
  link(false);
  return best;
}

void LocalSearch::apply(const Move& move) {
  [[maybe_unused]] const Total expected = total_ + move.change;
  force(move.pick);
  if (move.answer != kNone) take(move.answer);
  assert(total_ == expected);
}

void LocalSearch::descend() {
  for (int node = 0, idle = 0; idle < picks_.nodes; node = (node + 1) % picks_.nodes) {
    const Move move = best_move(node);
    idle = move.pick == kNone ? idle + 1 : 0;
    if (move.pick != kNone) apply(move);
  }
}

}  // namespace ugm::two_sided
