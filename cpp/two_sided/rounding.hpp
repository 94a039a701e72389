// From a point's primal values to a matching.
#pragma once

#include "core/random.hpp"
#include "two_sided/program.hpp"

namespace ugm::two_sided {

// Assignments of Terms that fit together: the fixed ones, and then always the likeliest given those
// before it, so that a blend of several matchings yields one of them. `random`, if any, perturbs
// the order. Nodes may be left without an assignment.
std::vector<int> likeliest_assignments(const Subprogram& subprogram, Random* random,
                                       Budget& budget);

}  // namespace ugm::two_sided
