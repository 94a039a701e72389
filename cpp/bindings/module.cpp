#include "bindings/bindings.hpp"
#include "core/message.hpp"

PYBIND11_MODULE(_core, module) {
  pybind11::register_exception<ugm::Infeasible>(module, "Infeasible", PyExc_ValueError);
  pybind11::register_exception<ugm::BadSavedSearch>(module, "BadSavedSearch", PyExc_ValueError);
  ugm::bind_model(module);
  ugm::bind_solve(module);
  ugm::bind_linear_algebra(module);
  ugm::bind_small(module);
  ugm::bind_batch(module);
  ugm::bind_graph_items(module);
  ugm::bind_graphs(module);
  ugm::bind_collection(module);
  ugm::bind_subgraphs(module);
  ugm::bind_multi(module);
  ugm::bind_points(module);
  ugm::bind_proofs(module);
}
