// Runs independent jobs on several threads. None outlives the call, so forking stays safe.
#pragma once

#include <cstddef>
#include <functional>

namespace ugm {

using Stopped = std::function<bool()>;

// Calls job(index, stopped) for each index below `count`, on this thread and `threads` - 1 others.
// A long job must ask `stopped` now and then. It turns true, and no further job starts, once a job
// has thrown or `interrupted` has returned true; that is asked on this thread, every 20 ms. Of the
// jobs' exceptions, the first is thrown again.
void run_batch(std::size_t count, int threads,
               const std::function<void(std::size_t, const Stopped&)>& job,
               const std::function<bool()>& interrupted);

}  // namespace ugm
