// Twins: two vertices that an automorphism swaps while it fixes all others.
#pragma once

#include <vector>

#include "symmetry/partition.hpp"

namespace ugm {

// For each vertex, the least of its twins, or itself. A twin's twin is a twin.
std::vector<int> least_twins(const Digraph& graph, const Partition& cells, Budget& budget);

}  // namespace ugm
