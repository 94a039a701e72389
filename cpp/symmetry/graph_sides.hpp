// Two labelled graphs as digraphs whose automorphisms are their symmetries.
#pragma once

#include "model/edit_problem.hpp"
#include "symmetry/sides.hpp"

namespace ugm {

// No node that the rules name can move. Colours count from 1, and the sides share none.
Sides sides_of(const Graph& one, const Graph& two, const Subproblem& rules);

}  // namespace ugm
