// Solves a model on ever finer grids, until the gap is closed.
#pragma once

#include "search/task.hpp"

namespace ugm {

// The model must not have `cover_labels` or networks. `transposed` only words the errors. The
// others are those of a Task.
void solve_on_grids(const Model& model, const Options& options, Monitor& monitor, bool transposed,
                    const ImproverFactory& specialist = {}, bool original = true);

}  // namespace ugm
