// The two-sided relaxation, as an engine. It needs a wide grid.
#pragma once

#include "search/task.hpp"

namespace ugm {

extern const Engine kTwoSided;

// Its heuristics, for an engine that has none.
ImproverFactory two_sided_improvers(const Task& task);

// Whether it can represent the model.
bool two_sided_covers(const Model& model);

}  // namespace ugm
