// One search on the workers of an executor. Each gets a share of the open subproblems, searches
// them for a turn, and hands back what is left of them.
#pragma once

#include "search/monitor.hpp"

namespace ugm {

// It must bring every share back in the end, whatever becomes of a worker.
class Workers {
 public:
  struct Report {
    std::int64_t share;  // as it was numbered
    SavedSearch left;
    std::int64_t iterations;
    Stats stats;
  };

  virtual ~Workers() = default;

  virtual void begin(const Model& model) = 0;
  virtual std::size_t capacity() = 0;  // how many shares should be under way
  // A worker is to solve the model with these options, and to report what it saves.
  virtual void submit(std::int64_t share, const Options& options) = 0;
  virtual std::optional<Report> wait() = 0;  // for about 20 ms
};

// Takes over the search that the monitor tracks.
void share_among_workers(const Model& model, const Options& options, Monitor& monitor);

}  // namespace ugm
