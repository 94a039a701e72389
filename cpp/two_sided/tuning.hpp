// The numbers that steer the two-sided relaxation. They decide only how soon an answer is found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

namespace two_sided {
// Rewards bound far better than penalties, which is worth this many times the terms.
inline constexpr int kEntriesPerPenalty = 8;
// A penalty this many times a table's usual ones would swamp them if it were the table's base.
inline constexpr double kOutlier = 1024;
// Steps between restarts. Judging the dual values costs about ten, and pruning soon repays it.
inline constexpr int kSteps = 32;
// A primal value's step grows with the root of its size plus this: those near 0 have little way to
// go.
inline constexpr float kLeastSize = 0.01f;
// A row's dual value settles many assignments at once, so it gets a longer step than a linking
// constraint's.
inline constexpr float kRowWeight = 2;
// Dual values move by about this share of a typical reward while primal values move by 1.
inline constexpr double kFirstBalance = 0.7;
// One run's estimate of the balance is noisy, and so is trusted up to this factor.
inline constexpr double kBalanceTrust = 4;
// Beyond this many bytes of indices, a step waits for memory and takes twice as long.
inline constexpr std::size_t kCacheBytes = 8 << 20;
// Compacting costs about one run.
inline constexpr double kCompactBelow = 0.8;
// A run pays if it closes this share of the gap. Every subproblem profits from the root's runs.
inline constexpr double kRiseInSubproblem = 0.4;
inline constexpr double kRiseAtRoot = 0.05;
// It also pays if it leaves less than this share alive.
inline constexpr double kShrink = 0.8;
// Runs in a level that may fail to pay: the root's bound is erratic at first.
inline constexpr int kPatienceInSubproblem = 1;
inline constexpr int kPatienceAtRoot = 2;
// Smaller primal values are noise to the rounding.
inline constexpr float kLeastPrimal = 0.002f;
// Random rounding multiplies scores by up to 1 plus this: enough to reorder near ties.
inline constexpr double kRoundingNoise = 1;
// Dives need primal values that have begun to settle. On molecules they find far more than local
// search.
inline constexpr int kRunsBeforeDives = 3;
inline constexpr int kDivesToLocal = 4;
// Each stage of a dive fixes this share of the undecided nodes, so a dive costs a few runs of the
// root.
inline constexpr double kLeastDiveShare = 0.2;
inline constexpr double kDiveShareRange = 0.4;
inline constexpr int kDiveRuns = 2;
// A descent undoes fewer, and cannot mend many more.
inline constexpr int kMostKicked = 6;
// In branching, an assignment without rewards counts as earning this share of a typical one.
inline constexpr double kLeastEarned = 0.01;
}  // namespace two_sided

}  // namespace ugm::tuning
