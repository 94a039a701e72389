// Pairs that connect the graphs without a cycle. Their matchings cannot contradict each other.
#pragma once

#include "multi/cliques.hpp"

namespace ugm::multi {

struct SpanningForest {
  // Grows breadth first, and takes the graphs in the `preferred` order where it has a choice.
  SpanningForest(const MultiProblem& graphs, const std::vector<int>& preferred);

  // Joins the nodes that its pairs match. `matchings` has one for each pair.
  Cliques cliques(const MultiProblem& graphs, const std::vector<Labeling>& matchings) const;

  std::vector<int> order;  // of the graphs: each but a root follows one that it has a pair with
  std::vector<int> pairs;
};

}  // namespace ugm::multi
