// Which matchings of two graphs their automorphisms turn into each other.
#pragma once

#include <unordered_map>

#include "model/edit_problem.hpp"
#include "solve/alternatives.hpp"

namespace ugm {

// Nodes that `fixed` or `forbidden` name are never moved.
class EditSymmetry final : public Equivalence {
 public:
  EditSymmetry(const EditProblem& problem, const Options& options, Budget& budget);

  const Symmetry& symmetry() const override { return symmetry_; }
  bool is_new(const Labeling& labeling, Budget& budget) override;

 private:
  Digraph joined(const Labeling& labeling) const;

  Sides sides_;
  Symmetry symmetry_;
  std::unordered_multimap<Hash, Labeling> seen_;
};

}  // namespace ugm
