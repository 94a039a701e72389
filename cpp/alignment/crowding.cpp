#include "alignment/crowding.hpp"

#include "core/rough.hpp"

namespace ugm::align {

using namespace tuning::align;

Crowding::Crowding(const Graphs& graphs, const Piece& piece, const Labeling& labeling,
                   Budget& budget)
    : nodes_(static_cast<int>(piece.nodes.size())) {
  const std::vector<int> place = places(piece.labels, graphs.labels);
  std::vector<char> taken(graphs.labels);
  for (int s : labeling)
    if (s != kUnmatched) taken[s] = true;
  for (int s : piece.labels) {
    budget.spend(20 + 4 * graphs.label_crowding.degree(s));
    double outside = 0;
    graphs.label_crowding.each(s, [&](int t, double cost) {
      if (place[t] >= 0)
        within_.add(place[t], static_cast<float>(cost / graphs.unit));
      else if (taken[t])
        outside += cost;
    });
    within_.end_row();
    from_outside_.push_back(static_cast<float>(outside / graphs.unit));
    is_real_.push_back(graphs.real(s));
  }
}

// A label's odds of being used halve with each temperature more of load. A common shift keeps the
// used ones at the number of nodes. Each round is damped by how strongly a load acts on itself.
void Crowding::settle(const std::vector<float>& unused, float temperature, float* load,
                      float* price, Budget& budget) const {
  constexpr float kEdge = 1e-4f, kLn2 = 0.693f;
  const int labels = within_.size();
  std::vector<float> before(labels), used(labels), wanted(labels), next(load, load + labels);
  for (int s = 0; s < labels; ++s)
    before[s] = used[s] = std::clamp(1 - unused[s], kEdge, 1 - kEdge);
  float shift = 0;
  const auto held = [&](int s) {  // a label's whole weight, at the price that it had
    const float power = std::clamp((next[s] - load[s]) / temperature + shift, -20.f, 20.f);
    return before[s] + (1 - before[s]) * rough_exp2(power);
  };
  for (int round = 0; round < kCrowdingRounds; ++round) {
    budget.spend(2 * static_cast<Work>(within_.value.size()) + 40 * Work{labels});
    float stiffest = 0, total = 0, on_real = kEdge;
    for (int s = 0; s < labels; ++s) {
      float sum = from_outside_[s], response = 0;
      within_.each(s, [&](int t, float cost) {
        sum += cost * used[t], response += cost * used[t] * (1 - used[t]);
      });
      wanted[s] = sum;
      stiffest = std::max(stiffest, response);
      if (is_real_[s]) total += sum * used[s], on_real += used[s];
    }
    // Less their mean, which leaves it to the local search to say who stays unmatched.
    const float damping = 1 / (1 + stiffest * kLn2 / temperature), mean = total / on_real;
    for (int s = 0; s < labels; ++s)
      if (is_real_[s]) next[s] += damping * (wanted[s] - mean - next[s]);
    for (int k = 0; k < 3; ++k) {
      float sum = 0, slope = 1;
      for (int s = 0; s < labels; ++s) {
        used[s] = before[s] / held(s);
        sum += used[s], slope += used[s] * (1 - used[s]) * kLn2;
      }
      if (k < 2) shift += std::clamp((sum - static_cast<float>(nodes_)) / slope, -2.f, 2.f);
    }
  }
  for (int s = 0; s < labels; ++s) {
    price[s] += temperature * rough_log2(held(s));
    load[s] = next[s];
  }
}

}  // namespace ugm::align
