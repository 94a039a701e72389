// The Gilmore-Lawler bound: each node pairs its largest flows with its label's shortest distances.
#pragma once

#include "search/monitor.hpp"

namespace ugm {

// Raises the monitor's bound. The model must be one of flows and distances.
void bound_by_rows(const Model& model, Monitor& monitor);

}  // namespace ugm
