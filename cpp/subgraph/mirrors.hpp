// The symmetries of both graphs. Where a search bans an assignment, it may ban its images too, as
// symmetry/symmetry.hpp explains.
#pragma once

#include "subgraph/pair.hpp"
#include "symmetry/symmetry.hpp"

namespace ugm::subgraph {

struct Mirrors {
  // Nodes that `rules` name have no images.
  Mirrors(const Pair& pair, const Subproblem& rules, Budget& budget);

  // In each graph: for each node, the next in a ring of all its twins, or itself. These images
  // cost nothing to find.
  std::vector<int> next_twin[2];
  std::optional<Symmetry> symmetry;  // unless there is none
};

// About the work of making them. kEndless if orbits could be too large.
Work mirrors_work(const Pair& pair);

}  // namespace ugm::subgraph
