// One turn of work on one thread. Turns are counted, not timed, so they repeat exactly.
#pragma once

#include "core/budget.hpp"

namespace ugm {

struct Quota {
  Budget& budget;
  Work until;
  std::int64_t most_iterations = kEndless, iterations = 0;
  double seconds = std::numeric_limits<double>::infinity();  // by the budget's clock

  std::int64_t subproblems = 0;  // that branching has made

  void count_iteration() { ++iterations; }
  bool over() const {
    return budget.spent() >= until || iterations >= most_iterations || budget.elapsed() >= seconds;
  }
};

}  // namespace ugm
