// Embeds a pattern node by node along its edges. It looks at only the part of the target that it
// visits, so it suits small targets, huge ones and easy questions.
#pragma once

#include "subgraph/bitsets.hpp"
#include "subgraph/pair.hpp"
#include "subgraph/space.hpp"

namespace ugm::subgraph {

// The pattern's nodes, each with as many neighbours before it as can be. Those that are `taken`
// come first, and among equals those with the fewest `candidates`, which may be empty.
std::vector<int> walking_order(const Adjacency& pattern, const std::vector<Assignment>& taken,
                               const std::vector<int>& candidates);

class Walk final : public Space {
 public:
  // The pair's target may change before any `reset`.
  Walk(const Pair& pair, std::vector<int> order) : pair_(pair), order_(std::move(order)) {}

  void reset() override;
  bool allows(Assignment assignment) override;
  void take(Assignment assignment) override;
  void undo() override;
  bool ban(Assignment assignment) override;
  Step next(int best) override;

 private:
  struct Level {
    int position;  // in the order; all nodes before it are taken
    int tried;     // of that node's candidates
    int taken;     // the node that has led here
    std::size_t mark;
  };

  const Pair& pair_;
  const std::vector<int> order_;
  std::vector<Level> levels_;
  Labeling label_of_;
  std::vector<char> used_;
  BitMatrix banned_;
  Trail trail_;
};

Spaces walks(const Pair& pair, const Subproblem& rules, Budget& budget);

}  // namespace ugm::subgraph
