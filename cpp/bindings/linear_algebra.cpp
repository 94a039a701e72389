// Lends the solver the BLAS and LAPACK that the package's `_running.linear_algebra` finds.
#include "include/ugm/linear_algebra.hpp"

#include "bindings/bindings.hpp"

namespace ugm {
namespace {

// No exception may cross the solve, which would lose its matching. Ctrl-C comes again at its next
// poll.
template <class Call>
void call_library(Call call) {
  const py::gil_scoped_acquire lock;
  try {
    call(py::module_::import("ugm_solver._running.linear_algebra"));
  } catch (py::error_already_set& error) {
    if (error.matches(PyExc_KeyboardInterrupt))
      PyErr_SetInterrupt();
    else
      error.discard_as_unraisable("loading the linear algebra for the semidefinite bound");
  }
}

std::shared_ptr<const LinearAlgebra> borrow_from_python() {
  std::shared_ptr<const LinearAlgebra> lent;
  call_library([&](const py::module_& library) {
    LinearAlgebra routines;
    const auto find = [&](auto& routine, const char* name) {
      const py::capsule capsule = library.attr("routine")(name);
      routine = reinterpret_cast<std::decay_t<decltype(routine)>>(capsule.get_pointer());
    };
    find(routines.sgemm, "sgemm");
    find(routines.ssymm, "ssymm");
    find(routines.ssyrk, "ssyrk");
    find(routines.ssyr2k, "ssyr2k");
    find(routines.dsyrk, "dsyrk");
    find(routines.spotrf, "spotrf");
    find(routines.spotri, "spotri");
    find(routines.ssyevd, "ssyevd");
    library.attr("borrow")();
    lent.reset(new LinearAlgebra(routines), [](const LinearAlgebra* own) {
      delete own;
      call_library([](const py::module_& lender) { lender.attr("give_back")(); });
    });
  });
  return lent;
}

}  // namespace

void bind_linear_algebra(py::module_&) { provide_linear_algebra(borrow_from_python); }

}  // namespace ugm
