// Matchings that agree around every cycle: the nodes of one clique all match each other.
#pragma once

#include "multi/problem.hpp"

namespace ugm::multi {

// Each node's clique, which is below the number of nodes. No two nodes of a graph share one.
using Cliques = std::vector<int>;

// Reads the matchings between pairs of graphs off the cliques.
class Projection {
 public:
  explicit Projection(const MultiProblem& graphs) : graphs_(&graphs), holder_(graphs.nodes(), -1) {}

  Labeling matching(const Cliques& cliques, const Pair& pair);

 private:
  const MultiProblem* graphs_;
  std::vector<int> holder_;  // per clique; -1 between calls
};

// Whether each pair that must be matched in full is.
bool is_complete(const MultiProblem& graphs, const Cliques& cliques, Projection& projection);
// Makes it so: each graph of such a pair goes into the cliques of the next larger one.
Cliques completed(const MultiProblem& graphs, Cliques cliques);

// Cliques with their energy, which is kept pair by pair so that a move pays only for its own.
class Partition {
 public:
  explicit Partition(const MultiProblem& graphs);  // every node is alone

  const Cliques& cliques() const { return cliques_; }
  const Sum& energy() const { return energy_; }

  // Takes other cliques if that lowers the energy. Only the listed pairs' matchings may differ.
  bool offer(Cliques cliques, const std::vector<int>& changed, Projection& projection);

 private:
  const MultiProblem* graphs_;
  Cliques cliques_;
  std::vector<double> energies_;
  Sum energy_;
};

}  // namespace ugm::multi
