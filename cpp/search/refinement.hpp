// Solves a model on ever finer grids, until the certificate is closed.
#pragma once

#include "search/heuristics.hpp"

namespace ugm {

// The model must not have `cover_labels` or `koopmans`. `transposed` only words the errors. A
// `specialist` is an improver that knows the model's structure, and gets most of the heuristics'
// work.
void solve_on_grids(const Model& model, const Options& options, Monitor& monitor, bool transposed,
                    const ImproverFactory& specialist = {});

}  // namespace ugm
