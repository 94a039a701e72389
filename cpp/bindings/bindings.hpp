// The private extension module. The Python package checks shapes and converts types first.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace ugm {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

void bind_graphs(py::module_& module);
void bind_model(py::module_& module);
void bind_multi(py::module_& module);
void bind_points(py::module_& module);
void bind_solve(py::module_& module);

}  // namespace ugm
