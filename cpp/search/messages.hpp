// An attempt with one of the three published decompositions.
#pragma once

#include "search/heuristics.hpp"

namespace ugm {

struct MessageTask : Task {
  const Survey& survey;
  const std::vector<double>& prices;  // of the labels, to start from
  const ImproverFactory& specialist;  // see solve_on_grids
  bool may_refine;  // a finer grid is to be had, so stop as soon as this one proves too coarse
};

// On a grid of 32 bits, and of 64.
Outcome pass_narrow_messages(const MessageTask& task);
Outcome pass_wide_messages(const MessageTask& task);

}  // namespace ugm
