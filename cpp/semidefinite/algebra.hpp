// Dense matrices of floats, by columns, over the caller's BLAS and LAPACK.
#pragma once

#include <vector>

#include "core/budget.hpp"
#include "core/buffer.hpp"
#include "include/ugm/linear_algebra.hpp"

namespace ugm::semidefinite {

// What the caller has provided, or null.
std::shared_ptr<const LinearAlgebra> borrow_linear_algebra();

// Some columns of a matrix.
struct View {
  float* data;
  int rows, columns;

  std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }
  float* operator[](int column) const { return data + static_cast<std::size_t>(column) * rows; }
  View part(int first, int count) const { return {(*this)[first], rows, count}; }
};

class Matrix : public View {
 public:
  Matrix() : View{} {}
  Matrix(int height, int width) : View{nullptr, height, width}, numbers_(size()) {
    data = numbers_.data();
  }
  Matrix(int height, int width, float value) : Matrix(height, width) {
    std::fill_n(data, size(), value);
  }
  explicit Matrix(const View& other) : Matrix(other.rows, other.columns) {
    std::copy_n(other.data, size(), data);
  }
  Matrix(Matrix&&) = default;
  Matrix& operator=(Matrix&&) = default;

 private:
  Buffer<float> numbers_;
};

// Of a symmetric matrix, only the lower triangle is read or written. Each call reports its work.
class Algebra {
 public:
  Algebra(const LinearAlgebra& routines, Budget& given) : budget(given), routines_(routines) {}

  Matrix product(View a, View b) const;          // a b
  Matrix inner(View a, View b) const;            // a' b
  Matrix gram(View a) const;                     // a' a, which is symmetric
  Matrix times_transpose(View a, View b) const;  // a b'
  void add_product(float factor, View a, View b, View sum) const;
  void symmetric_times(View symmetric, View b, View result) const;
  void times_symmetric(View a, View symmetric, float kept, View sum) const;  // + kept * sum
  void outer(View a, View result) const;                                     // a a'
  void subtract_both_ways(View a, View b, View sum) const;                   // a b' + b a'
  // The same on doubles, for `columns` columns of `rows` numbers.
  void subtract_outer(const double* a, int rows, int columns, double* sum) const;

  // Of a positive definite matrix. Returns false if it is not.
  bool invert(View symmetric) const;
  // Returns the eigenvalues, falling, and leaves the eigenvectors. They are NaN after a failure.
  std::vector<float> diagonalise(View symmetric) const;
  // The matrix by which to multiply `a` for an orthonormal basis of its columns. Directions that
  // are lost in the rounding get columns of zeros.
  Matrix orthonormaliser(View a) const;

  Budget& budget;

 private:
  void multiply(const char* a_as, const char* b_as, float factor, View a, View b, float kept,
                View sum) const;

  const LinearAlgebra& routines_;
};

}  // namespace ugm::semidefinite
