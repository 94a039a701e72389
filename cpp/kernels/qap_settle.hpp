// The step that turns any multipliers for flows times distances into a true bound.
#pragma once

#include "kernels/qap_slack.hpp"

namespace ugm::dense_qap {
namespace {

UGM_INLINE Reals magnitude(Reals v) { return greater(v, -v); }

// Minima of the slack by node, and by label once those are taken off. Of the slack with later
// nodes, all but `first_share` is left to them.
struct Minima {
  template <int Products, int Width>
  static void run(const QapPass pass, int s, int i, const VisitRows rows, float first_share) {
    const std::size_t stride = pass.stride;
    for (int j = 0; j < pass.size; ++j) {
      if (j == i) continue;
      const Slack<Products, Width> slack(pass, i, j, s, rows.by_label, 0);
      const std::uint8_t* live = pass.live + j * stride;
      const int count = pass.live_count[j];
      const float share = j < i ? 1 : first_share;
      Reals low[Width];
      for (int w = 0; w < Width; ++w) low[w] = splat(kFarCost);
      for (int k = 0; k < count; ++k)
        slack.with(live[k], [&](int w, Reals value) {
          store(rows.terms + (k * Width + w) * kReals, value * share);
          low[w] = lesser(low[w], value * share);
        });
      for (int w = 0; w < Width; ++w) store(rows.of_node + j * stride + s + w * kReals, low[w]);
      for (int k = 0; k < count; ++k) {
        float* least = rows.of_label + live[k] * stride + s;
        for (int w = 0; w < Width; ++w, least += kReals)
          store(least, lesser(load(least), load(rows.terms + (k * Width + w) * kReals) - low[w]));
      }
    }
  }
};

void settle(const QapPass& pass, int i, float first_share, float* paid) {
  const int size = pass.size, stride = pass.stride;
  const VisitRows rows(pass, i, kFarCost);
  float* by_node = pass.by_node + i * size * stride;
  for_blocks<Minima>(pass, i, rows, first_share);
  // A slack is about a dozen roundings away from the numbers in it, and a sum here `size`. Each
  // multiplier is in one term of a matching, so its assignment answers for its part in both, twice
  // over.
  const float error = static_cast<float>(size + 16) * 0x1p-23f;
  for (int s = 0; s < stride; s += kReals) {
    const Reals alive = load(pass.alive + i * stride + s);
    Reals sum{}, magnitudes{};
    for (int place = s; place < size * stride; place += stride) {
      const Reals of_node = load(by_node + place), node_gain = load(rows.of_node + place) * alive;
      const Reals marked = load(rows.by_label + place);
      const Reals of_label = is_multiplier(marked) ? marked : Reals{};
      const Reals label_gain =
          is_multiplier(marked) ? load(rows.of_label + place) * alive : Reals{};
      store(by_node + place, of_node + node_gain);
      store(rows.by_label + place, marked + label_gain);
      sum += (of_node + node_gain) + (of_label + label_gain);
      magnitudes += (magnitude(of_node) + magnitude(node_gain)) +
                    (magnitude(of_label) + magnitude(label_gain));
    }
    store(paid + s, sum - magnitudes * error);
  }
  rows.write_back(pass, i);
}

}  // namespace
}  // namespace ugm::dense_qap
