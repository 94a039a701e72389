// Which part of a matching to place anew.
#pragma once

#include "alignment/soft_assignment.hpp"

namespace ugm::align {

// Some free nodes with their labels, and some unused labels. In sparse networks they lie around the
// links that the labeling loses.
Piece choose_piece(const Graphs& graphs, const Labeling& labeling, Random& random, Budget& budget);

}  // namespace ugm::align
