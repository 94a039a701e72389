// Models made from other models.
#pragma once

#include <utility>

#include "core/budget.hpp"
#include "model/model.hpp"

namespace ugm {

// Some of a model's options: candidates, and leaving a node unmatched.
struct Selection {
  Selection(const Model& model, bool all)
      : candidate(model.label.size(), all), unmatched(model.nodes, all) {}

  void insert(const Model& model, int node, int label);
  // Whether it has no option but the labeling's, which may be empty.
  bool within(const Model& model, const Labeling& labeling) const;

  std::vector<char> candidate, unmatched;
};

// The same nodes and labels with fewer options. It loses its networks.
Model restricted(const Model& model, const Selection& keep);

// The options that lie in the subproblem. Throws Infeasible if its taken assignments cannot hold.
Selection agreeing(const Model& model, const Subproblem& subproblem);

// The same costs, but any node may stay unmatched for free. Networks get their candidates listed.
Model with_free_nodes(const Model& model);

// Adds shift[label] >= 0 to each label's costs, takes it from the constant, and moves each node's
// lowest cost there too. A matching's energy stays, or falls by the shifts of the labels that it
// leaves unused. What does not fit a double is rounded down.
Model shifted(Model model, const std::vector<double>& shift);

// Swaps nodes and labels of a model with `cover_labels`, so that every node must be matched.
Model transposed(const Model& model, Budget& budget);
Labeling inverted(const Labeling& labeling, int labels);

}  // namespace ugm
