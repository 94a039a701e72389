// One attempt to solve a model on one grid.
#pragma once

#include "costs/grid.hpp"
#include "model/transform.hpp"
#include "search/monitor.hpp"

namespace ugm {

struct Task {
  const Model& model;
  const Grid& grid;
  const Options& options;
  Monitor& monitor;
};

// Of an attempt that has not closed the certificate.
struct Outcome {
  bool stalled = false;  // another grid would not help
  // What matchings better than the best may use, if that is less than everything.
  std::optional<Selection> survivors;
};

}  // namespace ugm
