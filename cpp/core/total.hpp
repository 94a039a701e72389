// Energies on an integer grid, in which all bounds are exact.
#pragma once

#include <cstdint>
#include <limits>

namespace ugm {

using Total = std::int64_t;  // a sum of costs, in steps of a grid

inline constexpr Total kNoBound = std::numeric_limits<Total>::min() / 4;
// The bound of an empty subproblem.
inline constexpr Total kNoMatching = std::numeric_limits<Total>::max() / 4;

}  // namespace ugm
