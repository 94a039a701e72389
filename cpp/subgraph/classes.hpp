// Common induced subgraphs after McSplit (McCreesh, Prosser and Trimble 2017). The free nodes of
// both graphs fall into classes by their links to the matched ones. Only nodes of one class can be
// matched, so each class adds at most the lesser of its two sizes.
#pragma once

#include "subgraph/instance.hpp"
#include "subgraph/space.hpp"

namespace ugm::subgraph {

Spaces classes(const Instance& instance, Budget& budget);

}  // namespace ugm::subgraph
