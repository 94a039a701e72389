// Chooses triplets to add to a relaxation whose ascent has slowed down.
#pragma once

#include "core/random.hpp"
#include "message_passing/cycles.hpp"
#include "message_passing/warm_start.hpp"

namespace ugm {

// Adds the triplets of most gain, as many as make a sweep dearer by about `allowance`, within the
// memory budget. Triangles come first, longer cycles when those are few. With a `least_gain` of 0,
// any triangle will do. Returns how many.
template <class V>
int tighten(Dual<V>& dual, Total least_gain, Work allowance, Random& random, Budget& budget) {
  const Costs<V>& costs = *dual.costs;
  std::vector<TripletCandidate> found =
      frustrated_triangles(dual, least_gain, 20 * allowance, budget);
  Work wanted = 0;
  for (const TripletCandidate& candidate : found) wanted += triplet_work(costs, candidate.node);
  if (wanted < allowance / 4) {
    // Each node is asked about one of its two best states.
    States asked(costs.nodes());
    for (int round = 0; round < 2; ++round) {
      for (int i = 0; i < costs.nodes(); ++i) {
        asked[i] = favourite(dual, i);
        if (round == 0 || dual.live[i] == 1 || random.below(2)) continue;
        V& reduced = dual.reduced[costs.first[i] + asked[i]];
        const V kept = std::exchange(reduced, costs.dead());
        asked[i] = favourite(dual, i);
        reduced = kept;
      }
      for (const TripletCandidate& fan : CycleSearch<V>(dual, budget).run(asked, least_gain))
        found.push_back(fan);
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const TripletCandidate& a, const TripletCandidate& b) {
                     return std::tie(a.gain, a.strain) > std::tie(b.gain, b.strain);
                   });

  std::vector<NodeTriple> chosen;
  std::int64_t size = dual.graph->working_size;
  for (const TripletCandidate& candidate : found) {
    size += 3 * triplet_size(costs, candidate.node);
    if (allowance < 0 || size * static_cast<int>(sizeof(V)) > kTripletBytes) break;
    allowance -= triplet_work(costs, candidate.node);
    chosen.push_back(candidate.node);
  }
  const int count = static_cast<int>(chosen.size());
  if (count > 0) add_triplets(dual, std::move(chosen), budget);
  return count;
}

}  // namespace ugm
