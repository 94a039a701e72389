// The crowding of the labels in a soft assignment. Weights that merely followed it, step by step,
// would swing between the communities of a network, so each step finds where they come to rest.
#pragma once

#include "alignment/graphs.hpp"

namespace ugm::align {

class Crowding {
 public:
  // `labeling` places the nodes outside the piece.
  Crowding(const Graphs& graphs, const Piece& piece, const Labeling& labeling, Budget& budget);

  // For each label of the piece: the share of it that is `unused` while that earns `load`. Moves
  // the loads to those that agree with the shares which they lead to, and the prices with them.
  void settle(const std::vector<float>& unused, float temperature, float* load, float* price,
              Budget& budget) const;

 private:
  int nodes_;
  Sparse<float> within_;
  std::vector<float> from_outside_;
  std::vector<char> is_real_;
};

}  // namespace ugm::align
