// A first matching for large graphs, which lays all of one on the other so that many edges agree.
#pragma once

#include "subgraph/pair.hpp"

namespace ugm {

// It looks for an embedding, and then turns to the heuristics for networks, within this much work.
// Only the result's labels, statistics and iterations count. Nodes that match may be left over.
Result overlay(const subgraph::Pair& pair, const Options& options, Work work);

}  // namespace ugm
