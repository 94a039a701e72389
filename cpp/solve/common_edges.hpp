// The most edges that two graphs share, whatever shape they make.
#pragma once

#include "model/edit_problem.hpp"

namespace ugm {

// An edit distance in which only the loss of an edge costs. Large graphs get an overlay first.
Result common_edges(const Graph& one, const Graph& two, const EditCosts& nodes,
                    const EditCosts& edges, const Options& options);

}  // namespace ugm
