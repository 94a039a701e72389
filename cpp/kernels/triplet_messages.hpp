// Moves of cost between a dense table and a triplet factor. Each moves an amount between zero and
// what the giver has above its minimum, cut short where a number would leave [-top, top].
#pragma once

#include "kernels/min_plus.hpp"

namespace ugm {
namespace {

template <class V>
void min_plus(const V* left, int row_step, int k_step, const V* right, const int* ks, int k_count,
              int rows, int stride, V* out) {
  for (int r = 0; r < rows; ++r, left += row_step, out += stride)
    min_plus_row(left, k_step, right, stride, ks, k_count, out);
}

// Calls step(s, t, at) for each vector of the side's live rows.
template <class V, class Step>
UGM_INLINE void for_live_rows(const Side<V>& side, Step step) {
  for (int s = 0; s < side.rows; ++s) {
    if (side.row_unary[s] >= kDead * side.top) continue;
    const std::size_t row = static_cast<std::size_t>(s) * side.stride;
    for (int t = 0; t < side.stride; t += kLanes<V>) step(s, t, row + t);
  }
}

template <class V>
void absorb(const Side<V>& given) {
  const Side<V> side = given;
  const Lanes<V> dead = splat<V>(kDead * side.top), zero = splat<V>(0);
  for_live_rows(side, [&](int s, int t, std::size_t at) {
    const Lanes<V> table = load(side.table + at), taken = load(side.taken + at);
    const Lanes<V> slack = table + side.row_term[s] + load(side.column_term + t);
    const Lanes<V> room = lesser(side.top - taken, table + side.top);
    const Lanes<V> amount = load(side.column_unary + t) < dead ? lesser(slack, room) : zero;
    store(side.table + at, table - amount);
    store(side.taken + at, taken + amount);
  });
}

template <class V>
V lowest(const Side<V>& side, const V* others) {
  const Lanes<V> dead = splat<V>(kDead * side.top);
  Lanes<V> low = dead;
  for_live_rows(side, [&](int, int t, std::size_t at) {
    const Lanes<V> sum = load(side.taken + at) + load(others + at);
    low = lesser(low, load(side.column_unary + t) < dead ? sum : dead);
  });
  return least<V>(low);
}

template <class V>
void release(const Side<V>& given, const V* others, V minimum, float fraction) {
  const Side<V> side = given;
  const Lanes<V> dead = splat<V>(kDead * side.top), zero = splat<V>(0);
  for_live_rows(side, [&](int, int t, std::size_t at) {
    const Lanes<V> table = load(side.table + at), taken = load(side.taken + at);
    const Lanes<V> part = part_of<V>(taken + load(others + at) - minimum, fraction);
    const Lanes<V> room = lesser(side.top - table, taken + side.top);
    const Lanes<V> amount = load(side.column_unary + t) < dead ? lesser(part, room) : zero;
    store(side.table + at, table + amount);
    store(side.taken + at, taken - amount);
  });
}

}  // namespace
}  // namespace ugm
