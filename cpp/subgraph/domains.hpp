// Embeds a pattern by keeping, for each of its nodes, the set of labels that it may still take.
#pragma once

#include "subgraph/pair.hpp"
#include "subgraph/space.hpp"

namespace ugm::subgraph {

Spaces domains(const Pair& pair, Budget& budget);

}  // namespace ugm::subgraph
