// The scale and the rounding of the costs of a model with networks.
#pragma once

#include "costs/scale.hpp"
#include "model/networks.hpp"

namespace ugm::align {

// Sums and products of multiples of a power of two stay such multiples when they are rounded.
struct Arithmetic {
  Arithmetic(const Model& model, Budget& budget);

  double unit = 0;  // of every energy beyond the reference
  Sum reference;
  bool exact = false;  // no cost is rounded, nor any sum of one per node
};

// If the scale has a unit, every energy is exactly the reference plus a multiple of it.
struct Lattice {
  Scale scale;
  Sum reference;
};
Lattice lattice_of_networks(const Model& model, Budget& budget);

}  // namespace ugm::align
