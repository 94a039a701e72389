// One attempt to solve a model on one grid.
#pragma once

#include "costs/grid.hpp"
#include "model/transform.hpp"
#include "search/monitor.hpp"

namespace ugm {

struct Task {
  const Model& model;
  const Survey& survey;
  const Grid& grid;
  const Options& options;
  Monitor& monitor;
  bool may_refine;  // a finer grid is to be had, so stop as soon as this one proves too coarse
  // A search that knows the model's structure and offers its matchings to the monitor, if any.
  const std::function<void()>& specialist;
};

struct Outcome {
  enum End { kSolved, kTooCoarse, kStalled };  // kSolved: as far as this grid can tell

  End end = kSolved;
  // What matchings at least as good as the best may use, if pruning found out.
  std::optional<Selection> survivors;
  std::vector<int> crowded;  // nodes that show that there is no matching, if some do
};

Outcome attempt_narrow(const Task& task);
Outcome attempt_wide(const Task& task);

}  // namespace ugm
