// Short searches with random choices, which find good matchings long before the full search would.
// For a common subgraph, each keeps most of the last matching. For an embedding, each starts
// afresh.
#pragma once

#include "subgraph/descent.hpp"
#include "subgraph/instance.hpp"

namespace ugm::subgraph {

struct Valued {
  int value = Instance::kInvalid;
  Labeling labeling;
};

class Dives {
 public:
  Dives(const Instance& instance, Space& space, const Subproblem& rules, std::uint64_t seed);

  // Goes on until the space's work reaches `until`. Returns the best matching that it has met.
  const Valued& run(const Valued& incumbent, const Mirrors* mirrors, Work until);

 private:
  void begin_dive();
  Branch around_current();
  std::vector<int> by_distance(int start, const std::vector<char>* links);

  const Instance& instance_;
  Space& space_;
  Random random_;
  Descent descent_;
  Valued current_, best_;
  std::vector<char> kept_links_;  // of the current matching
  int enough_ = 0;                // the value that this dive has to beat
  Work end_ = 0;                  // of this dive
  std::int64_t dives_ = 0, since_rise_ = 0;
  int peak_ = 0;      // the highest value since the last fresh start
  double freed_ = 3;  // nodes of the current matching, on average
};

}  // namespace ugm::subgraph
