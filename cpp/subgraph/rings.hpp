// What complete rings say about single edges.
#pragma once

#include "subgraph/instance.hpp"

namespace ugm::subgraph {

// The same question with finer kinds of edge, which are odd on a cycle. A cycle of kept edges is
// one in both graphs, so two such edges match only if they may lie on cycles that match all round.
Question with_ring_kinds(const Question& question);

}  // namespace ugm::subgraph
