// What the search for common edges needs of the two graphs.
#pragma once

#include "subgraph/bitsets.hpp"
#include "subgraph/pair.hpp"

namespace ugm::subgraph {

// An edge can only lie on one of its own sort, which its kind and those of its ends decide.
struct EdgeTables {
  static constexpr int kNoSort = -1;   // no edge, or one of a sort that the other graph lacks
  static constexpr int kTallies = 16;  // sorts are counted modulo this

  struct Sorts {
    int forth, back;
    int tally;  // under which the link counts from this end, or kTallies: each edge counts once
  };

  struct Side {
    std::vector<Sorts> link;
    std::vector<int> loop_tally;  // by node
  };

  EdgeTables(const Pair& pair, Budget& budget);

  Side side[2];
  int sorts = 0;
  BitMatrix allowed;  // for each node, the matching labels that could keep one of its edges
};

}  // namespace ugm::subgraph
