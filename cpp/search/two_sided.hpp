// An attempt with the two-sided relaxation, and when to make one.
#pragma once

#include "search/heuristics.hpp"

namespace ugm {

// Whether to use it from the start.
bool starts_two_sided(const Model& model, const Options& options);

// When message passing should give it a trial, by the budget's count. May be kEndless.
Work two_sided_due(const Task& task);

// Nothing, unless its bound at the root is much better than this one.
std::optional<Outcome> try_two_sided(const Task& task, const Survey& survey,
                                     const ImproverFactory& specialist, const Sum& bound);

// The task's grid must be wide.
Outcome prove_two_sided(const Task& task, const Survey& survey, const ImproverFactory& specialist);

}  // namespace ugm
