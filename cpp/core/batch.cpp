#include "core/batch.hpp"

#include <atomic>
#include <future>
#include <system_error>
#include <vector>

#include "core/tuning.hpp"

namespace ugm {

void run_batch(std::size_t count, int threads,
               const std::function<void(std::size_t, const Stopped&)>& job,
               const std::function<bool()>& interrupted) {
  using Clock = std::chrono::steady_clock;
  const std::chrono::duration<double> period(tuning::kPollSeconds);
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stop{false};
  std::exception_ptr error;
  const auto guarded = [&](auto call) {
    try {
      call();
    } catch (...) {
      if (!stop.exchange(true)) error = std::current_exception();
    }
  };
  const auto take_jobs = [&](const Stopped& stopped) {
    for (std::size_t k; !stopped() && (k = next++) < count;) guarded([&] { job(k, stopped); });
  };
  // No Poller, which throws: the other threads must hear of a stop, and be waited for.
  Clock::time_point asked = Clock::now();
  const Stopped ask = [&] {
    if (!stop && Clock::now() - asked >= period) {
      guarded([&] {
        if (interrupted()) stop = true;
      });
      asked = Clock::now();
    }
    return stop.load();
  };

  std::vector<std::future<void>> others;  // each joins its thread when it is destroyed
  try {
    for (std::size_t k = 1; k < count && k < static_cast<std::size_t>(threads); ++k)
      others.push_back(std::async(std::launch::async, take_jobs, [&] { return stop.load(); }));
  } catch (const std::system_error&) {  // the system allows no more threads; fewer will do
  }
  take_jobs(ask);
  for (const std::future<void>& other : others)
    while (other.wait_for(period) != std::future_status::ready) ask();
  if (error) std::rethrow_exception(error);
}

}  // namespace ugm
