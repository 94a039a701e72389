// The numbers that steer the grids, the counts, the alternatives and the workers. They decide only
// how soon an answer is found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

namespace grids {
// Prices this many times the gap cost the grid more precision than a second set-up costs time.
inline constexpr double kShiftAbove = 32;
// Another grid is worth a fresh start only if it is this much finer.
inline constexpr double kFiner = 4;
// Cases grow exponentially, so they get this much work or as much as has been spent already.
inline constexpr Work kCaseWork = 300'000'000;
}  // namespace grids

namespace counts {
// A priced solve gets this much work for each term and candidate, which proves most easy problems,
inline constexpr Work kWorkPerTerm = 300;
inline constexpr Work kLeastWork = 2'000'000;  // but no less than this,
inline constexpr double kShareOfSpent = 0.25;  // and this share of all work so far
// The search for a price ends once a better one can close at most this share of the gap,
inline constexpr double kPriceGain = 0.1;
inline constexpr int kMostPrices = 30;  // or after this many solves
// Prices are multiples of this part of the costs' unit, so that priced costs have a unit too.
inline constexpr double kPriceStep = 1.0 / 64;
// Assignments are pruned again once the gap has shrunk to this share of what it was.
inline constexpr double kPruneAgain = 0.5;
}  // namespace counts

namespace subproblems {
// A 32-bit grid serves if its rounding is at most this share of the gap.
inline constexpr double kMostRounding = 1e-3;
// Ascent and probing go on while they leave at most this share of the assignments alive,
inline constexpr double kShrink = 0.7;
inline constexpr int kMostIterations = 40;  // but for no more iterations than this
// They are repeated once the gap has shrunk to this share of what it was,
inline constexpr double kAgainAtGap = 0.9;
inline constexpr double kAgainAtFixed = 0.125;  // or once this share of the open nodes is fixed
// A plain tree gets this multiple of the first solve's work before a full solve takes over,
inline constexpr Work kTreeWork = 4;
inline constexpr Work kLeastTreeWork = 30'000'000;  // or at least this much
}  // namespace subproblems

namespace alternatives {
// The first solve leaves time for the exchanges: this many seconds for each unit of their work,
inline constexpr double kSecondsPerWork = 2e-9;
inline constexpr double kLeastReserve = 0.05;  // at least this share of the limit,
inline constexpr double kMostReserve = 0.5;    // and at most this share
}  // namespace alternatives

namespace workers {
// A turn outweighs sending a share and setting it up, and ends soon enough to feed idle workers.
inline constexpr Work kShortestTurn = 100'000'000;
inline constexpr Work kLongestTurn = 2'000'000'000;  // which Ctrl-C may leave running
inline constexpr double kTurnShare = 0.1;            // of what each worker has done so far
inline constexpr std::size_t kLargestShare = 256;    // in subproblems
// The lowest bounds go first, until there are more subproblems than this for each worker.
inline constexpr std::size_t kWideQueue = 128;
// A share must be back this many seconds before the time limit.
inline constexpr double kReturnSeconds = 0.05;
}  // namespace workers

}  // namespace ugm::tuning
