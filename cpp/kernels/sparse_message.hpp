// The message through a sparse table, in time that follows its listed entries.
//
// A column's minimum comes from the cheapest row, unless that row is dearer than `fill` there. The
// second cheapest row settles nearly all such columns, and the few left are scanned one by one.
// Entries below `fill` can only lower a minimum, so they are applied last.
#pragma once

#include "kernels/lanes.hpp"

namespace ugm {
namespace {

struct States {
  const int* label;  // ascending
  int count, stride;
};

// Where `wanted` is in an ascending list, or -1.
UGM_INLINE int position(const int* list, int count, int wanted) {
  if (count == 0) return -1;
  const int* at = list;
  for (; count > 1; count -= count / 2) at += at[count / 2] <= wanted ? count / 2 : 0;
  return *at == wanted ? static_cast<int>(at - list) : -1;
}

template <class V>
UGM_INLINE int least_index(const V* row, int stride) {
  static constexpr V kRamp[kPad] = {0, 1, 2, 3, 4, 5, 6, 7};
  const Lanes<V> low = splat(least(row, stride));
  Lanes<V> index = splat<V>(stride);
  for (int s = stride - kLanes<V>; s >= 0; s -= kLanes<V>)
    index = load(row + s) == low ? load(kRamp) + s : index;
  return static_cast<int>(least<V>(index));
}

template <class V>
V scan_column(const Table<V>& transposed, int t, int same_label, V top, V* in, int stride) {
  const auto patch = [&](V sign) {
    if (same_label >= 0) in[same_label] += sign * (top - transposed.fill);
    if (!transposed.row) return;
    for (int k = transposed.row[t]; k < transposed.row[t + 1]; ++k)
      in[transposed.column[k]] += sign * (transposed.value[k] - transposed.fill);
  };
  patch(1);
  const V low = least(in, stride) + transposed.fill;
  patch(-1);
  return low;
}

// out[t] = min over s of in[s] + table[s, t], where in[s] is kDead * top for states that are gone.
template <class V>
void sparse_message(const Table<V>& table, const Table<V>& transposed, States from, States to,
                    V top, V* in, const int* live, int live_count, int* open, V* out) {
  const int best = least_index(in, from.stride);
  const V base = in[best];
  for (int t = 0; t < to.stride; t += kLanes<V>) store(out + t, splat<V>(base + table.fill));
  for (int t = to.count; t < to.stride; ++t) out[t] = base + top;

  int opened = 0;
  if (const int t = position(to.label, to.count, from.label[best]); t >= 0) {
    out[t] = base + top;
    open[opened++] = t;
  }
  if (table.row)
    for (int k = table.row[best]; k < table.row[best + 1]; ++k) {
      out[table.column[k]] = base + table.value[k];
      open[opened] = table.column[k];
      opened += table.value[k] > table.fill;
    }

  if (opened > 0 && live_count > 1) {
    in[best] = kDead * top;
    const int second = least_index(in, from.stride);
    in[best] = base;
    const V plain = in[second] + table.fill;
    for (int k = 0; k < opened; ++k) {
      const int t = open[k];
      if (out[t] <= plain) continue;
      const bool listed = table.row && position(table.column + table.row[second],
                                                table.row[second + 1] - table.row[second], t) >= 0;
      out[t] = !listed && to.label[t] != from.label[second]
                   ? plain
                   : scan_column(transposed, t, position(from.label, from.count, to.label[t]), top,
                                 in, from.stride);
    }
  }

  if (!table.dips) return;
  for (int r = 0; r < live_count; ++r)
    for (int s = live[r], k = table.row[s]; k < table.row[s + 1]; ++k)
      out[table.column[k]] = lesser<V>(out[table.column[k]], in[s] + table.value[k]);
}

}  // namespace
}  // namespace ugm
