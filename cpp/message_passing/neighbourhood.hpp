// Chooses a neighbourhood of a matching to search: some nodes that are linked or compete for
// labels, around a place where the matching and the relaxation disagree.
#pragma once

#include "core/random.hpp"
#include "message_passing/dual.hpp"

namespace ugm {

// Returns marks that leave alive the matching's states and the neighbourhood's promising ones.
template <class V>
Buffer<V> neighbourhood(const Dual<V>& dual, const States& states, int size, Random& random,
                        Budget& budget) {
  constexpr int kPromising = 7;  // states per node
  constexpr int kContested = 3;  // of those: their labels' owners may join
  const Costs<V>& costs = *dual.costs;
  budget.spend(costs.size() + 10 * costs.nodes() + Work{size} * 20 * costs.widest);
  Buffer<V> marks(costs.size(), costs.dead());
  std::vector<int> owner(costs.labels(), -1);
  for (int i = 0; i < costs.nodes(); ++i) {
    marks[costs.first[i] + states[i]] = 0;
    owner[costs.label_of(i, states[i])] = i;
  }
  const auto reduced = [&](int node, int state) { return dual.reduced[costs.first[node] + state]; };
  int seed = random.below(costs.nodes());
  for (int draw = 0; draw < 8; ++draw)
    if (const int i = random.below(costs.nodes());
        reduced(i, states[i]) > reduced(seed, states[seed]))
      seed = i;

  // A node may be waiting several times, which makes it likelier to be drawn.
  std::vector<int> waiting{seed}, ranked;
  std::vector<char> inside(costs.nodes());
  std::vector<typename Costs<V>::Holder> wanted;
  while (size > 0 && !waiting.empty()) {
    std::swap(waiting[random.below(static_cast<int>(waiting.size()))], waiting.back());
    const int i = waiting.back();
    waiting.pop_back();
    if (std::exchange(inside[i], true)) continue;
    --size;
    for (const auto& link : costs.links[i]) waiting.push_back(link.to);
    ranked.clear();
    for (int s = 0; s < costs.count[i]; ++s)
      if (dual.alive(i, s)) ranked.push_back(s);
    const int kept = std::min(kPromising, static_cast<int>(ranked.size()));
    std::partial_sort(ranked.begin(), ranked.begin() + kept, ranked.end(), [&](int s, int t) {
      return std::pair(reduced(i, s), s) < std::pair(reduced(i, t), t);
    });
    for (int k = 0; k < kept; ++k) {
      wanted.push_back({i, ranked[k]});
      if (const int j = owner[costs.label_of(i, ranked[k])]; j >= 0 && k < kContested)
        waiting.push_back(j);
    }
  }
  // A node that is left with one state keeps its label to itself.
  for (bool dropped = true; dropped;) {
    std::vector<char> movable(costs.nodes());
    for (const auto& [i, s] : wanted) movable[i] |= s != states[i];
    const auto end = std::remove_if(wanted.begin(), wanted.end(), [&](const auto& want) {
      const int j = owner[costs.label_of(want.node, want.state)];
      return j >= 0 && !movable[j];
    });
    dropped = end != wanted.end();
    wanted.erase(end, wanted.end());
  }
  for (const auto& [i, s] : wanted) marks[costs.first[i] + s] = 0;
  return marks;
}

}  // namespace ugm
