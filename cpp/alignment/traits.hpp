// What a node's surroundings look like. Where the rewards are for laying like on like, nodes and
// labels with similar traits tend to match.
#pragma once

#include <array>

#include "alignment/graphs.hpp"

namespace ugm::align {

using Trait = std::array<float, kTraits>;

inline float unlikeness(const Trait& a, const Trait& b) {
  float sum = 0;
  for (int k = 0; k < kTraits; ++k) sum += std::abs(a[k] - b[k]);
  return sum;
}

// The logarithms of a node's weight, its neighbours' mean weight, theirs, and its triangles.
struct Traits {
  // Unless `wanted`, they are all zero.
  Traits(const Graphs& graphs, bool wanted, Budget& budget);

  std::vector<Trait> nodes, labels;
};

}  // namespace ugm::align
