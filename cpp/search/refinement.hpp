// Solves a model on ever finer grids, until rounding the costs no longer hides the answer.
#pragma once

#include "search/monitor.hpp"

namespace ugm {

// Returns when the gap is closed or cannot be closed further. Throws Infeasible or Halt otherwise.
// `transposed` only changes the wording of errors.
void solve_on_grids(const Model& model, const Options& options, Monitor& monitor, bool transposed,
                    const std::function<void()>& specialist = {});

}  // namespace ugm
