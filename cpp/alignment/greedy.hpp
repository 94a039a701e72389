// A first matching for dense networks, in a small part of the time of one soft step.
#pragma once

#include "alignment/graphs.hpp"

namespace ugm::align {

// The heaviest node goes first, and each takes the label that promises most if the later ones are
// placed at random: the method of conditional expectations.
Labeling greedy(const Graphs& graphs, Budget& budget);
bool suits_greedy(const Graphs& graphs);

}  // namespace ugm::align
