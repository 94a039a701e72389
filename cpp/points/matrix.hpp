// Points in space, which are rows, and 3 x 3 matrices.
#pragma once

#include <array>
#include <cmath>

namespace ugm::points {

using Point = std::array<double, 3>;  // in the plane, the third coordinate is 0
using Matrix = std::array<Point, 3>;

inline constexpr Matrix kIdentity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

inline double dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Point times(const Point& point, const Matrix& matrix) {
  const auto& [x, y, z] = point;
  const auto& [a, b, c] = matrix;
  return {x * a[0] + y * b[0] + z * c[0], x * a[1] + y * b[1] + z * c[1],
          x * a[2] + y * b[2] + z * c[2]};
}

inline Matrix times(const Matrix& a, const Matrix& b) {
  return {times(a[0], b), times(a[1], b), times(a[2], b)};
}

inline Matrix transposed(const Matrix& m) {
  return {{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}};
}

inline double determinant(const Matrix& m) { return dot(m[0], cross(m[1], m[2])); }

inline Matrix inverse(const Matrix& m) {
  Matrix cofactors{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])};
  const double volume = determinant(m);
  for (Point& row : cofactors)
    for (double& entry : row) entry /= volume;
  return transposed(cofactors);
}

// The lower triangular root of a positive definite matrix.
inline Matrix cholesky(const Matrix& m) {
  Matrix root{};
  for (int a = 0; a < 3; ++a)
    for (int b = 0; b <= a; ++b) {
      const double rest = m[a][b] - dot(root[a], root[b]);
      root[a][b] = b < a ? rest / root[b][b] : std::sqrt(rest);
    }
  return root;
}

}  // namespace ugm::points
