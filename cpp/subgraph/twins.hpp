// Twins are two nodes whose exchange leaves their graph as it is.
#pragma once

#include "subgraph/pair.hpp"

namespace ugm::subgraph {

struct Twins {
  // Without the nodes that `rules` name.
  Twins(const Pair& pair, const Subproblem& rules, Budget& budget);

  // In each graph: for each node, the next in a ring of all its twins, or itself.
  std::vector<int> next[2];
};

}  // namespace ugm::subgraph
