// The numbers that steer message passing. They decide only how soon an answer is found.
#pragma once

#include <cstddef>

#include "search/tuning.hpp"

namespace ugm::tuning {

namespace messages {
// Momentum repeats a part of the messages' last step.
inline constexpr int kPlainSweeps = 1;         // without it, since the first step is too large
inline constexpr float kMostMomentum = 0.95f;  // share of the step; more overshoots
inline constexpr float kMomentumDecay = 0.9f;  // share of its streak kept if the bound falls
// A node splits its costs into equal shares: one for each table, and some for its labels. Those are
// few at first, so that the tables settle quickly.
inline constexpr float kKeepPerTable = 0.025f;    // shares per sweep, and per table of a mean node
inline constexpr float kLeastKeepGrowth = 0.12f;  // shares per sweep
inline constexpr float kMostKeepGrowth = 0.3f;    // shares per sweep
inline constexpr float kMostKeep = 6;             // shares
// Folding costs about two sweeps.
inline constexpr double kFoldBelow = 0.35;  // share of the tables that would be left
// A sweep that gains too little is worth less than branching. The first subproblem of a tree is
// more patient, since all others profit from its sweeps.
inline constexpr double kSlowInSubproblem = 0.2;      // share of the gap
inline constexpr double kSlowBeforeBranching = 0.03;  // share of the gap
inline constexpr std::size_t kCacheBytes = 24 << 20;  // larger tables are prefetched
// Searches for alternatives have wide gaps and few subproblems. There, a sweep must gain only this
// share of the gap,
inline constexpr double kSlowAfterProbing = 0.1;
inline constexpr double kFoldAfterProbingBelow = 0.25;  // fixed nodes are folded below this share,
inline constexpr int kSweepsAfterProbing = 5;  // and nodes keep shares as if after so many sweeps
}  // namespace messages

namespace schedule {
// Progress is judged over rounds of a few sweeps, because momentum makes single ones erratic.
inline constexpr int kFirstSweeps = 3;  // per round, before the first search
inline constexpr int kTurnSweeps = 10;  // per round, between searches
// What happens once a sweep gains less than each of these shares of the gap.
inline constexpr double kSlow = 0.06;     // clusters or the tree start
inline constexpr double kTighten = 0.01;  // triplets are added
inline constexpr double kIdle = 1e-4;     // the round is idle
inline constexpr int kIdleRounds = 3;     // in a row, which end a turn of ascent
// Most trees that end at all do so in their first turn, and most clusters far sooner. The turn is
// long, because the triplets that follow make every subproblem several times dearer.
inline constexpr Work kFirstTurn = 4000;       // sweeps
inline constexpr Work kFirstClusterTurn = 60;  // sweeps
// Starting from the root again costs each subproblem many sweeps. So the tree does it only once the
// gap has shrunk to this share.
inline constexpr double kRenewGap = 0.4;
// A turn of ascent pays if it leaves at most this share of the gap.
inline constexpr double kPayingTurn = 0.9;
// If it does not, the search's next turn is this many times as long.
inline constexpr Work kSearchTurns = 256;
// Every subproblem pays for the root's triplets, so a tree gets few.
inline constexpr Work kTripletRound = 4;   // sweeps that a round's new triplets may cost
inline constexpr Work kTripletTotal = 20;  // sweeps without triplets that all of them may cost
inline constexpr std::size_t kTripletsPerNode = 2;  // past which no round is added
inline constexpr double kLeastTripletGain = 1e-5;   // share of the gap; less is noise
// Rounding may hide this share of the gap before the tree is better off on a finer grid.
inline constexpr double kRoundingShare = 0.25;
}  // namespace schedule

// Without a tree, ascent is all there is.
namespace alone {
inline constexpr int kRoundSweeps = 30;  // per round
inline constexpr double kTightenBelow =
    0.004;                               // share of the gap; a sweep that gains less adds triplets
inline constexpr double kStuck = 0.001;  // likewise, and if none is frustrated, adds any
inline constexpr double kTripletGrowth = 0.3;     // sweeps that a round's new triplets may cost
inline constexpr int kRoundsWithoutTriplets = 4;  // that gain nothing, and so end the solve
inline constexpr Work kTripletsPerPasses = 3;     // their work in a sweep, over that of the passes
inline constexpr Work kSweepPerRounding = 4;      // a sweep's work, over that of its roundings
inline constexpr double kFoldAloneBelow = 0.7;    // as `kFoldBelow`, with many sweeps to repay it
inline constexpr float kAloneMomentum = 0.99f;    // as `kMostMomentum`
inline constexpr float kAloneDecay = 1;           // as `kMomentumDecay`
}  // namespace alone

namespace heuristics {
// On a large problem, a step covers one neighbourhood and does little. So once the reduced costs
// that choose it have settled, steps get most of the work while they are successful.
inline constexpr int kLargeNodes = 60;       // from which a problem is large
inline constexpr int kSettledSweeps = 6;     // after which its reduced costs have settled
inline constexpr double kLargeShare = 0.65;  // of all work
// Unless its gap is wide, the relaxation is tight nearly everywhere, and they get only a little.
inline constexpr double kWideGap = 0.04;      // relative gap
inline constexpr double kNarrowShare = 0.05;  // of all work
// The tabu search costs about as much as three other steps.
inline constexpr int kStepsBeforeTabu = 20;    // easy problems are solved by then
inline constexpr int kTabuEvery = 4;           // steps
inline constexpr int kMostTabuPatience = 200;  // moves without a gain
// The exact search of a part is not worth finishing if it takes longer than this.
inline constexpr Work kNeighbourhoodPatience = 10'000;  // work per node and table
inline constexpr Work kFusionPatience = 2'000;          // work per node and table
// Neighbourhoods grow while their searches finish, so that about two in three do.
inline constexpr double kFirstNeighbourhood = 50;  // nodes
inline constexpr double kLeastNeighbourhood = 8;   // nodes
inline constexpr double kGrow = 1.1;               // factor after a search that finishes
inline constexpr double kShrink = 0.8;             // factor after one that does not
}  // namespace heuristics

namespace clusters {
inline constexpr int kLeastNodes = 80;  // with fewer, one cluster is soon all of them
// A node's away price for a label is its bid, plus its distance from the highest bid over this.
inline constexpr int kAwayPriceDivisor = 3;
inline constexpr double kLargestShare = 0.5;  // of the nodes; a larger one is as hard as the whole
}  // namespace clusters

}  // namespace ugm::tuning
