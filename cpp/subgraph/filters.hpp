// What a search for embeddings knows before it starts, after McCreesh, Prosser and Trimble (2020).
// An embedding keeps the edges, and so the number of paths of length two between any two nodes.
#pragma once

#include "core/lists.hpp"
#include "subgraph/bitsets.hpp"
#include "subgraph/pair.hpp"

namespace ugm::subgraph {

// The target's nodes go by their rank.
struct Filters {
  static constexpr int kMostPaths = 4;

  // A node of the pattern that is at most two steps from another.
  struct Near {
    int node;
    int paths;         // of length two, up to kMostPaths
    const Link* link;  // or null
  };

  Filters(const Pair& pair, Budget& budget);

  const Ranking target;
  Lists<Near> near;
  // layers[0] holds each node's neighbours, and layers[k] those that k paths of length two reach.
  std::vector<BitMatrix> layers;
  BitMatrix domains;
  bool plain;  // every link of the pattern fits every link of the target
};

// About the work of making them, and the memory that they take.
double filters_work(const Pair& pair);
double filters_bytes(const Pair& pair);

// Whether the sizes and the sorted degrees leave room for an embedding.
bool has_room(const Pair& pair);

}  // namespace ugm::subgraph
