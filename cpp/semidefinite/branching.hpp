// Which variable of a remainder to branch on.
#pragma once

#include "semidefinite/remainder.hpp"

namespace ugm::semidefinite {

// What the relaxation says of each variable of the lifted problem.
struct Estimate {
  float marginal = 0, curvature = 0;
  Total reduced = 0;  // under the best bound
};

// The line, of the lifted problem, whose subproblems promise to be closed soonest. A line's weight
// is its mean curvature under the marginals. Taking a variable is thought to gain a product of
// powers of its lines' weights and of 1 / marginal, which explains most of the gains on QAPLIB.
int choose_line(const Remainder& rest, const std::vector<Estimate>& estimates);

// The line's likeliest free assignment, or kNone. Once the likely ones are banned, one bound may
// close all the others.
int choose_variable(const Remainder& rest, const std::vector<Estimate>& estimates, int line);

}  // namespace ugm::semidefinite
