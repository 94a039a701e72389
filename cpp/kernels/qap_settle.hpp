// The step that turns any multipliers for flows times distances into a true bound.
#pragma once

#include "kernels/qap_slack.hpp"

namespace ugm::qap {
namespace {

UGM_INLINE Reals magnitude(Reals v) { return greater(v, -v); }

// Minima of the slack by node, and of what that leaves by label. Half of the slack with later nodes
// is left to them.
struct Minima {
  template <int Products, int Width>
  static void run(const QapPass& pass, int s, int i, VisitRows rows) {
    const std::size_t stride = pass.stride;
    for (int j = 0; j < pass.size; ++j) {
      if (j == i) continue;
      const Slack<Products, Width> slack(pass, i, j, s, rows.by_label);
      const std::uint8_t* live = pass.live + j * stride;
      const int count = pass.live_count[j];
      const float share = j < i ? 1 : 0.5f;
      Reals low[Width];
      for (int w = 0; w < Width; ++w) low[w] = splat(kFarCost);
      for (int k = 0; k < count; ++k) {
        const std::size_t t = live[k];
        for (int w = 0; w < Width; ++w) {
          const Reals value = slack.at(t, w) * share;
          store(rows.terms + (k * Width + w) * kReals, value);
          low[w] = lesser(low[w], value);
        }
      }
      for (int w = 0; w < Width; ++w) store(rows.of_node + j * stride + s + w * kReals, low[w]);
      for (int k = 0; k < count; ++k) {
        float* least = rows.of_label + live[k] * stride + s;
        for (int w = 0; w < Width; ++w)
          store(least + w * kReals, lesser(load(least + w * kReals),
                                           load(rows.terms + (k * Width + w) * kReals) - low[w]));
      }
    }
  }
};

void settle(const QapPass& pass, int i, float* paid) {
  const int size = pass.size, stride = pass.stride;
  const VisitRows rows(pass, i);
  float* by_node = pass.by_node + i * size * stride;
  for (int k = 0; k < size * stride; k += kReals) store(rows.of_label + k, splat(kFarCost));
  for_blocks<Minima>(pass, i, rows);
  // A slack is some eight roundings away from the numbers in it, and each sum here `size` more.
  // Every multiplier is in one term of a matching, so its pick answers for its part in both.
  const float error = static_cast<float>(size + 16) * 0x1p-23f;
  for (int s = 0; s < stride; s += kReals) {
    const Reals alive = load(pass.alive + i * stride + s);
    Reals nodes{}, labels{}, sizes{};
    for (int j = 0; j < size; ++j) {
      const int place = j * stride + s;
      const Reals by_label = load(rows.by_label + place);
      const auto real = is_multiplier(by_label);
      const Reals old = real ? by_label : Reals{};
      const Reals gain = real ? load(rows.of_label + place) * alive : Reals{};
      store(rows.by_label + place, by_label + gain);
      labels += old + gain;
      sizes += magnitude(old) + magnitude(gain);
      if (j == i) continue;
      const Reals before = load(by_node + place), step = load(rows.of_node + place) * alive;
      store(by_node + place, before + step);
      nodes += before + step;
      sizes += magnitude(before) + magnitude(step);
    }
    store(paid + s, nodes + labels - sizes * error);
  }
  transpose(rows.by_label, size, size, 0.f, pass.by_label + i * size * stride);
}

}  // namespace
}  // namespace ugm::qap
