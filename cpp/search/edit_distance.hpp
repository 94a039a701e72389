// Solves an edit problem, and states the answer as a distance.
#pragma once

#include "include/ugm/ugm.hpp"
#include "model/edit_problem.hpp"
#include "model/model.hpp"

namespace ugm {

// Energies and bounds are distances, in the callback and the cutoff too, and infinite where every
// way is forbidden. The result has no history. Throws OutOfMemory<Result>.
Result edit_distance(const EditProblem& problem, const Options& options);

}  // namespace ugm
