// Settles whether two graphs are within a distance: by the search with cheap nodes where that is
// enough, and else by the solver.
#pragma once

#include "collection/graph_store.hpp"
#include "edit_search/branch_search.hpp"

namespace ugm {

// The true costs of editing some graphs into others, and the filters' version of them.
struct CollectionCosts {
  CollectionCosts(const EditCosts& node_costs, const EditCosts& edge_costs)
      : nodes(node_costs), edges(edge_costs), relaxed(node_costs, edge_costs) {}

  const EditCosts &nodes, &edges;
  RelaxedCosts relaxed;
};

// What is known of one pair's distance.
struct Verdict {
  double lower_bound = -kInfinity, distance = kInfinity;
  Status status = Status::kCutoff;  // or kOptimal, or the limit that left the pair open
  bool hard = false;                // the search with cheap nodes is of no further use
};

// Of these edits, or infinity if they include a forbidden one.
double allowed_cost(const EditProblem& problem, const Labeling& labels);

// For one thread.
class Verifier {
 public:
  explicit Verifier(const CollectionCosts& costs) : costs_(costs), search_(costs.relaxed) {}

  // Goes on from an earlier verdict, until the distance is proven or the bound is above `cutoff`.
  // The budget has the time limit, and the options steer the solver. May throw Halt.
  // It returns false once, when the pair proves hard, so that easier ones can go first.
  bool verify(const GraphView& one, const GraphView& two, double cutoff, const Options& options,
              Budget& budget, Verdict& verdict);

 private:
  const CollectionCosts& costs_;
  BranchSearch search_;
};

}  // namespace ugm
