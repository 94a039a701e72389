// The symmetries of a model, for orbital branching: permutations of its nodes that keep every cost
// while the labels stay, times permutations of its labels that do so while the nodes stay.
//
// Where a tree bans an assignment, it may ban any part of the assignment's orbit, if `taken` has
// every assignment that it took on the way there. Bans need not be symmetric. Among the images of a
// matching, consider the one that the tree would reach first if it always went to "take" before
// "ban". Had it an assignment from a banned orbit, another image would have all of `taken` and the
// assignment itself, and come sooner. So one image of every matching is left, provided that all
// orbits are used in one and the same tree.
#pragma once

#include <optional>
#include <vector>

#include "core/budget.hpp"
#include "model/model.hpp"
#include "symmetry/automorphisms.hpp"
#include "symmetry/sides.hpp"

namespace ugm {

// Nodes and labels that occur in a ternary term are never moved.
class Symmetry {
 public:
  struct Orbit {
    std::vector<Assignment> assignments;  // ascending
    bool rigid;  // no symmetry is left, here or with more assignments taken
  };

  Symmetry(const Model& model, Budget& budget) : Symmetry(sides_of(model, budget), budget) {}
  Symmetry(Sides sides, Budget& budget);

  // Like `rigid`, this may be false for a very regular model that has no symmetry after all.
  bool trivial() const { return !nodes_ && !labels_; }

  // The images of an assignment, itself included, under the symmetries that fix each node and label
  // in `taken`. Those that would take long to find are left out. Threads may call this at once.
  Orbit orbit(Assignment assignment, const std::vector<Assignment>& taken, Budget& budget) const;

 private:
  std::optional<Automorphisms> nodes_, labels_;  // nothing for a side that is rigid
};

}  // namespace ugm
