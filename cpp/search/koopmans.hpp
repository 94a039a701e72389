// The schedule for problems given as flows times distances.
#pragma once

#include "search/monitor.hpp"

namespace ugm {

void solve_koopmans(const Model& model, const Options& options, Monitor& monitor);

}  // namespace ugm
