// Branch and bound on the semidefinite bound, as an engine.
#pragma once

#include "search/task.hpp"

namespace ugm {

// On a wide grid. The task must have a specialist, which is its only heuristic.
extern const Engine kSemidefinite;

// Whether the model is small enough, and has dense matrices or else only pair terms.
bool semidefinite_covers(const Model& model);
// About the work of its bound at the root.
Work semidefinite_root_work(const Model& model);
// Loads the linear algebra, if there is any, and keeps it ready for as long as the result lives.
std::shared_ptr<const void> prepare_semidefinite();

}  // namespace ugm
