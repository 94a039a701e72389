// Transposes padded matrices, in blocks of kPad x kPad.
#pragma once

#include "kernels/lanes.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace ugm {
namespace {

// Reads `rows` rows of a block and writes `columns` rows.
template <class V>
UGM_INLINE void transpose_block(const V* in, std::size_t in_stride, int rows, int columns,
                                V padding, V* out, std::size_t out_stride) {
#ifdef __AVX2__
  if constexpr (sizeof(V) == 4) {
    __m256i a[kPad], b[kPad];
    for (int r = 0; r < kPad; ++r)
      a[r] = r < rows ? _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + r * in_stride))
                      : _mm256_set1_epi32(padding);
    for (int r = 0; r < kPad; r += 2) {
      b[r] = _mm256_unpacklo_epi32(a[r], a[r + 1]);
      b[r + 1] = _mm256_unpackhi_epi32(a[r], a[r + 1]);
    }
    for (int r = 0; r < kPad; r += 4)
      for (int h = 0; h < 2; ++h) {
        a[r + 2 * h] = _mm256_unpacklo_epi64(b[r + h], b[r + h + 2]);
        a[r + 2 * h + 1] = _mm256_unpackhi_epi64(b[r + h], b[r + h + 2]);
      }
    for (int c = 0; c < 4; ++c) {
      b[c] = _mm256_permute2x128_si256(a[c], a[c + 4], 0x20);
      b[c + 4] = _mm256_permute2x128_si256(a[c], a[c + 4], 0x31);
    }
    for (int c = 0; c < kPad; ++c)
      if (c < columns) store(out + c * out_stride, b[c]);
    return;
  }
#endif
  if constexpr (sizeof(V) == 4 && kLanes<V> == 4) {  // NEON and SSE2: in squares of 4 x 4
    using Four = Lanes<V>;
    const auto low = [](Four x, Four y) { return Four{x[0], y[0], x[1], y[1]}; };
    const auto high = [](Four x, Four y) { return Four{x[2], y[2], x[3], y[3]}; };
    for (int c = 0; c < columns; c += 4)
      for (int r = 0; r < kPad; r += 4) {
        Four a[4];
        for (int k = 0; k < 4; ++k)
          a[k] = r + k < rows ? load(in + (r + k) * in_stride + c) : splat(padding);
        const Four b[] = {low(a[0], a[2]), low(a[1], a[3]), high(a[0], a[2]), high(a[1], a[3])};
        const Four t[] = {low(b[0], b[1]), high(b[0], b[1]), low(b[2], b[3]), high(b[2], b[3])};
        for (int k = 0; k < 4; ++k)
          if (c + k < columns) store(out + (c + k) * out_stride + r, t[k]);
      }
  } else {
    for (int c = 0; c < columns; ++c)
      for (int r = 0; r < kPad; ++r)
        out[c * out_stride + r] = r < rows ? in[r * in_stride + c] : padding;
  }
}

template <class V>
void transpose(const V* in, int rows, int columns, V padding, V* out) {
  const std::size_t in_stride = (columns + kPad - 1) / kPad * kPad;
  const std::size_t out_stride = (rows + kPad - 1) / kPad * kPad;
  for (int r = 0; r < rows; r += kPad)
    for (int c = 0; c < columns; c += kPad)
      transpose_block(in + r * in_stride + c, in_stride, lesser(kPad, rows - r),
                      lesser(kPad, columns - c), padding, out + c * out_stride + r, out_stride);
}

}  // namespace
}  // namespace ugm
