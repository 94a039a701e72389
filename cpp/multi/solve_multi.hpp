// Matchings between several graphs that agree around every cycle.
#pragma once

#include "multi/cliques.hpp"

namespace ugm::multi {

struct MultiResult {
  Cliques cliques;
  double energy, lower_bound;
  Status status;
  std::vector<int> overruled;  // the pairs that have a match which their model does not list
};

// Of the options, it heeds the time limit, the seed, the threads, the kernels and `interrupted`,
// which must be set and stay true once it has been. Throws OutOfMemory<MultiResult>.
MultiResult solve_multi(const MultiProblem& graphs, const Options& options);

}  // namespace ugm::multi
