// The default limit, and how often a solve reports. Each engine's folder has its own tuning.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

inline constexpr Work kDefaultWork = 6'000'000'000;  // work: about six seconds
inline constexpr double kPollSeconds = 0.02;         // so that Ctrl-C feels immediate
inline constexpr double kCallbackSeconds = 0.1;      // so that a progress line looks alive
inline constexpr double kSaveSeconds = 60;           // what a crash may cost
inline constexpr std::size_t kHistoryRows = 4096;    // more than a plot shows

}  // namespace ugm::tuning
