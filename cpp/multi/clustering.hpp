// Matchings that agree around every cycle: the nodes of one cluster all match each other.
#pragma once

#include "multi/collection.hpp"

namespace ugm::multi {

// Each node's cluster, which is below the number of nodes. No two nodes of a graph share one.
using Clusters = std::vector<int>;

// Reads the matchings between pairs of graphs off the clusters.
class Matcher {
 public:
  explicit Matcher(const Collection& graphs) : graphs_(&graphs), holder_(graphs.nodes(), -1) {}

  Labeling matching(const Clusters& clusters, const Pair& pair);

 private:
  const Collection* graphs_;
  std::vector<int> holder_;  // per cluster; -1 between calls
};

// Clusters with their energy, which is kept pair by pair so that a move pays only for its own.
class Clustering {
 public:
  explicit Clustering(const Collection& graphs);  // every node is alone

  const Clusters& clusters() const { return clusters_; }
  const Sum& energy() const { return energy_; }

  // Takes other clusters if that lowers the energy. Only the listed pairs' matchings may differ.
  bool offer(Clusters clusters, const std::vector<int>& changed, Matcher& matcher);

 private:
  const Collection* graphs_;
  Clusters clusters_;
  std::vector<double> energies_;
  Sum energy_;
};

}  // namespace ugm::multi
