// An attempt with the two-sided relaxation, and when to make one.
#pragma once

#include "search/heuristics.hpp"

namespace ugm {

// Whether to use it from the start.
bool starts_two_sided(const Model& model, const Options& options);

// The task's grid must be wide.
Outcome prove_two_sided(const Task& task, const Survey& survey, const ImproverFactory& specialist);

}  // namespace ugm
