// Two graphs as networks, so that the heuristics which align those can find good edits. They need
// no table of pairs of edges.
#pragma once

#include "model/edit_problem.hpp"

namespace ugm {

// A matching's energy differs from its edits' cost by a constant. That holds only roughly where
// edges are of many kinds, or where the nodes are too many for a table of their costs. The model
// allows all that the options' `fixed` and `forbidden` ask for.
Model networks_for_edits(const EditProblem& problem, const Options& options, Budget& budget);

}  // namespace ugm
