// The numbers that steer the two-sided relaxation. They decide only how soon an answer is found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning::two_sided {

// Rewards bound far better than penalties. So a table is turned into rewards, which lists all of
// its entries, if it has at most this many entries per penalty.
inline constexpr int kEntriesPerPenalty = 8;
// A penalty this many times a table's usual ones would swamp them if it were the table's base.
inline constexpr double kOutlier = 1024;

// A run is a series of Halpern steps. The exact bound after it costs about ten, and pruning soon
// repays that.
inline constexpr int kSteps = 32;  // per run
// A primal value x gets a step in proportion to sqrt(x + this): those near 0 have little way to go.
inline constexpr float kLeastSize = 0.01f;
// A row settles many assignments at once, so its step is this multiple of a linking constraint's.
inline constexpr float kRowWeight = 2;
// At first, dual values move by this share of a typical reward while primal values move by 1.
inline constexpr double kFirstBalance = 0.7;
// One run's estimate of that balance is noisy, and so is trusted only up to this factor.
inline constexpr double kBalanceTrust = 4;
// Beyond this many bytes of indices, a step waits for memory and takes twice as long.
inline constexpr std::size_t kCacheBytes = 8 << 20;
// Compacting costs about one run, so it waits until at most this share of the program is alive.
inline constexpr double kCompactBelow = 0.8;

// A run pays if it raises the bound or prunes enough. Every subproblem profits from the root's.
inline constexpr double kRiseInSubproblem = 0.4;  // share of the gap
inline constexpr double kRiseAtRoot = 0.05;       // share of the gap
inline constexpr double kShrink = 0.8;  // share of the assignments and rewards that it leaves
// Ascent ends after runs that do not pay. The root's bound is erratic at first.
inline constexpr int kPatienceInSubproblem = 1;  // runs in a row
inline constexpr int kPatienceAtRoot = 2;        // runs in a row

// To the rounding, a primal value below this is noise.
inline constexpr float kLeastPrimal = 0.002f;
// Random rounding raises each score by up to this share of it: enough to reorder near ties.
inline constexpr double kRoundingNoise = 1;
// Dives need primal values that have begun to settle. On molecules they find far more than local
// search does.
inline constexpr int kRunsBeforeDives = 3;  // at the root
inline constexpr int kDivesToLocal = 4;     // their work, as a multiple of the local search's
// Each stage of a dive fixes many nodes, so that a dive costs only a few runs of the root.
inline constexpr double kLeastDiveShare = 0.2;  // of the undecided nodes
inline constexpr double kDiveShareRange = 0.4;  // of them, added at random
inline constexpr int kDiveRuns = 2;             // per stage
// A kick moves up to this many nodes. A descent undoes fewer, and cannot mend many more.
inline constexpr int kMostKicked = 6;
// In branching, an assignment without rewards counts as earning this share of a typical one.
inline constexpr double kLeastEarned = 0.01;

}  // namespace ugm::tuning::two_sided
