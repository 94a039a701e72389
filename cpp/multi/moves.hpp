// Local search: each move cuts the graphs into two sides, and matches the sides anew.
#pragma once

#include "core/random.hpp"
#include "multi/cut.hpp"

namespace ugm::multi {

// `breadth` is that of Cut::problem. Any move may halt.
class Moves {
 public:
  using Report = std::function<void(const Partition&)>;  // gets every improvement

  Moves(const MultiProblem& graphs, const std::vector<Labeling>& suggested, const Options& options,
        Budget& budget, Report report);

  // The first `kept` graphs in the order stay matched as in `old`. The others join one by one.
  Partition rebuilt(const Partition& old, const std::vector<int>& order, std::size_t kept,
                    int breadth);
  // Moves single graphs until none gains.
  void descend(Partition& state, int breadth);
  // Moves random groups of graphs, and returns whether one has gained.
  bool move_groups(Partition& state, int breadth);

  std::vector<int> shuffled_graphs();

 private:
  bool move(Partition& state, std::vector<Side> sides, int breadth);

  const MultiProblem& graphs_;
  const std::vector<Labeling>& suggested_;
  const Options& options_;
  Budget& budget_;
  Report report_;
  Projection projection_;
  Random random_;
};

}  // namespace ugm::multi
