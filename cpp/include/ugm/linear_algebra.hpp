// The semidefinite bound takes its linear algebra from a BLAS and a LAPACK that the caller names.
// Without them, solves do without that bound.
#pragma once

#include <functional>
#include <memory>

namespace ugm {

// The routines of these names, with Fortran's arguments and 32-bit integers. Several threads call
// them at once, so each call should stay on its own thread.
struct LinearAlgebra {
  using C = const char*;
  using I = const int*;
  using F = const float*;
  using D = const double*;

  void (*sgemm)(C, C, I, I, I, F, F, I, F, I, F, float*, I);
  void (*ssymm)(C, C, I, I, F, F, I, F, I, F, float*, I);
  void (*ssyrk)(C, C, I, I, F, F, I, F, float*, I);
  void (*ssyr2k)(C, C, I, I, F, F, I, F, I, F, float*, I);
  void (*dsyrk)(C, C, I, I, D, D, I, D, double*, I);
  void (*spotrf)(C, I, float*, I, int*);
  void (*spotri)(C, I, float*, I, int*);
  void (*ssyevd)(C, C, I, float*, I, float*, float*, I, int*, I, int*);
};

// A solve calls `source` when it first needs the routines, and keeps what that returns for as long
// as it uses them. Null means that there are none. Set it before any solve runs.
void provide_linear_algebra(std::function<std::shared_ptr<const LinearAlgebra>()> source);

}  // namespace ugm
