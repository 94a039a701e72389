// Orbits of a digraph's automorphisms, found on demand by singling out vertices and refining.
#pragma once

#include <vector>

#include "symmetry/partition.hpp"

namespace ugm {

// False too if the search for an isomorphism grows long. Colours must not be negative.
bool isomorphic(const Digraph& one, const Digraph& two, Budget& budget);

class Automorphisms {
 public:
  Automorphisms(Digraph graph, Budget& budget);

  bool rigid() const { return cells_.discrete(); }

  // Cells that are kept by just those automorphisms which fix each of the vertices.
  Partition fixing(const std::vector<int>& vertices, Budget& budget) const;

  // The vertex's images, ascending, under the automorphisms that keep the cells. Each comes from
  // automorphisms that were checked arc by arc. Some are missing if the search grows long.
  std::vector<int> orbit(int vertex, const Partition& cells, Budget& budget) const;

 private:
  Digraph graph_;
  Partition cells_;
  std::vector<int> least_twin_;
};

}  // namespace ugm
