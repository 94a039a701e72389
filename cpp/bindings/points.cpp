#include <algorithm>
#include <cstdint>
#include <optional>

#include "bindings/bindings.hpp"
#include "points/soft_match.hpp"

namespace ugm {
namespace {

using points::Candidates, points::Matrix, points::Metric, points::Neighbour, points::Point,
    points::SoftMatch, points::Source, points::Tree;

Point point_at(const double* values, py::ssize_t dimensions) {
  return {values[0], values[1], dimensions > 2 ? values[2] : 0};
}

// `whiteners` holds one square matrix for each query.
Metric metric_at(const Array<double>& whiteners, py::ssize_t query) {
  const py::ssize_t d = whiteners.shape(1);
  const double* rows = whiteners.data() + query * d * d;
  return Metric(Matrix{point_at(rows, d), point_at(rows + d, d),
                       d > 2 ? point_at(rows + 2 * d, d) : Point{0, 0, 1}});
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
                                      whiteners ? metric_at(*whiteners, q) : Metric(),
                                      static_cast<int>(count), found.data(), limit);
      std::fill(found.begin() + length, found.end(),
                Neighbour{std::numeric_limits<double>::infinity(), 0});
      for (const Neighbour& one : found) *index++ = one.index, *square++ = one.square;
    }
  }
  return py::make_tuple(indices, squares);
}

py::tuple match_softly(const Tree& tree, const Array<double>& centres,
                       const Array<double>& whiteners, const Array<double>& odds,
                       const Array<double>& clutter, int count) {
  const py::ssize_t rows = centres.shape(0), d = centres.shape(1);
  SoftMatch match;
  {
    const py::gil_scoped_release unlock;
    std::vector<Source> sources;
    sources.reserve(rows);
    for (py::ssize_t k = 0; k < rows; ++k)
      sources.push_back(
          {point_at(centres.data() + k * d, d), metric_at(whiteners, k), odds.data()[k]});
    match = soft_match(sources, tree, clutter.data(), static_cast<int>(d), count);
  }
  return py::make_tuple(as_vector(match.weight), as_rows(match.pull.data(), rows, d),
                        as_vector(match.taken), as_rows(match.scatter.data(), d, d),
                        match.log_total);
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
  py::class_<Tree>(module, "PointTree")
      .def(py::init(&make_tree))
      .def("nearest", nearest)
      .def("soft_match", match_softly);
  module.def("match_probabilities", match_probabilities);
  module.attr("TAIL_POWER") = points::kTailPower;
}

}  // namespace ugm
