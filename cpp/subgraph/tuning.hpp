// The settings of the search for subgraphs.
#pragma once

#include "core/budget.hpp"

namespace ugm::tuning::subgraph {

// A domain of at most so many labels restricts those of the node's neighbours.
inline constexpr unsigned kSmallDomain = 8;
// Beyond this, an embedding is searched by walking alone.
inline constexpr double kMostFilterBytes = 4e8;

}  // namespace ugm::tuning::subgraph
