#include <algorithm>
#include <cstdint>
#include <optional>

#include "bindings/bindings.hpp"
#include "points/fitter.hpp"
#include "points/soft_match.hpp"

namespace ugm {
namespace {

using points::Candidates, points::Matrix, points::Metric, points::Neighbour, points::Point,
    points::Tree;

Point point_at(const double* values, py::ssize_t dimensions) {
  return {values[0], values[1], dimensions > 2 ? values[2] : 0};
}

// Of a square matrix, or of a stack of them.
Matrix matrix_at(const Array<double>& matrices, py::ssize_t index = 0) {
  const py::ssize_t d = matrices.shape(1);
  const double* rows = matrices.data() + index * d * d;
  return {point_at(rows, d), point_at(rows + d, d),
          d > 2 ? point_at(rows + 2 * d, d) : Point{0, 0, 1}};
}

Array<double> as_rows(const Point* rows, py::ssize_t count, py::ssize_t dimensions) {
  Array<double> array({count, dimensions});
  for (py::ssize_t k = 0; k < count; ++k)
    std::copy_n(rows[k].begin(), dimensions, array.mutable_data() + k * dimensions);
  return array;
}

Array<double> as_vector(const std::vector<double>& values) {
  return Array<double>(static_cast<py::ssize_t>(values.size()), values.data());
}

Tree make_tree(const Array<double>& given) {
  std::vector<Point> all;
  for (py::ssize_t k = 0; k < given.shape(0); ++k)
    all.push_back(point_at(given.data(k), given.shape(1)));
  const py::gil_scoped_release unlock;
  return Tree(std::move(all));
}

// The indices and the squared distances. Where there is no point within reach: 0 and infinity.
py::tuple nearest(const Tree& tree, const Array<double>& queries, py::ssize_t count,
                  const std::optional<Array<double>>& whiteners, double limit) {
  const py::ssize_t rows = queries.shape(0), d = queries.shape(1);
  Array<std::int64_t> indices({rows, count});
  Array<double> squares({rows, count});
  std::int64_t* index = indices.mutable_data();
  double* square = squares.mutable_data();
  {
    const py::gil_scoped_release unlock;
    std::vector<Neighbour> found(count);
    for (py::ssize_t q = 0; q < rows; ++q) {
      const int length = tree.nearest(point_at(queries.data() + q * d, d),
                                      whiteners ? Metric(matrix_at(*whiteners, q)) : Metric(),
                                      static_cast<int>(count), found.data(), limit);
      std::fill(found.begin() + length, found.end(),
                Neighbour{std::numeric_limits<double>::infinity(), 0});
      for (const Neighbour& one : found) *index++ = one.index, *square++ = one.square;
    }
  }
  return py::make_tuple(indices, squares);
}

std::vector<double> entries_of(const Array<double>& array) {
  return {array.data(), array.data() + array.size()};
}

points::Fitter make_fitter(const Array<double>& mean, const Array<double>& modes,
                           const Array<double>& whiteners, const Array<double>& presence,
                           const Array<double>& generators, double radius, bool learned,
                           bool exact) {
  std::vector<Matrix> matrices;
  for (py::ssize_t k = 0; k < mean.shape(0); ++k) matrices.push_back(matrix_at(whiteners, k));
  return {static_cast<int>(modes.shape(1)),
          static_cast<int>(modes.shape(2)),
          entries_of(mean),
          entries_of(modes),
          std::move(matrices),
          entries_of(presence),
          entries_of(generators),
          radius,
          learned,
          exact};
}

// The fit's fields after the step, and then its evidence and price.
py::tuple stepped(const points::Fitter& fitter, const Tree& targets, const Array<double>& clutter,
                  const Array<double>& linear, const Array<double>& shift,
                  const Array<double>& blur, const Array<double>& heights,
                  const Array<double>& bend, double found) {
  const py::ssize_t d = fitter.dimensions;
  points::Fit fit{matrix_at(linear),           point_at(shift.data(), d), matrix_at(blur),
                  point_at(heights.data(), d), entries_of(bend),          found};
  {
    const py::gil_scoped_release unlock;
    fitter.step(fit, targets, clutter.data());
  }
  return py::make_tuple(as_rows(fit.linear.data(), d, d), as_rows(&fit.shift, 1, d),
                        as_rows(fit.blur.data(), d, d), Array<double>(d, fit.heights.data()),
                        as_vector(fit.bend), fit.found, fit.evidence, fit.price);
}

Array<double> match_probabilities(const Array<int>& near, const Array<double>& weights, int targets,
                                  int rounds) {
  Candidates candidates{{0},
                        {near.data(), near.data() + near.size()},
                        {weights.data(), weights.data() + weights.size()}};
  for (py::ssize_t row = 1; row <= near.shape(0); ++row)
    candidates.first.push_back(static_cast<int>(row * near.shape(1)));
  marginalise(candidates, targets, rounds);
  return Array<double>({near.shape(0), near.shape(1)}, candidates.weight.data());
}

}  // namespace

void bind_points(py::module_& module) {
  py::class_<Tree>(module, "PointTree").def(py::init(&make_tree)).def("nearest", nearest);
  py::class_<points::Fitter>(module, "PointFitter")
      .def(py::init(&make_fitter))
      .def("stepped", stepped);
  module.def("match_probabilities", match_probabilities);
  module.attr("TAIL_POWER") = points::kTailPower;
  module.attr("FIT_CANDIDATES") = points::kCandidates;
  module.attr("MOST_FOUND") = points::kMostFound;
  module.attr("LEAST_NOISE") = points::kLeastNoise;
  module.attr("LEAST_EXACT_NOISE") = points::kLeastExactNoise;
}

}  // namespace ugm
