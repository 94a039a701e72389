#include <atomic>
#include <future>

#include "search/solve.hpp"

namespace ugm {

void solve_all(std::vector<Job>& jobs, int threads, const std::function<bool()>& interrupted) {
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stop{false};
  const auto work = [&] {
    for (std::size_t k; !stop && (k = next++) < jobs.size();) {
      Job& job = jobs[k];
      job.options.interrupted = [&] { return stop.load(); };
      try {
        job.result = solve(*job.model, job.options);
      } catch (...) {
        job.error = std::current_exception();
        stop = true;
      }
    }
  };
  std::vector<std::future<void>> workers;  // each joins its thread when it is destroyed
  for (int k = 0; k < threads; ++k) workers.push_back(std::async(std::launch::async, work));
  for (const std::future<void>& worker : workers)
    while (worker.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
      if (!stop && interrupted()) stop = true;
}

}  // namespace ugm
