// Visits many graphs on several threads, within the limits of one call.
#pragma once

#include <atomic>

#include "core/batch.hpp"
#include "core/budget.hpp"

namespace ugm {

class Sweep {
 public:
  // One thread's part. Its options have one thread, and both they and the budget end with the call.
  struct Worker {
    // The next position that nobody has taken, if there is one.
    bool take(std::size_t& position) { return (position = next++) < count; }

    const Options& options;
    Budget& budget;
    std::atomic<std::size_t>& next;
    std::size_t count;
  };

  explicit Sweep(const Options& options) : options_(options) {}

  // Calls `work` on each thread, to share the positions below `count`. It may throw Halt. Returns
  // false once a limit has ended the call.
  bool run(std::size_t count, const std::function<void(Worker&)>& work);

  // What has ended the call, or kOptimal.
  Status status() const { return status_; }

 private:
  const Options& options_;
  Budget clock_{options_.time_limit.value_or(kInfinity), kEndless, [] {}};
  double asked_ = 0;
  std::atomic<Status> status_{Status::kOptimal};
};

}  // namespace ugm
