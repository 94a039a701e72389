// Limits on a solve. Every loop reports its work here, so that a limit holds in every phase.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include "core/call_site.hpp"
#include "include/ugm/ugm.hpp"

namespace ugm {

// Thrown to end a solve from any depth. The best matching and bound are always recorded already.
struct Halt {
  Status status;
};

// Work is counted, not timed, so that schedules and the default limit repeat exactly. One unit is
// about a nanosecond on a 2 GHz server core.
using Work = std::int64_t;

inline constexpr Work kEndless = std::numeric_limits<Work>::max() / 2;

class Budget {
 public:
  Budget(double seconds, Work work, std::function<void()> poll)
      : seconds_(seconds), work_limit_(work), poll_(std::move(poll)) {}

  void spend(Work work, CallSite site = CallSite()) {
    owe(work, site);
    if (spent_ >= next_check_) check();
  }

  // Counts work without ending the solve, so that its results can still be used.
  void owe(Work work, CallSite site = CallSite()) {
    site.log(work);
    spent_ += work;
  }

  // The same for work that another budget has counted already.
  void take_over(Work work) { spent_ += work; }

  void check() {
    next_check_ = spent_ + kCheckEvery;
    if (spent_ >= work_limit_) throw Halt{Status::kIterationLimit};
    if (elapsed() >= seconds_) throw Halt{Status::kTimeLimit};
    poll_();
  }

  void set_limits(double seconds, Work work) { seconds_ = seconds, work_limit_ = work; }

  Work spent() const { return spent_; }
  Work work_left() const { return work_limit_ - spent_; }
  double seconds_left() const { return seconds_ - elapsed(); }
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Work kCheckEvery = 100'000;

  Clock::time_point start_ = Clock::now();
  double seconds_;
  Work work_limit_, spent_ = 0, next_check_ = kCheckEvery;
  std::function<void()> poll_;
};

}  // namespace ugm
