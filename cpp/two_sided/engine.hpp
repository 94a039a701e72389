// The two-sided relaxation, as an engine. It needs a wide grid.
#pragma once

#include "search/task.hpp"

namespace ugm {

extern const Engine kTwoSided;

// Whether it can represent the model.
bool two_sided_covers(const Model& model);

}  // namespace ugm
