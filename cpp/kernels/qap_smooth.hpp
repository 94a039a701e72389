// The smoothed ascent step for flows times distances. No bound rests on its accuracy.
#pragma once

#include "kernels/qap_slack.hpp"

namespace ugm::dense_qap {
namespace {

template <class To, class From>
UGM_INLINE To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Weights of about 2^(-cost / temperature). A float's bits, read as an integer, are a piecewise
// linear logarithm (Schraudolph 1999). Costs are cut off where sums and products of their weights
// would leave the normal range.
class Weights {
 public:
  explicit Weights(float temperature)
      : bias(127 * temperature),
        lowest_(-24 * temperature - bias),
        highest_(56 * temperature - bias),
        per_cost_(-0x1p23f / temperature),
        per_bit_(1 / per_cost_) {}

  UGM_INLINE Reals of(Reals cost) const { return of_biased(cost - bias); }
  UGM_INLINE Reals of_biased(Reals cost_less_bias) const {
    const Reals cut = lesser(greater(cost_less_bias, splat(lowest_)), splat(highest_));
    return same_bits<Reals>(convert<Bits>(cut * per_cost_));
  }
  // For less than twice the cost of a sum of weights, which needs no cut.
  UGM_INLINE Reals inverse_of(Reals cost) const {
    return same_bits<Reals>(kOne - convert<Bits>(cost * per_cost_));
  }
  UGM_INLINE Reals cost_of(Reals weight) const {
    return convert<Reals>(same_bits<Bits>(weight) - kOne) * per_bit_;
  }

  const float bias;  // of a float's exponent, as a cost

 private:
  using Bits = Lanes<std::int32_t>;
  static constexpr std::int32_t kOne = 127 << 23;

  float lowest_, highest_, per_cost_, per_bit_;
};

// Soft minima of the slack by node, and summed weights by label once those minima are taken off.
struct SoftMinima {
  template <int Products, int Width>
  static void run(const QapPass pass, int s, int i, const VisitRows rows, const Weights weights,
                  float overshoot) {
    const std::size_t stride = pass.stride;
    for (int j = 0; j < pass.size; ++j) {
      if (j == i) continue;
      const Slack<Products, Width> slack(pass, i, j, s, rows.by_label, weights.bias);
      const std::uint8_t* live = pass.live + j * stride;
      const int count = pass.live_count[j];
      Reals sum[Width] = {}, factor[Width];
      for (int k = 0; k < count; ++k)
        slack.with(live[k], [&](int w, Reals value) {
          const Reals weight = weights.of_biased(value);
          store(rows.terms + (k * Width + w) * kReals, weight);
          sum[w] += weight;
        });
      for (int w = 0; w < Width; ++w) {
        const Reals low = weights.cost_of(sum[w]);
        store(rows.of_node + j * stride + s + w * kReals, low);
        factor[w] = weights.inverse_of(low * overshoot);
      }
      for (int k = 0; k < count; ++k) {
        float* total = rows.of_label + live[k] * stride + s;
        for (int w = 0; w < Width; ++w, total += kReals)
          store(total, load(total) + load(rows.terms + (k * Width + w) * kReals) * factor[w]);
      }
    }
  }
};

// Turns the live labels' totals into a part of their excess over the soft minimum, and others' to
// 0.
UGM_INLINE void share_out(int stride, const float* alive, const Weights& weights, float part,
                          float most, float* total) {
  Reals lows = splat(kFarCost);
  for (int s = 0; s < stride; s += kReals) {
    const Reals share = load(alive + s) > 0.f ? load(total + s) * part : splat(kFarCost);
    store(total + s, share);
    lows = lesser(lows, share);
  }
  const float low = least<float>(lows);
  float sums[kPad] = {};  // in one order for every width of vector
  for (int s = 0; s < stride; s += kReals)
    store(sums + s % kPad, load(sums + s % kPad) + weights.of(load(total + s) - low));
  for (int half = kPad / 2; half > 0; half /= 2)
    for (int k = 0; k < half; ++k) sums[k] += sums[k + half];
  const Reals level = weights.cost_of(splat(sums[0])) + low;
  for (int s = 0; s < stride; s += kReals)
    store(total + s, lesser(load(total + s) - level, splat(most)) * load(alive + s));
}

void smooth(const QapPass& pass, int i, const float* unary, QapStep step, float* excess) {
  const int size = pass.size, stride = pass.stride;
  const Weights weights(step.temperature);
  const float part = step.sharpness / static_cast<float>(size - 1);
  const VisitRows rows(pass, i, 0);
  const float* alive = pass.alive + i * stride;
  float* by_node = pass.by_node + i * size * stride;
  for_blocks<SoftMinima>(pass, i, rows, weights, step.overshoot);

  float linear[kMaxQapSize];  // unary + paid
  for (int s = 0; s < stride; s += kReals) {
    Reals nodes{}, labels{}, lows{};
    for (int place = s; place < size * stride; place += stride) {
      const Reals by_label = load(rows.by_label + place);
      labels += is_multiplier(by_label) ? by_label : Reals{};
      nodes += load(by_node + place);
      lows += load(rows.of_node + place);
    }
    store(linear + s, load(unary + s) + nodes + labels);
    store(excess + s, load(linear + s) + lows);
  }
  share_out(stride, alive, weights, part, step.most_excess, excess);

  for (int s = 0; s < stride; s += kReals) {
    const Reals rate = load(alive + s) * step.overshoot, handed = load(excess + s);
    store(rows.of_node + i * stride + s, handed);  // so that its own row stays zero
    Reals moves{}, lows{};
    for (int place = s; place < size * stride; place += stride) {
      const Reals move = (load(rows.of_node + place) - handed) * rate;
      store(by_node + place, load(by_node + place) + move);
      moves += move;
      const Reals low = weights.cost_of(load(rows.of_label + place)) + handed * step.overshoot;
      store(rows.of_label + place, low);
      lows += is_multiplier(load(rows.by_label + place)) ? low : Reals{};
    }
    store(excess + s, load(linear + s) + moves + lows);
  }
  share_out(stride, alive, weights, part, step.most_excess, excess);

  for (int s = 0; s < stride; s += kReals) {
    const Reals rate = load(alive + s) * step.overshoot, handed = load(excess + s);
    for (int place = s; place < size * stride; place += stride)
      store(rows.by_label + place,
            load(rows.by_label + place) + (load(rows.of_label + place) - handed) * rate);
  }
  rows.write_back(pass, i);
}

}  // namespace
}  // namespace ugm::dense_qap
