// The two tables of the tabu search, after a swap.
#pragma once

#include <cmath>

#include "kernels/align_pass.hpp"
#include "kernels/lanes.hpp"

namespace ugm::align {
namespace {

using Doubles = Lanes<double>;

template <int Count>
UGM_INLINE void add_to_row(double* row, int stride, const double* a, const double* b) {
  double own[Count];
  bool any = false;
  for (int p = 0; p < Count; ++p) any |= (own[p] = a[p * stride]) != 0;
  for (int s = 0; any && s < stride; s += kLanes<double>) {
    Doubles sum = load(row + s);
    for (int p = 0; p < Count; ++p) sum += load(b + p * stride + s) * own[p];
    store(row + s, sum);
  }
}

void add_products(double* table, int rows, int stride, const double* a, const double* b,
                  int count) {
  for (int i = 0; i < rows; ++i, table += stride) {
    int p = 0;
    for (; p + 2 <= count; p += 2) add_to_row<2>(table, stride, a + p * stride + i, b + p * stride);
    if (p < count) add_to_row<1>(table, stride, a + p * stride + i, b + p * stride);
  }
}

template <int Count>
UGM_INLINE Doubles update_row(double* row, int i, int stride, const double* a, const double* b) {
  double own_a[Count], own_b[Count];
  for (int p = 0; p < Count; ++p) own_a[p] = a[p * stride + i], own_b[p] = b[p * stride + i];
  Doubles high = splat(-HUGE_VAL);
  for (int j = i / kPad * kPad; j < stride; j += kLanes<double>) {
    Doubles value = load(row + j);
    for (int p = 0; p < Count; ++p)
      value -= (load(a + p * stride + j) - own_a[p]) * (load(b + p * stride + j) - own_b[p]);
    store(row + j, value);
    high = greater(high, value);
  }
  return high;
}

void update_swaps(double* table, int rows, int stride, const double* a, const double* b, int count,
                  double* highest) {
  for (int i = 0; i < rows; ++i, table += stride) {
    Doubles high{};
    int p = 0;
    for (; p + 2 <= count; p += 2)
      high = update_row<2>(table, i, stride, a + p * stride, b + p * stride);
    if (p < count) high = update_row<1>(table, i, stride, a + p * stride, b + p * stride);
    highest[i] = -least<double>(-high);
  }
}

}  // namespace
}  // namespace ugm::align
