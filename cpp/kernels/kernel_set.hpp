// Gathers the kernels of one instruction set. Define UGM_VECTOR_BYTES first.
#pragma once

#include "kernels/align_steps.hpp"
#include "kernels/node_visit.hpp"
#include "kernels/path_step.hpp"
#include "kernels/qap_settle.hpp"
#include "kernels/qap_smooth.hpp"
#include "kernels/saddle_steps.hpp"
#include "kernels/transpose.hpp"
#include "kernels/triplet_messages.hpp"

namespace ugm {
namespace {

template <class V>
void exchange_rows(std::int64_t* __restrict gain, const V* plus, const V* minus, int stride) {
  for (int block = 0; block < stride; block += kPad, gain += kPad, plus += kPad, minus += kPad)
    for (int t = 0; t < kPad; ++t) gain[t] += plus[t] - minus[t];
}

template <class V>
void fill(V* out, int rows, int columns, V value, V padding) {
  const int before = (columns - 1) / kPad * kPad;
  V last[kPad];
  for (int t = 0; t < kPad; ++t) last[t] = before + t < columns ? value : padding;
  for (int s = 0; s < rows; ++s, out += before + kPad) {
    for (int t = 0; t < before; t += kLanes<V>) store(out + t, splat(value));
    for (int t = 0; t < kPad; t += kLanes<V>) store(out + before + t, load(last + t));
  }
}

template <class V>
void extrapolate(V* now, V* last, std::size_t size, float fraction, V highest) {
  for (std::size_t k = 0; k < size; k += kLanes<V>) {
    const Lanes<V> value = load(now + k), step = part_of<V>(value - load(last + k), fraction);
    store(last + k, value);
    store(now + k, lesser(greater(value + step, splat<V>(0)), splat(highest)));
  }
}

template <class V>
constexpr Kernels<V> kKernels = {visit<V>,       prefetch<V>,      min_plus<V>, absorb<V>,
                                 lowest<V>,      release<V>,       fill<V>,     transpose<V>,
                                 extrapolate<V>, exchange_rows<V>, path_step};

constexpr KernelSet kernel_set(const char* name) {
  return {name,
          kKernels<std::int32_t>,
          kKernels<std::int64_t>,
          kSaddleKernels,
          {dense_qap::smooth, dense_qap::settle},
          align::kKernels};
}

}  // namespace
}  // namespace ugm
