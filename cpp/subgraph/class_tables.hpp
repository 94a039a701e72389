// What the search by classes needs of the two graphs. Nodes go by their rank.
#pragma once

#include "core/lists.hpp"
#include "subgraph/bitsets.hpp"
#include "subgraph/pair.hpp"

namespace ugm::subgraph {

struct ClassTables {
  // A node's neighbours by links of one sort.
  struct Row {
    int sort, index;
  };

  struct Side {
    Ranking ranking;
    BitMatrix strangers, neighbours;  // the first by node, and the second by a Row's index
    Lists<Row> rows;                  // of each node, by rising sort
  };

  // Each set has room for so many nodes of the first graph, or of the second.
  ClassTables(const Pair& pair, std::array<int, 2> room, Budget& budget);

  Side side[2];
  std::vector<Word> classes;  // at the root: for each, a set of either graph
  BitMatrix unlike;           // pairs of nodes that do not match, though they are of one class
  bool exact;                 // all links of one sort match
};

}  // namespace ugm::subgraph
