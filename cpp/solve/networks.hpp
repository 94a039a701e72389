// The schedule for problems given as flows times distances.
#pragma once

#include "search/task.hpp"

namespace ugm {

// The model has lost what is `forbidden`, but not what `fixed` rules out.
void solve_networks(const Model& model, const Options& options, Monitor& monitor);

}  // namespace ugm
