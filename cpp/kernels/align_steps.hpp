// The steps of the soft assignment. No bound rests on them. Every sum is taken in one order,
// whatever the width of the vectors.
#pragma once

#include "kernels/align_swaps.hpp"
#include "kernels/transpose.hpp"

namespace ugm::align {
namespace {

constexpr int kFloats = kWidest<float>, kPerPanel = kPanel / kFloats;
using Floats = Vector<float, kFloats>;

UGM_INLINE Floats floats(const float* from) { return load<float, kFloats>(from); }

// One number for each of kPanel columns.
struct Panel {
  Floats part[kPerPanel] = {};

  // Calls step(part, offset) for all panels of a row.
  template <class Step>
  UGM_INLINE void over(std::size_t stride, Step step) {
    for (std::size_t s = 0; s < stride; s += kPanel)
      for (int k = 0; k < kPerPanel; ++k) step(part[k], s + k * kFloats);
  }

  template <class Combine>
  UGM_INLINE float folded(Combine combine) const {
    float all[kPanel];
    std::memcpy(all, part, sizeof all);
    for (int half = kPanel / 2; half > 0; half /= 2)
      for (int k = 0; k < half; ++k) all[k] = combine(all[k], all[k + half]);
    return all[0];
  }
  UGM_INLINE float highest() const {
    return folded([](float a, float b) { return greater(a, b); });
  }
};

// A float's bits, read as an integer, are a piecewise linear logarithm (Schraudolph 1999).
void weigh(const SoftPass& pass, int i, float sharpness) {
  constexpr float kLeastPower = -40;  // products of weights stay normal numbers
  const float *score = pass.score + i * pass.stride, *price = pass.price;
  float* weight = pass.weight + i * pass.stride;
  Panel high;
  for (Floats& part : high.part) part += score[0] - price[0];
  high.over(pass.stride, [&](Floats& part, std::size_t s) {
    part = greater(part, floats(score + s) - floats(price + s));
  });
  const float top = high.highest();
  for (std::size_t s = 0, end = pass.stride; s < end; s += kFloats) {
    const Floats power = (floats(score + s) - floats(price + s) - top) * sharpness;
    const Floats bits = (greater(power, Floats{} + kLeastPower) + 127.f) * 0x1p23f;
    store(weight + s, convert<Vector<std::int32_t, kFloats>>(bits));
  }
}

float balance(const SoftPass& pass, int i, float mass, float* sums) {
  const float *weight = pass.weight + i * pass.stride, *scale = pass.scale;
  Panel total;
  total.over(pass.stride,
             [&](Floats& part, std::size_t s) { part += floats(weight + s) * floats(scale + s); });
  const float factor = mass / total.folded([](float a, float b) { return a + b; });
  for (std::size_t s = 0, end = pass.stride; s < end; s += kFloats)
    store(sums + s, floats(sums + s) + floats(weight + s) * factor);
  return factor;
}

void blend(const SoftPass& pass, int i, float factor, SoftBlend shares, const float* linear,
           const float* noise, const float* traits) {
  float *score = pass.score + i * pass.stride, *weight = pass.weight + i * pass.stride;
  const float* scale = pass.scale;
  for (std::size_t s = 0, end = pass.stride; s < end; s += kFloats) {
    const Floats own = floats(weight + s) * (floats(scale + s) * factor);
    store(weight + s, own);
    store(score + s, floats(score + s) * shares.keep + floats(linear + s) * shares.linear_share +
                         (own * shares.own_share + floats(noise + s) * shares.noise_share));
  }
  if (shares.trait_share == 0) return;
  const float* theirs = pass.traits;
  float own[kTraits];
  std::memcpy(own, traits, sizeof own);
  for (std::size_t s = 0, end = pass.stride; s < end; s += kFloats) {
    Floats distance{};
    for (int k = 0; k < kTraits; ++k) {
      const Floats difference = floats(theirs + k * end + s) - own[k];
      distance += greater(difference, -difference);
    }
    store(score + s, floats(score + s) - distance * shares.trait_share);
  }
}

// A sparse row times a matrix of kPanel columns.
UGM_INLINE Panel row_times(const SparseRows<float>& matrix, std::size_t row, const float* right) {
  Panel sum;
  for (int entry = matrix.first[row], end = matrix.first[row + 1]; entry < end; ++entry) {
    const float* from = right + std::size_t{kPanel} * matrix.column[entry];
    for (int k = 0; k < kPerPanel; ++k)
      sum.part[k] += floats(from + k * kFloats) * matrix.value[entry];
  }
  return sum;
}

UGM_INLINE void transpose_tile(const float* in, std::size_t in_stride, float* out) {
  for (int r = 0; r < kPanel; r += kPad)
    for (int c = 0; c < kPanel; c += kPad)
      transpose_block(in + r * in_stride + c, in_stride, kPad, kPad, 0.f, out + c * kPanel + r,
                      kPanel);
}

void carry(const SoftPass& pass, int j, SparseRows<float> distance, float* scratch) {
  for (std::size_t t = 0; t < pass.stride; t += kPanel)
    transpose_tile(pass.weight + j * pass.stride + t, pass.stride, scratch + t * kPanel);
  for (std::size_t s = 0; s < pass.stride; s += kPanel) {
    alignas(64) float tile[kPanel * kPanel];
    float* out = pass.carried + s * pass.rows + std::size_t{kPanel} * j;
    for (int r = 0; r < kPanel; ++r) {
      UGM_PREFETCH(out + r * kPanel);
      UGM_PREFETCH(out + r * kPanel + kPanel / 2);
      const Panel sum = row_times(distance, s + r, scratch);
      for (int k = 0; k < kPerPanel; ++k) store(tile + r * kPanel + k * kFloats, sum.part[k]);
    }
    transpose_tile(tile, kPanel, out);
  }
}

void collect(const SoftPass& pass, int s, SparseRows<float> flow, float share) {
  constexpr std::size_t kAhead = 12;  // rows, which lie too far apart for the processor to guess
  const float* carried = pass.carried + s * pass.rows;
  const std::size_t rows = pass.rows, stride = pass.stride;
  float* score = pass.score + s;
  for (std::size_t i = 0; i < rows; ++i, score += stride) {
    if (i + kAhead < rows) {
      UGM_PREFETCH(score + kAhead * stride);
      UGM_PREFETCH(score + kAhead * stride + kPanel / 2);
    }
    const Panel sum = row_times(flow, i, carried);
    for (int k = 0; k < kPerPanel; ++k)
      store(score + k * kFloats, floats(score + k * kFloats) + sum.part[k] * share);
  }
}

int heaviest(const SoftPass& pass, int i) {
  const float *weight = pass.weight + i * pass.stride, *scale = pass.scale;
  Panel high;
  high.over(pass.stride, [&](Floats& part, std::size_t s) {
    part = greater(part, floats(weight + s) * floats(scale + s));
  });
  const float top = high.highest();
  float columns[kPanel];
  std::memcpy(columns, high.part, sizeof columns);
  std::size_t best = pass.stride;
  for (std::size_t k = 0; k < kPanel; ++k)
    for (std::size_t s = k; columns[k] == top && s < best; s += kPanel)
      if (weight[s] * scale[s] == top) best = s;
  return static_cast<int>(best);
}

constexpr AlignKernels kKernels = {weigh,   balance,  blend,        carry,
                                   collect, heaviest, add_products, update_swaps};

}  // namespace
}  // namespace ugm::align
