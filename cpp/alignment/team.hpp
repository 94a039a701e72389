// Runs the blocks of one pass over a matrix, on threads if the pass is long enough.
#pragma once

#include "alignment/tuning.hpp"
#include "core/batch.hpp"

namespace ugm::align {

struct Team {
  Budget& budget;
  int threads = 1;

  // The work is counted first and at once, so that a limit falls alike on any number of threads.
  template <class Job>
  void run(int count, Work work, Job job) const {
    budget.spend(work);
    if (work < tuning::align::kThreadWork) {
      for (int k = 0; k < count; ++k) job(k);
      return;
    }
    run_batch(
        count, threads, [&](std::size_t k, const Stopped&) { job(static_cast<int>(k)); },
        [&] {
          budget.check();
          return false;
        });
  }
};

}  // namespace ugm::align
