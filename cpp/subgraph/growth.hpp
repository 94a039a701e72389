// Common edges that are connected or keep rings whole. The subgraph grows along shared edges. What
// is left of each graph falls into pieces, and a piece can only lie on those that the matched nodes
// lead to in the other graph.
#pragma once

#include "subgraph/instance.hpp"
#include "subgraph/space.hpp"

namespace ugm::subgraph {

Spaces growth(const Instance& instance, Budget& budget);

}  // namespace ugm::subgraph
