// Every rule that chooses among the engines.
#pragma once

#include "search/task.hpp"

namespace ugm {

// Graphs that share few edges have many terms and wide gaps, which suits the two-sided bound.
inline Method method_for_edit_distances(Method given) {
  return given == Method::kAuto ? Method::kTwoSided : given;
}

// Without tables, the min-cost flow solves a subproblem in one iteration.
inline constexpr Method kMethodForLinearSubproblems = Method::kAmcf;

// For a model with networks: the engine that searches them as they are, or null.
const Engine* engine_for_networks(const Model& model, const Options& options,
                                  const Grid::Extent& extent);
// Else they are written out as terms, unless there are so many that only heuristics can run.
bool worth_writing_out(const Model& model);

// For a model of terms: the engine to start with. `before` has already been found best, or is "".
const Engine& engine_for_terms(const Model& model, const Options& options, std::string_view before);
bool needs_wide_grid(const Engine& engine);

// Runs the engine, and goes on with a rival if that does much better in a trial.
Outcome attempt(const Engine& engine, const Task& task);

}  // namespace ugm
