// Matchings that take hardly longer than reading the networks.
#pragma once

#include "alignment/traits.hpp"

namespace ugm::align {

// Lays the free nodes on the free labels in the order of their summed entries.
Labeling by_weight(const Graphs& graphs);

// Grows a matching from the seeds, or from a node that has few like it. The node that is surest of
// its best label goes next. It maps a graph onto a shuffled copy, unless that is very regular.
Labeling grown(const Graphs& graphs, const Traits& traits, Budget& budget);
double growth_work(const Graphs& graphs);

}  // namespace ugm::align
