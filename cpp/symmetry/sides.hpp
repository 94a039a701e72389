// A model's nodes, and its labels, as digraphs whose automorphisms are its symmetries.
#pragma once

#include <optional>

#include "core/budget.hpp"
#include "model/model.hpp"
#include "symmetry/digraph.hpp"

namespace ugm {

// Two vertices, or two arcs, have the same colour only if their costs are exactly the same.
struct Sides {
  std::optional<Digraph> nodes, labels;  // nothing for a side that is plainly rigid
};

Sides sides_of(const Model& model, Budget& budget);

}  // namespace ugm
