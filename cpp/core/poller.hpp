// Asks now and then whether the user has stopped a search.
#pragma once

#include "core/tuning.hpp"

namespace ugm {

class Poller {
 public:
  explicit Poller(const std::function<bool()>& interrupted) : interrupted_(interrupted) {}

  // Throws Halt once the search is stopped, and ever after. Returns whether it was time to ask.
  bool poll(double seconds) {
    if (!stopped_ && seconds - asked_ < tuning::kPollSeconds) return false;
    asked_ = seconds;
    if (stopped_ || (interrupted_ && interrupted_())) stop();
    return true;
  }

  [[noreturn]] void stop() {
    stopped_ = true;
    throw Halt{Status::kStopped};
  }

 private:
  const std::function<bool()>& interrupted_;
  double asked_ = 0;
  bool stopped_ = false;
};

}  // namespace ugm
