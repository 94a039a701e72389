// Every rule that chooses among the engines.
#pragma once

#include "model/edit_problem.hpp"
#include "search/task.hpp"
#include "subgraph/instance.hpp"
#include "subgraph/space.hpp"

namespace ugm {

// Graphs that share few edges have many terms and wide gaps, which suits the two-sided bound.
inline Method method_for_edit_distances(Method given) {
  return given == Method::kAuto ? Method::kTwoSided : given;
}

// Where only a small edit distance is wanted, the search by branches goes first. It leaves the pair
// to the solver after about the work of the solver's first bound.
inline Work work_for_branch_search(Work edges1, Work edges2) {
  return 50'000 + 600 * edges1 * edges2;
}

// It goes first on small graphs too, whatever the distance, and there it seldom gives up.
bool starts_by_branches(const EditProblem& problem, const Options& options);
inline Work work_for_small_pair(Work edges1, Work edges2) {
  constexpr Work kMost = 2'000'000;  // dense graphs suit the solver better
  return std::min(kMost, 6 * work_for_branch_search(edges1, edges2));
}

// Whether all that is asked is the best assignment in a small matrix that is not mostly empty.
bool is_small_linear(const Model& model, const Options& options);

// The work of the heuristics for networks before an edit distance's terms are written out, with so
// many seconds left. 0 if they get none, and kEndless if the terms could not be used in time.
Work alignment_before_edits(const EditProblem& problem, const Options& options, double seconds);

// Without tables, the min-cost flow solves a subproblem in one iteration.
inline constexpr Method kMethodForLinearSubproblems = Method::kAmcf;

// For a model with networks: the engine that searches them as they are, or null.
const Engine* engine_for_networks(const Model& model, const Options& options,
                                  const Grid::Extent& extent);
// Else they are written out as terms, unless there are so many that only heuristics can run.
bool worth_writing_out(const Model& model);

// For a model of terms: the engine to start with. `before` has already been found best, or is "".
const Engine& engine_for_terms(const Model& model, const Options& options, std::string_view before);
// For the cases that a huge cost splits a model into.
const Engine& engine_for_cases();
bool needs_wide_grid(const Engine& engine);

// Runs the engine, and goes on with a rival if that does much better in a trial.
Outcome attempt(const Engine& engine, const Task& task);

// How to search for this common subgraph.
subgraph::Spaces spaces_for(const subgraph::Instance& instance, Budget& budget);
// The work that it pays to put into laying one whole graph on the other, before the search for
// subgraphs or before the two-sided one. 0 where those soon find as much.
Work overlay_before_subgraphs(const subgraph::Pair& pair);
Work overlay_before_two_sided(const subgraph::Pair& pair);
// The work of the search for subgraphs before the two-sided one gets a turn, to find the most
// common edges of any shape and so a bound. kEndless if it gets none.
Work before_free_shapes(const subgraph::Instance& instance);

}  // namespace ugm
