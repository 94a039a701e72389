// The smoothed ascent step for flows times distances. No bound rests on its accuracy.
#pragma once

#include "kernels/qap_slack.hpp"

namespace ugm::qap {
namespace {

using RealBits = Lanes<std::int32_t>;

template <class To, class From>
UGM_INLINE To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// A float's bits, read as an integer, are a piecewise linear logarithm (Schraudolph 1999). Weights
// are cut off where their sums and products would leave the normal range.
class Weights {
 public:
  explicit Weights(float temperature)
      : per_cost_(-kOctave / temperature), per_bit_(1 / per_cost_) {}

  // About 2^(-cost / temperature).
  UGM_INLINE Reals of(Reals cost) const {
    const Reals bits = lesser(greater(cost * per_cost_, splat(-56 * kOctave)), splat(24 * kOctave));
    return same_bits<Reals>(convert<RealBits>(bits) + kOne);
  }

  // About 2^(cost / temperature), for the cost of a sum of weights, overshot by less than twice.
  UGM_INLINE Reals inverse_of(Reals cost) const {
    return same_bits<Reals>(kOne - convert<RealBits>(cost * per_cost_));
  }

  UGM_INLINE Reals cost_of(Reals weight) const {
    return convert<Reals>(same_bits<RealBits>(weight) - kOne) * per_bit_;
  }

 private:
  static constexpr float kOctave = 0x1p23f;
  static constexpr std::int32_t kOne = 127 << 23;

  float per_cost_, per_bit_;
};

// Soft minima of the slack by node, and of what that leaves by label.
struct SoftMinima {
  template <int Products, int Width>
  static void run(const QapPass& pass, int s, int i, VisitRows rows, Weights weights,
                  float overshoot) {
    const std::size_t stride = pass.stride;
    for (int j = 0; j < pass.size; ++j) {
      if (j == i) continue;
      const Slack<Products, Width> slack(pass, i, j, s, rows.by_label);
      const std::uint8_t* live = pass.live + j * stride;
      const int count = pass.live_count[j];
      Reals sum[Width] = {};
      for (int k = 0; k < count; ++k) {
        const std::size_t t = live[k];
        for (int w = 0; w < Width; ++w) {
          const Reals weight = weights.of(slack.at(t, w));
          store(rows.terms + (k * Width + w) * kReals, weight);
          sum[w] += weight;
        }
      }
      for (int w = 0; w < Width; ++w) {
        const Reals low = weights.cost_of(sum[w]);
        store(rows.of_node + j * stride + s + w * kReals, low);
        sum[w] = weights.inverse_of(low * overshoot);
      }
      for (int k = 0; k < count; ++k) {
        float* total = rows.of_label + live[k] * stride + s;
        for (int w = 0; w < Width; ++w)
          store(total + w * kReals,
                load(total + w * kReals) + load(rows.terms + (k * Width + w) * kReals) * sum[w]);
      }
    }
  }
};

// Turns each live label's `total` into its share of the excess over their soft minimum.
UGM_INLINE void share_out(const QapPass& pass, const float* alive, Weights weights, float* total) {
  const float part = 1.f / static_cast<float>(pass.size - 1);
  Reals lows = splat(kFarCost);
  for (int s = 0; s < pass.stride; s += kReals) {
    const Reals share = load(alive + s) > 0.f ? load(total + s) * part : splat(kFarCost);
    store(total + s, share);
    lows = lesser(lows, share);
  }
  const float low = least<float>(lows);
  float sums[kPad] = {};
  for (int s = 0; s < pass.stride; s += kReals)
    store(sums + s % kPad, load(sums + s % kPad) + weights.of(load(total + s) - low));
  const float sum =
      ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
  const Reals level = weights.cost_of(splat(sum)) + low;
  for (int s = 0; s < pass.stride; s += kReals)
    store(total + s, (load(total + s) - level) * load(alive + s));
}

void smooth(const QapPass& pass, int i, const float* unary, float temperature, float overshoot,
            float* excess) {
  const int size = pass.size, stride = pass.stride;
  const Weights weights(temperature);
  const VisitRows rows(pass, i);
  const float* alive = pass.alive + i * stride;
  float* by_node = pass.by_node + i * size * stride;
  for (int k = 0; k < size * stride; k += kReals) store(rows.of_label + k, Reals{});
  for_blocks<SoftMinima>(pass, i, rows, weights, overshoot);

  float leader[kMaxQapSize], node_excess[kMaxQapSize];
  for (int s = 0; s < stride; s += kReals) {
    Reals paid{}, labels{}, gain{};
    for (int j = 0; j < size; ++j) {
      const Reals by_label = load(rows.by_label + j * stride + s);
      labels += is_multiplier(by_label) ? by_label : Reals{};
      if (j == i) continue;
      paid += load(by_node + j * stride + s);
      gain += load(rows.of_node + j * stride + s);
    }
    paid += labels + load(unary + s);
    store(leader + s, paid);
    store(node_excess + s, paid + gain);
  }
  share_out(pass, alive, weights, node_excess);
  for (int s = 0; s < stride; s += kReals) {
    const Reals rate = load(alive + s) * overshoot, kept = load(node_excess + s);
    Reals moved{}, gain{};
    for (int j = 0; j < size; ++j) {
      const int place = j * stride + s;
      const Reals low = weights.cost_of(load(rows.of_label + place)) + kept * overshoot;
      store(rows.of_label + place, low);
      gain += is_multiplier(load(rows.by_label + place)) ? low : Reals{};
      if (j == i) continue;
      const Reals step = (load(rows.of_node + place) - kept) * rate;
      store(by_node + place, load(by_node + place) + step);
      moved += step;
    }
    store(excess + s, load(leader + s) + moved + gain);
  }
  share_out(pass, alive, weights, excess);
  for (int s = 0; s < stride; s += kReals) {
    const Reals rate = load(alive + s) * overshoot, kept = load(excess + s);
    for (int place = s; place < size * stride; place += stride)
      store(rows.by_label + place,
            load(rows.by_label + place) + (load(rows.of_label + place) - kept) * rate);
  }
  transpose(rows.by_label, size, size, 0.f, pass.by_label + i * size * stride);
}

}  // namespace
}  // namespace ugm::qap
