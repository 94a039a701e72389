// A directed graph with coloured vertices and arcs.
#pragma once

#include <vector>

#include "core/lists.hpp"

namespace ugm {

struct ColouredArc {
  int head, colour;
};

// Every arc has a reverse, whose colour follows from its own. There are no loops.
struct Digraph {
  std::vector<int> colour;  // per vertex
  std::vector<std::size_t> first{0};
  std::vector<ColouredArc> arcs;  // by tail, and then by head

  int size() const { return static_cast<int>(colour.size()); }
  Lists<ColouredArc>::Range from(int tail) const {
    return {arcs.data() + first[tail], arcs.data() + first[tail + 1]};
  }
};

}  // namespace ugm
