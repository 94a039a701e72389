// A run on a large network gains in some places and loses in others. This keeps the gains.
#pragma once

#include "alignment/graphs.hpp"

namespace ugm::align {

// Two matchings differ by cycles and paths of nodes. Each of those in turn takes the other's labels
// if that gains. Returns the gain.
double fuse(const Graphs& graphs, Labeling& labeling, const Labeling& other, Budget& budget);

}  // namespace ugm::align
