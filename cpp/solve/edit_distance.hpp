// Solves an edit problem, and states the answer as a distance.
#pragma once

#include "include/ugm/ugm.hpp"
#include "model/edit_problem.hpp"
#include "solve/alternatives.hpp"

namespace ugm {

// Energies and bounds are distances, in the callback and the cutoff too, and infinite where every
// way is forbidden. The result has no history. Throws OutOfMemory<Result>. Large graphs are first
// aligned as networks, if it `aligns`.
Result edit_distance(const EditProblem& problem, const Options& options, bool aligns = true);

// The same for `best_matchings`. Of the matchings that the graphs' symmetries turn into each other,
// it lists one. Throws OutOfMemory<Matchings>.
Matchings best_edits(const EditProblem& problem, const Options& options, std::size_t count,
                     double within);

}  // namespace ugm
