// The schedule for problems given as flow and distance matrices.
#pragma once

#include "search/monitor.hpp"

namespace ugm {

void solve_koopmans(const Model& model, const Options& options, Monitor& monitor);

}  // namespace ugm
