// Matches the nodes without neighbours of an edit problem before the search, where an exchange
// argument shows that this loses nothing. They then need one candidate each, and not every label.
#pragma once

#include "model/edit_problem.hpp"

namespace ugm {

// Some best matching gives each node that is not open this partner.
struct Settled {
  static constexpr int kOpen = -2;

  std::vector<int> label_of, node_of;  // a partner, kUnmatched or kOpen
};

Settled settle_isolated_nodes(const EditProblem& problem,
                              const std::vector<std::pair<int, int>>& fixed, Budget& budget);

}  // namespace ugm
