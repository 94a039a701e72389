// The search under rules that couple nodes: the number of matches, and the user's own rule.
//
// No engine knows of them, since they would make parts, clusters, symmetry and the linear shortcut
// unsound. This search bounds each subproblem by a plain solve, and branches where that breaks one.
#pragma once

#include "search/monitor.hpp"

namespace ugm {

bool is_constrained(const Model& model, const Options& options);
void search_constrained(const Model& model, const Options& options, Monitor& monitor);

}  // namespace ugm
