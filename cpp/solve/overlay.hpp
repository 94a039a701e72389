// A first matching for large graphs, which lays all of one on the other so that many edges agree.
#pragma once

#include "subgraph/pair.hpp"

namespace ugm {

// It looks for an embedding, and then turns to the heuristics for networks, within this much work.
// The result has no energy or bound, and its labels may break a rule. It tells if it was stopped.
Result overlay(const subgraph::Pair& pair, const Options& options, Work work);

}  // namespace ugm
