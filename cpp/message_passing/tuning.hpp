// The numbers that steer message passing. They decide only how soon an answer is found.
#pragma once

#include <cstddef>

#include "search/tuning.hpp"

namespace ugm::tuning {

namespace messages {
inline constexpr int kPlainSweeps = 3;  // the first steps are too large for momentum to repeat
inline constexpr float kMostMomentum = 0.95f;  // more overshoots
inline constexpr float kMomentumDecay = 0.9f;  // a fall of the bound is normal, so it only brakes
// The shares that a node keeps for its labels: few at first, so that the tables settle quickly.
inline constexpr float kKeepGrowth = 0.3f, kMostKeep = 6;
// Folding costs about two sweeps. The root has many sweeps left to repay it, and a subproblem few.
inline constexpr double kFoldRootBelow = 0.5, kFoldSubproblemBelow = 0.35;
// A sweep that gains less than this share of the gap is worth less than branching. All subproblems
// profit from the first one's sweeps.
inline constexpr double kSlowInSubproblem = 0.2, kSlowBeforeBranching = 0.03;
inline constexpr std::size_t kCacheBytes = 24 << 20;  // larger tables are prefetched
}  // namespace messages

namespace schedule {
// Progress is judged over a few sweeps, because momentum makes single ones erratic.
inline constexpr int kFirstSweeps = 3, kTurnSweeps = 10, kPublishedSweeps = 20;
// Gains per sweep, as shares of the gap: below these the tree starts, triplets are added, and
// ascent counts as idle.
inline constexpr double kSlow = 0.02, kTighten = 0.01, kIdle = 1e-4;
inline constexpr int kIdleRounds = 3;
// Clusters are cheap to try, so ascent hands over to them sooner.
inline constexpr double kSlowForClusters = 0.05;
// Without a tree, ascent is all there is, so it is far more patient.
inline constexpr double kTightenAlone = 0.002;
inline constexpr int kIdleRoundsAlone = 5;
// In sweeps. Most trees that end at all end within it, and most clusters far sooner. It is long,
// because the triplets that follow make every subproblem several times dearer.
inline constexpr Work kFirstTurn = 4000, kFirstClusterTurn = 60;
// Starting from the root again costs a subproblem many sweeps, so the gap must have shrunk to this.
inline constexpr double kRenewGap = 0.4;
// A turn of ascent pays if it leaves at most this share of the gap. If not, the search's next turn
// is this many times as long.
inline constexpr double kPayingTurn = 0.9;
inline constexpr Work kSearchTurns = 256;
// Every subproblem pays for the root's triplets, so a tree gets few: a round of them may cost this
// many sweeps, and all of them this many sweeps without any.
inline constexpr Work kTripletRound = 4, kTripletTotal = 20;
inline constexpr std::size_t kTripletsPerNode = 2;
inline constexpr double kLeastTripletGain = 1e-5;  // of the gap; less is noise
// Rounding may hide this share of the gap before the tree is better off on a finer grid.
inline constexpr double kRoundingShare = 0.25;
}  // namespace schedule

namespace heuristics {
// A step on a large problem covers one neighbourhood and does little. Once the reduced costs that
// choose it have settled, steps get most of the work until this many times their last success's.
inline constexpr int kLargeNodes = 60, kSettledSweeps = 6;
inline constexpr double kLargeShare = 0.65;
// Below this relative gap, the relaxation is tight nearly everywhere and they get only a little.
inline constexpr double kWideGap = 0.04, kNarrowShare = 0.05;
inline constexpr int kStepsBeforeTabu = 20;    // easy problems are solved by then
inline constexpr int kTabuEvery = 4;           // it costs about as much as three other steps
inline constexpr int kMostTabuPatience = 200;  // in moves, each of which looks at every node
// Work per node and table, after which an exact search of a part is not worth finishing.
inline constexpr Work kNeighbourhoodPatience = 10'000, kFusionPatience = 2'000;
// Neighbourhoods grow while their searches finish, so that about two in three do.
inline constexpr double kFirstNeighbourhood = 50, kLeastNeighbourhood = 8;
inline constexpr double kGrow = 1.1, kShrink = 0.8;
}  // namespace heuristics

namespace clusters {
inline constexpr int kLeastNodes = 80;  // with fewer, one cluster is soon all of them
// A node's toll for a label is its bid and this part of what that falls short of the highest.
inline constexpr int kTollDivisor = 3;
inline constexpr double kLargestShare = 0.5;  // a larger cluster is as hard as the whole
}  // namespace clusters

}  // namespace ugm::tuning
