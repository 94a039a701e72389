// A vector times a dense matrix in the (min, +) semiring: the core of table and triplet messages.
#pragma once

#include "kernels/lanes.hpp"

namespace ugm {
namespace {

// `Columns` columns at once, all held in registers.
template <class V, int Columns>
UGM_INLINE void min_plus_block(const V* in, std::size_t step, const V* matrix, std::size_t stride,
                               const int* rows, int count, V* out) {
  constexpr int kWide = kWidest<V>, kWhole = Columns / kWide, kDone = kWhole * kWide;
  constexpr bool kTail = kDone < Columns;
  Vector<V, kWide> low[kWhole + 1];
  Lanes<V> tail{};
  const V* row = matrix + rows[0] * stride;
  V base = in[rows[0] * step];
  for (int k = 0; k < kWhole; ++k) low[k] = load<V, kWide>(row + k * kWide) + base;
  if constexpr (kTail) tail = load(row + kDone) + base;
  for (int r = 1; r < count; ++r) {
    row = matrix + rows[r] * stride;
    base = in[rows[r] * step];
    for (int k = 0; k < kWhole; ++k)
      low[k] = lesser(low[k], load<V, kWide>(row + k * kWide) + base);
    if constexpr (kTail) tail = lesser(tail, load(row + kDone) + base);
  }
  for (int k = 0; k < kWhole; ++k) store(out + k * kWide, low[k]);
  if constexpr (kTail) store(out + kDone, tail);
}

// out[c] = min over the listed rows r of in[r * step] + matrix[r, c]. The list must not be empty.
template <class V>
UGM_INLINE void min_plus_row(const V* in, int step, const V* matrix, int stride, const int* rows,
                             int count, V* out) {
  constexpr int kBlock = kWidest<V> >= 8 ? 48 : 16;
  int left = stride;
  for (; left > kBlock; left -= kBlock, matrix += kBlock, out += kBlock)
    min_plus_block<V, kBlock>(in, step, matrix, stride, rows, count, out);
  if (left == 8) return min_plus_block<V, 8>(in, step, matrix, stride, rows, count, out);
  if (left == 16) return min_plus_block<V, 16>(in, step, matrix, stride, rows, count, out);
  if constexpr (kBlock > 16) {
    if (left == 24) return min_plus_block<V, 24>(in, step, matrix, stride, rows, count, out);
    if (left == 32) return min_plus_block<V, 32>(in, step, matrix, stride, rows, count, out);
    if (left == 40) return min_plus_block<V, 40>(in, step, matrix, stride, rows, count, out);
    min_plus_block<V, 48>(in, step, matrix, stride, rows, count, out);
  }
}

}  // namespace
}  // namespace ugm
