#include "bindings/small.hpp"

#include "costs/exact_assignment.hpp"

namespace ugm {
namespace {

// The array, or None unless it has this shape. A name in the shape stands for any length.
template <class T>
py::object converted(py::handle value, const py::tuple& shape) {
  std::optional<Array<T>> array = small_array<T>(value, static_cast<py::ssize_t>(shape.size()));
  if (!array) return py::none();
  py::ssize_t axis = 0;
  for (const py::handle length : shape) {
    const py::ssize_t given = array->shape(axis++);
    if (!py::isinstance<py::str>(length) && length.cast<py::ssize_t>() != given) return py::none();
  }
  return std::move(*array);
}

// The matched rows and their columns, or None where `assign_exactly` gives nothing.
py::object assign(py::handle value, py::handle maximize) {
  constexpr py::ssize_t kCellsWorthUnlocking = 1000;
  const std::optional<Array<double>> costs = small_array<double>(value, 2);
  if (!costs || costs->size() == 0 || costs->size() > kMostExactCells) return py::none();
  const CostMatrix matrix{costs->data(), static_cast<int>(costs->shape(0)),
                          static_cast<int>(costs->shape(1)),
                          py::bool_(py::reinterpret_borrow<py::object>(maximize)) ? -1.0 : 1.0};
  const KernelSet& kernels = chosen_kernels();
  std::optional<py::gil_scoped_release> unlock;
  if (costs->size() >= kCellsWorthUnlocking) unlock.emplace();
  Budget unlimited(kInfinity, kEndless, [] {});
  const std::optional<Labeling> labels = assign_exactly(matrix, kernels, unlimited);
  unlock.reset();
  if (!labels) return py::none();
  const py::ssize_t count = std::min(matrix.rows, matrix.columns);
  Array<std::int64_t> rows(count), columns(count);
  std::int64_t *row = rows.mutable_data(), *column = columns.mutable_data();
  for (int i = 0; i < matrix.rows; ++i)
    if ((*labels)[i] != kUnmatched) *row++ = i, *column++ = (*labels)[i];
  return py::make_tuple(std::move(rows), std::move(columns));
}

}  // namespace

void bind_small(py::module_& module) {
  module.def("small_reals", converted<double>);
  module.def("small_indices", converted<std::int64_t>);
  module.def("assign", assign);
}

}  // namespace ugm
