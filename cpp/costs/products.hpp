// Flows times distances on an integer grid, without their terms written out.
#pragma once

#include "costs/grid.hpp"
#include "model/model.hpp"

namespace ugm {

// The energies of a model with dense matrices. Each node and each pair of nodes is a factor.
Grid::Extent extent_of_products(const Model& model, double tolerance, Budget& budget);

class Products {
 public:
  // The model must outlive it.
  Products(const Model& model, const Grid& given);

  // A matching's total is the sum of these.
  Total single(Assignment a) const {
    return grid(costs_.flow[a.node * (size + 1)] * costs_.distance[a.label * (size + 1)], low_);
  }
  Total pair(Assignment a, Assignment b) const {
    return grid(costs_.pair_cost(size, a.node, a.label, b.node, b.label), low_);
  }

  const Grid grid;
  const std::size_t size;

  // Up to a constant and `error`, pair((i, s), (j, t)) is the sum over p < count of flow[p][i, j] *
  // distance[p][s, t]. If either matrix is symmetric, one product is enough.
  int count = 2;
  std::vector<double> flow[2], distance[2];
  Total error;

 private:
  const DenseQap& costs_;
  double low_;  // a multiple of the unit that no factor's cost is below
};

}  // namespace ugm
