// Repairs a matching that is right in part. Placed nodes are witnesses: each votes, for each of its
// neighbours, for the neighbours of its label. All nodes then choose at once, in memory that
// follows the links.
#pragma once

#include "alignment/graphs.hpp"
#include "alignment/team.hpp"

namespace ugm::align {

// The first witnesses are these free nodes, and the seeds. The graphs' rewards must be products.
// `report` gets each vote's matching, and says whether to go on. Returns the best.
Labeling repaired(const Graphs& graphs, Labeling labeling, std::vector<int> witnesses, Team team,
                  const std::function<bool(const Labeling&)>& report);

}  // namespace ugm::align
