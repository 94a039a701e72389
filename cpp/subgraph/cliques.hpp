// Common induced subgraphs as cliques among the assignments, of which two are joined if they agree.
// A greedy colouring bounds a clique. That pays where labels on the edges leave few that agree.
#pragma once

#include "subgraph/instance.hpp"
#include "subgraph/space.hpp"

namespace ugm::subgraph {

Spaces cliques(const Instance& instance, Budget& budget);

}  // namespace ugm::subgraph
