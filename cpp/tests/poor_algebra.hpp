// Linear algebra that no bound may depend on. Products are right, but inverses and eigenvectors
// ignore all that is off the diagonal, and now and then a float is spoiled.
#pragma once

#include <cmath>

#include "core/random.hpp"
#include "include/ugm/linear_algebra.hpp"

namespace ugm::poor {

using C = LinearAlgebra::C;
using I = LinearAlgebra::I;
using F = LinearAlgebra::F;

inline Random random(0);
inline int spoiled_one_in = 0;

template <class T, class Left, class Right>
void multiply(int rows, int columns, int depth, T factor, Left a, Right b, T kept, T* sum,
              bool lower = false) {
  for (int j = 0; j < columns; ++j)
    for (int i = lower ? j : 0; i < rows; ++i) {
      T entry = 0;
      for (int k = 0; k < depth; ++k) entry += a(i, k) * b(k, j);
      sum[j * rows + i] = factor * entry + (kept != 0 ? kept * sum[j * rows + i] : 0);
    }
  if (sizeof(T) > sizeof(float) || !spoiled_one_in || random.below(spoiled_one_in)) return;
  const float spoilers[] = {NAN, INFINITY, -1e30f, 1e4f, -30, 0};
  sum[random.below(rows)] = spoilers[random.below(6)];
}

// As it is for 'N', transposed for 'T', and symmetric from the lower triangle for 'S'.
template <class T>
auto read(char as, const T* data, I rows) {
  return [=](int i, int j) {
    return as == 'T' || (as == 'S' && i < j) ? data[i * *rows + j] : data[j * *rows + i];
  };
}

template <class T>
void syrk(C, C as, I n, I k, const T* factor, const T* a, I rows, const T* kept, T* sum, I) {
  multiply(*n, *n, *k, *factor, read(*as, a, rows), read(*as == 'N' ? 'T' : 'N', a, rows), *kept,
           sum, true);
}

inline const LinearAlgebra kAlgebra{
    [](C a_as, C b_as, I m, I n, I k, F factor, F a, I a_rows, F b, I b_rows, F kept, float* sum,
       I) {
      multiply(*m, *n, *k, *factor, read(*a_as, a, a_rows), read(*b_as, b, b_rows), *kept, sum);
    },
    [](C side, C, I m, I n, F factor, F a, I a_rows, F b, I b_rows, F kept, float* sum, I) {
      const auto symmetric = read('S', a, a_rows), other = read('N', b, b_rows);
      if (*side == 'L') return multiply(*m, *n, *m, *factor, symmetric, other, *kept, sum);
      multiply(*m, *n, *n, *factor, other, symmetric, *kept, sum);
    },
    syrk<float>,
    [](C, C, I n, I k, F factor, F a, I, F b, I, F kept, float* sum, I) {
      multiply(*n, *n, *k, *factor, read('N', a, n), read('T', b, n), *kept, sum, true);
      multiply(*n, *n, *k, *factor, read('N', b, n), read('T', a, n), 1.f, sum, true);
    },
    syrk<double>,
    [](C, I, float*, I, int*) {},
    [](C, I n, float* a, I, int*) {
      for (int at = 0; at < *n * *n; ++at) a[at] = at % (*n + 1) ? 0 : 0.5f / a[at];
    },
    [](C, C, I n, float* a, I, float* values, float*, I, int*, I, int*) {
      for (int k = 0; k < *n; ++k) values[k] = 3 * a[k * (*n + 1)];
      for (int at = 0; at < *n * *n; ++at) a[at] = at % (*n + 1) == 0;
    }};

}  // namespace ugm::poor
