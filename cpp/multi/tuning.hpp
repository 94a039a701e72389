// The numbers that steer the search for several graphs. They decide only how soon an answer is
// found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

namespace multi {
// Without a time limit the pairs share these iterations, so that thousands take about a second.
// The least give a good matching, if no proof. Setting a solve up costs as much as many more.
inline constexpr Work kSharedIterations = 50'000, kLeastIterations = 10, kSetUpIterations = 25;
// Shares of the time that is left: for the pairs that give the first answer, then for the others.
inline constexpr double kForestShare = 0.3, kPairsShare = 0.6;
// The first answer may take this long under any limit: a late one is worth more than none.
inline constexpr double kGraceSeconds = 0.1;
// Without a time limit the moves get this work, or as much as the pairs took.
inline constexpr Work kSearchWork = 1'100'000'000;
// A move needs no proof, and more iterations seldom find it a better matching.
inline constexpr Work kMoveIterations = 25;
// Options of a row beyond those that the pairs suggest. Many narrow descents gain more than a few
// wide ones, so only the best start gets a wide one.
inline constexpr int kNear = 1, kWide = 8;
// Where so many fresh starts end at one energy, further ones seldom beat it. More graphs have
// more local optima.
inline constexpr int kAgreeingStarts = 3, kGraphsPerAgreeingStart = 4, kMostStarts = 16;
inline constexpr int kMostGroups = 8;  // a group's move looks at up to half of all pairs
}  // namespace multi

}  // namespace ugm::tuning
