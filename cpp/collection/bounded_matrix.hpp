// The distances between two lists of graphs, where only those up to a cutoff are wanted.
#pragma once

#include "collection/verifier.hpp"

namespace ugm {

// It refers to all that it is given. Threads may share it.
class BoundedMatrix {
 public:
  BoundedMatrix(std::vector<const Graph*> rows, std::vector<const Graph*> columns,
                const EditCosts& nodes, const EditCosts& edges);

  // As `edit_distance`, but the result has no labels.
  Result compare(std::size_t row, std::size_t column, const Options& options) const;

 private:
  std::vector<const Graph*> graphs1_, graphs2_;
  GraphStore rows_, columns_;
  CollectionCosts costs_;
};

}  // namespace ugm
