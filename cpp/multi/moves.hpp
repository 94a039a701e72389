// Local search: each move cuts the graphs into two sides, and matches the sides anew.
#pragma once

#include "core/random.hpp"
#include "multi/cut.hpp"

namespace ugm::multi {

// `breadth` is that of Cut::problem. Any move may halt.
class Moves {
 public:
  using Report = std::function<void(const Clustering&)>;  // gets every improvement

  Moves(const Collection& graphs, const std::vector<Labeling>& suggested, const Options& options,
        Budget& budget, Report report);

  // The first `kept` graphs in the order stay matched as in `old`. The others join one by one.
  Clustering rebuilt(const Clustering& old, const std::vector<int>& order, std::size_t kept,
                     int breadth);
  // Moves single graphs until none gains.
  void descend(Clustering& state, int breadth);
  // Moves random groups of graphs, and returns whether one has gained.
  bool move_groups(Clustering& state, int breadth);

  std::vector<int> shuffled_graphs();

 private:
  bool move(Clustering& state, std::vector<Side> sides, int breadth);

  const Collection& graphs_;
  const std::vector<Labeling>& suggested_;
  const Options& options_;
  Budget& budget_;
  Report report_;
  Matcher matcher_;
  Random random_;
};

}  // namespace ugm::multi
