#include "collection/sweep.hpp"

#include <algorithm>

#include "core/tuning.hpp"

namespace ugm {

bool Sweep::run(std::size_t count, const std::function<void(Worker&)>& work) {
  const auto interrupted = [&] {
    asked_ = clock_.elapsed();
    if (options_.interrupted && options_.interrupted()) status_ = Status::kStopped;
    return status_ == Status::kStopped;
  };
  std::atomic<std::size_t> next{0};
  const auto job = [&](std::size_t, const Stopped& stopped) {
    Options own = options_;
    own.threads = 1;
    own.interrupted = stopped;
    Budget budget(clock_.seconds_left(), kEndless, [&] {
      if (stopped()) throw Halt{Status::kStopped};
    });
    Worker worker{own, budget, next, count};
    try {
      budget.check();
      work(worker);
    } catch (const Halt& halt) {
      Status running = Status::kOptimal;
      status_.compare_exchange_strong(running, halt.status);
    }
  };
  // A batch asks only once it has lasted a while, and there may be many short ones.
  if (clock_.elapsed() - asked_ >= tuning::kPollSeconds) interrupted();
  if (status_ == Status::kOptimal)
    run_batch(std::min<std::size_t>(count, options_.threads), options_.threads, job, interrupted);
  return status_ == Status::kOptimal;
}

}  // namespace ugm
