// Searches a collection for the graphs near one more, or for those that contain it.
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
Hits nearest_graphs(const Graph& query, const SortedGraphs& graphs, const CollectionCosts& costs,
                    std::size_t count, const Options& options);

// The graphs in which all of the pattern's nodes and edges can be substituted for free. Deletions
// must have a cost, and insertions none. Without a time limit, each graph gets the default work.
Hits graphs_containing(const Graph& pattern, const SortedGraphs& graphs,
                       const CollectionCosts& costs, bool induced, const Options& options);

}  // namespace ugm
