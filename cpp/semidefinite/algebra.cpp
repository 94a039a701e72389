#include "semidefinite/algebra.hpp"

#include <cmath>
#include <limits>

#include "semidefinite/tuning.hpp"

namespace ugm::semidefinite {
namespace {

constexpr float kOne = 1, kZero = 0, kMinusOne = -1;
constexpr Work kCall = 500;

auto& provider() {
  static std::function<std::shared_ptr<const LinearAlgebra>()> source;
  return source;
}

// Of a product of matrices with these sides.
Work work_of(Work rows, Work columns, Work depth) {
  return kCall + rows * columns * depth / tuning::semidefinite::kProductsPerWork +
         (rows * columns + (rows + columns) * depth) / 4;
}

}  // namespace

std::shared_ptr<const LinearAlgebra> borrow_linear_algebra() {
  return provider() ? provider()() : nullptr;
}

void Algebra::multiply(const char* a_as, const char* b_as, float factor, View a, View b, float kept,
                       View sum) const {
  const int depth = *a_as == 'N' ? a.columns : a.rows;
  routines_.sgemm(a_as, b_as, &sum.rows, &sum.columns, &depth, &factor, a.data, &a.rows, b.data,
                  &b.rows, &kept, sum.data, &sum.rows);
  budget.spend(work_of(sum.rows, sum.columns, depth));
}

Matrix Algebra::product(View a, View b) const {
  Matrix result(a.rows, b.columns);
  multiply("N", "N", 1, a, b, 0, result);
  return result;
}

Matrix Algebra::inner(View a, View b) const {
  Matrix result(a.columns, b.columns);
  multiply("T", "N", 1, a, b, 0, result);
  return result;
}

Matrix Algebra::times_transpose(View a, View b) const {
  Matrix result(a.rows, b.rows);
  multiply("N", "T", 1, a, b, 0, result);
  return result;
}

void Algebra::add_product(float factor, View a, View b, View sum) const {
  multiply("N", "N", factor, a, b, 1, sum);
}

Matrix Algebra::gram(View a) const {
  Matrix result(a.columns, a.columns, 0);
  routines_.ssyrk("L", "T", &a.columns, &a.rows, &kOne, a.data, &a.rows, &kZero, result.data,
                  &result.rows);
  budget.spend(work_of(a.columns, a.columns / 2, a.rows));
  return result;
}

void Algebra::symmetric_times(View symmetric, View b, View result) const {
  routines_.ssymm("L", "L", &b.rows, &b.columns, &kOne, symmetric.data, &symmetric.rows, b.data,
                  &b.rows, &kZero, result.data, &result.rows);
  budget.spend(work_of(b.rows, b.columns, b.rows));
}

void Algebra::times_symmetric(View a, View symmetric, float kept, View sum) const {
  routines_.ssymm("R", "L", &a.rows, &a.columns, &kOne, symmetric.data, &symmetric.rows, a.data,
                  &a.rows, &kept, sum.data, &sum.rows);
  budget.spend(work_of(a.rows, a.columns, a.columns));
}

void Algebra::outer(View a, View result) const {
  routines_.ssyrk("L", "N", &a.rows, &a.columns, &kOne, a.data, &a.rows, &kZero, result.data,
                  &result.rows);
  budget.spend(work_of(a.rows, a.rows / 2, a.columns));
}

void Algebra::subtract_both_ways(View a, View b, View sum) const {
  routines_.ssyr2k("L", "N", &a.rows, &a.columns, &kMinusOne, a.data, &a.rows, b.data, &b.rows,
                   &kOne, sum.data, &sum.rows);
  budget.spend(work_of(a.rows, a.rows, a.columns));
}

void Algebra::subtract_outer(const double* a, int rows, int columns, double* sum) const {
  const double minus_one = -1, one = 1;
  routines_.dsyrk("L", "N", &rows, &columns, &minus_one, a, &rows, &one, sum, &rows);
  budget.spend(work_of(rows, rows, columns));
}

bool Algebra::invert(View symmetric) const {
  const int size = symmetric.rows;
  int failed = 0;
  routines_.spotrf("L", &size, symmetric.data, &size, &failed);
  if (!failed) routines_.spotri("L", &size, symmetric.data, &size, &failed);
  budget.spend(2 * work_of(size, size, size));
  return !failed;
}

std::vector<float> Algebra::diagonalise(View symmetric) const {
  const int size = symmetric.rows, floats = 1 + 6 * size + 2 * size * size, ints = 3 + 5 * size;
  std::vector<float> values(size), scratch(floats);
  std::vector<int> indices(ints);
  // LAPACK need not end on numbers that are not finite.
  int failed = !std::all_of(symmetric.data, symmetric.data + symmetric.size(),
                            [](float entry) { return std::abs(entry) < 1e30f; });
  if (!failed)
    routines_.ssyevd("V", "L", &size, symmetric.data, &size, values.data(), scratch.data(), &floats,
                     indices.data(), &ints, &failed);
  budget.spend(8 * work_of(size, size, size) + Work{150} * size * size);
  if (failed) std::fill(values.begin(), values.end(), std::numeric_limits<float>::quiet_NaN());
  std::reverse(values.begin(), values.end());
  for (int k = 0; k < size / 2; ++k)
    std::swap_ranges(symmetric[k], symmetric[k + 1], symmetric[size - 1 - k]);
  return values;
}

Matrix Algebra::orthonormaliser(View a) const {
  constexpr float kLost = 1e-5f;
  Matrix vectors = gram(a);
  const int size = a.columns;
  std::vector<float> unit(size);
  for (int k = 0; k < size; ++k) unit[k] = vectors[k][k] > 0 ? 1 / std::sqrt(vectors[k][k]) : 0;
  for (int k = 0; k < size; ++k)
    for (int l = k; l < size; ++l) vectors[k][l] *= unit[k] * unit[l];
  const std::vector<float> values = diagonalise(vectors);
  for (int k = 0; k < size; ++k) {
    const float factor = values[k] > kLost * values[0] ? 1 / std::sqrt(values[k]) : 0;
    for (int l = 0; l < size; ++l) vectors[k][l] *= factor * unit[l];
  }
  return vectors;
}

}  // namespace ugm::semidefinite

void ugm::provide_linear_algebra(std::function<std::shared_ptr<const LinearAlgebra>()> source) {
  semidefinite::provider() = std::move(source);
}
