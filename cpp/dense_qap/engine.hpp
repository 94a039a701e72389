// The exact search for small flows times distances, as an engine.
#pragma once

#include "search/task.hpp"

namespace ugm {

// For a model with `dense_qap`, on the wide grid of its `extent_of`. Its only heuristic is the
// task's specialist.
extern const Engine kDenseQap;

}  // namespace ugm
