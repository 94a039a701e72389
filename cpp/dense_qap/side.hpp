// The free nodes with their flows, or the free labels with their distances.
#pragma once

#include <vector>

#include "core/buffer.hpp"

namespace ugm::dense_qap {

struct Side {
  // Reads the entries between the members out of `count` whole matrices of this size.
  void gather(const std::vector<double>* whole, int count, std::size_t size, int stride);
  // Chooses the centre for the members as they are now.
  void recentre(const std::vector<double>& whole, int count, std::size_t size);

  std::vector<int> members;
  double centre = 0;        // taken off every entry, which changes all totals alike
  Buffer<float> matrix[2];  // padded rows with a zero diagonal
  double range = 0;         // from the least entry to the greatest
  float deviation = 0;      // the entries' standard deviation
  // For each member, the length of its row once the rows' and columns' means are taken off. No
  // linear costs could stand for that part.
  std::vector<float> interaction;
};

}  // namespace ugm::dense_qap
