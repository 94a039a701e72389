// Searches a collection for the graphs near one more.
#pragma once

#include "collection/verifier.hpp"

namespace ugm {

// Positions in the collection.
struct Hits {
  std::vector<int> indices;  // the nearest first, and the earlier of two as near
  std::vector<double> distances;
  std::vector<int> undecided;        // which a limit left open
  Status status = Status::kOptimal;  // or that limit
};

// The `count` nearest of the graphs that `query` can be edited into for at most the options'
// cutoff. The time limit is for the whole call, and other limits are for each pair that the solver
// gets.
Hits nearest_graphs(const Graph& query, const GraphStore& graphs, const CollectionCosts& costs,
                    std::size_t count, const Options& options);

}  // namespace ugm
