// A batch of problems on two graphs each, in one set of arrays, as a layer of a network has them.
#pragma once

#include "model/arrays.hpp"

namespace ugm {

// Each array has one item's entries after another's.
struct PackedProblems {
  struct Shape {
    Index rows, columns;   // of its node costs
    Index nodes, labels;   // the part of those that is not padding
    Index edges1, edges2;  // with padding, which is a row of -1
  };
  // Where an item's entries begin.
  struct Place {
    void skip(const Shape& shape) {
      node_costs += shape.rows * shape.columns, edge_costs += shape.edges1 * shape.edges2;
      edges1 += 2 * shape.edges1, edges2 += 2 * shape.edges2;
    }

    Index node_costs = 0, edge_costs = 0, edges1 = 0, edges2 = 0;
  };

  Model model(const Shape& shape, const Place& place) const;
  // Sets the entries to 1 that a matching pays, in arrays like the costs, and adds the nodes that
  // it leaves unmatched to an array like the prices.
  void mark_paid(const Shape& shape, const Place& place, const Index* labels, double* nodes,
                 double* edges, double* unmatched) const;

  const double *node_costs, *edge_costs;
  const Index *edges1, *edges2;
  const double* prices;  // of leaving a node unmatched, the same in every item
  Index price_count;     // 1 for all nodes alike, or -1 if the smaller side is matched
};

}  // namespace ugm
