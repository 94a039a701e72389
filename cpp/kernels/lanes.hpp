// Vectors of the width that the including file is built for: UGM_VECTOR_BYTES.
// All of the kernels' code has internal linkage, so that no instruction set leaks into another.
#pragma once

#include <cstring>
#include <type_traits>

#include "kernels/kernels.hpp"

namespace ugm {
namespace {

#if (defined(__GNUC__) || defined(__clang__)) && !defined(UGM_ONE_LANE)
#define UGM_INLINE inline __attribute__((always_inline))
#define UGM_PREFETCH(address) __builtin_prefetch(address, 0, 2)

template <class T, int N>
struct VectorOf {
  typedef T Type __attribute__((vector_size(N * sizeof(T))));
};
template <class T, int N>
using Vector = typename VectorOf<T, N>::Type;

template <class V>
constexpr int kWidest = UGM_VECTOR_BYTES / sizeof(V);

template <class To, class From>
UGM_INLINE To convert(From v) {
  return __builtin_convertvector(v, To);
}

template <class V, int N>
UGM_INLINE V least_lane(Vector<V, N> v) {
  if constexpr (N == 2) {
    return v[0] < v[1] ? v[0] : v[1];
  } else if constexpr (N == 4) {
    const Vector<V, N> swapped = {v[2], v[3], v[0], v[1]};
    v = v < swapped ? v : swapped;
    const Vector<V, N> flipped = {v[1], v[0], v[3], v[2]};
    return (v < flipped ? v : flipped)[0];
  } else {
    Vector<V, N / 2> half[2];
    std::memcpy(half, &v, sizeof v);
    return least_lane<V, N / 2>(half[0] < half[1] ? half[0] : half[1]);
  }
}
#else  // MSVC has no vector types. UGM_ONE_LANE lets other compilers check this code.
#define UGM_INLINE inline
#define UGM_PREFETCH(address) static_cast<void>(address)

template <class T, int N>
using Vector = T;

template <class V>
constexpr int kWidest = 1;

template <class To, class From>
To convert(From v) {
  return static_cast<To>(v);
}

template <class V, int N>
V least_lane(V v) {
  return v;
}
#endif

// The widest vector that divides every padded row.
template <class V>
constexpr int kLanes = kWidest<V> < kPad ? kWidest<V> : kPad;

template <class V>
using Lanes = Vector<V, kLanes<V>>;

template <class V, int N = kLanes<V>>
UGM_INLINE Vector<V, N> load(const V* from) {
  Vector<V, N> v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

template <class V, class Vec>
UGM_INLINE void store(V* to, Vec v) {
  std::memcpy(to, &v, sizeof v);
}

template <class V, int N = kLanes<V>>
UGM_INLINE Vector<V, N> splat(V value) {
  return Vector<V, N>{} + value;
}

template <class T>
UGM_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
UGM_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}

template <class V>
UGM_INLINE V least(Lanes<V> v) {
  return least_lane<V, kLanes<V>>(v);
}

template <class V>
UGM_INLINE V least(const V* row, int stride) {
  Lanes<V> low = load(row);
  for (int s = kLanes<V>; s < stride; s += kLanes<V>) low = lesser(low, load(row + s));
  return least<V>(low);
}

// A little less than v * fraction, for v >= 0, so that the parts never add up to more than v.
template <class V>
UGM_INLINE Lanes<V> part_of(Lanes<V> v, float fraction) {
  using Real = std::conditional_t<sizeof(V) == 4, float, double>;
  const Real shaved = static_cast<Real>(fraction * (1 - 0x1p-21f));
  return convert<Lanes<V>>(convert<Vector<Real, kLanes<V>>>(v) * shaved);
}

}  // namespace
}  // namespace ugm
