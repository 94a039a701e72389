// The doubly non-negative bound, for a problem of at most a few thousand assignments.
#pragma once

#include "include/ugm/linear_algebra.hpp"
#include "semidefinite/lifted.hpp"

namespace ugm::semidefinite {

std::unique_ptr<Relaxation> relax(std::shared_ptr<const Lifted> lifted,
                                  std::shared_ptr<const LinearAlgebra> routines);

}  // namespace ugm::semidefinite
