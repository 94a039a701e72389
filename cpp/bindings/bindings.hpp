// The private extension module. The Python package checks shapes and converts types first.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdlib>

#include "kernels/dispatch.hpp"
#include "model/pace.hpp"

namespace ugm {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Calls the package's check for Ctrl-C and time limits, and throws what that raises.
void heed();

// By the environment, which Python changes under its lock. Refuses an unknown name.
inline const KernelSet& chosen_kernels() {
  const char* name = std::getenv("UGM_SOLVER_KERNELS");
  return kernels_named(name ? name : "");
}

// For calls that build or copy a model: they run without the lock, and can be ended.
struct Building {
  py::gil_scoped_release unlock;
  Pace pace{heed};
};

void bind_batch(py::module_& module);
void bind_collection(py::module_& module);
void bind_graph_items(py::module_& module);
void bind_graphs(py::module_& module);
void bind_linear_algebra(py::module_& module);
void bind_model(py::module_& module);
void bind_multi(py::module_& module);
void bind_points(py::module_& module);
void bind_proofs(py::module_& module);
void bind_small(py::module_& module);
void bind_solve(py::module_& module);
void bind_subgraphs(py::module_& module);

}  // namespace ugm
