// Looks for one pattern in many targets, with almost no set-up for each.
#pragma once

#include "subgraph/descent.hpp"
#include "subgraph/walk.hpp"

namespace ugm::subgraph {

// It refers to all that it is given, and serves one thread.
class Embedder {
 public:
  // The rows of both tables are the pattern's kinds, and the columns those of all the targets.
  Embedder(const Graph& pattern, const Alike& nodes, const Alike& edges, bool induced);
  Embedder(const Embedder&) = delete;

  bool occurs_in(const Graph& target, Budget& budget);

 private:
  Pair pair_;
  const Subproblem no_rules_;
  Walk walk_;
  Descent descent_{walk_, no_rules_};
};

}  // namespace ugm::subgraph
