// Solves an edit problem, and states the answer as a distance.
#pragma once

#include "model/edit_problem.hpp"
#include "search/options.hpp"

namespace ugm {

// Energies and bounds, the callback's too, are distances, and infinite where every way is
// forbidden. The search stops once the bound exceeds `upper_bound`.
Result edit_distance(const EditProblem& problem, Options options, double upper_bound);

}  // namespace ugm
