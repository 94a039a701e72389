// Bounds one graph's distance to many others by their sizes, kinds and degrees alone.
#pragma once

#include "collection/graph_store.hpp"
#include "edit_search/relaxed_costs.hpp"

namespace ugm {

// For one thread.
class CountFilter {
 public:
  // From the k-th of `graphs`.
  CountFilter(const RelaxedCosts& costs, const GraphStore& graphs, std::size_t k);

  // To any graph of this one's size, in the costs' units.
  std::int64_t size_bound(const GraphView& other) const;
  // To the k-th of `others`. It tries no harder once it is above `limit`.
  std::int64_t bound(const GraphStore& others, std::size_t k, std::int64_t limit);

 private:
  // The first graph's nodes, or its edges, by class.
  class Classes {
   public:
    Classes(const UniformCosts& costs, GraphStore::Tallies own);
    // How many find a partner of their class.
    std::int64_t shared(GraphStore::Tallies others);

   private:
    const std::vector<int>& class2_;
    std::vector<int> count_, taken_;  // by class, after kNoClass
  };

  const RelaxedCosts& costs_;
  int nodes_, edges_;
  Degrees degrees_;
  Classes node_classes_, edge_classes_;
};

}  // namespace ugm
