// The numbers that steer the search, each with its reason. None of them affects what is true: they
// only decide how soon it is found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

// Limits and reports.
inline constexpr Work kDefaultWork = 6'000'000'000;  // about as long as people wait unasked
inline constexpr double kPollSeconds = 0.02;         // Ctrl-C feels immediate
inline constexpr double kCallbackSeconds = 0.1;      // a progress line looks alive
inline constexpr std::size_t kHistoryRows = 4096;    // more than a plot shows

namespace grids {
// Prices this many times the gap cost the grid more precision than a second set-up costs time.
inline constexpr double kShiftAbove = 32;
// Another grid is worth a fresh start only if it is this much finer.
inline constexpr double kFiner = 4;
// Rounding may hide this share of the gap before the tree is better off on a finer grid.
inline constexpr double kBlurShare = 0.25;
// Cases grow exponentially, so they get this much work or as much as has been spent already.
inline constexpr Work kCaseWork = 300'000'000;
}  // namespace grids

namespace messages {
inline constexpr int kPlainSweeps = 3;  // the first steps are too large for momentum to repeat
inline constexpr float kMostMomentum = 0.95f;  // more overshoots
inline constexpr float kMomentumDecay = 0.9f;  // a fall of the bound is normal, so it only brakes
// The shares that a node keeps for its labels: few at first, so that the tables settle quickly.
inline constexpr float kKeepGrowth = 0.3f, kMostKeep = 6;
// Folding costs about two sweeps. The root has many sweeps left to repay it, and a region few.
inline constexpr double kFoldRootBelow = 0.5, kFoldRegionBelow = 0.35;
// A sweep that gains less than this share of the gap is worth less than branching. All regions
// profit from the first one's sweeps.
inline constexpr double kSlowInRegion = 0.2, kSlowBeforeBranching = 0.03;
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
inline constexpr double kTightenAlone = 0.002, kIdleAlone = 1e-6;
inline constexpr int kIdleRoundsAlone = 5, kIdleRoundsTightening = 20;
// In sweeps. Most trees that end at all end within it, and most clusters far sooner. It is long,
// because the triplets that follow make every region several times dearer.
inline constexpr Work kFirstTurn = 4000, kFirstClusterTurn = 60;
// Starting from the root again costs a region many sweeps, so the gap must have shrunk to this.
inline constexpr double kRenewGap = 0.4;
// A turn of ascent pays if it leaves at most this share of the gap. If not, the search's next turn
// is this many times as long.
inline constexpr double kPayingTurn = 0.9;
inline constexpr Work kSearchTurns = 256;
// Every region pays for the root's triplets, so a tree gets few: a round of them may cost this
// many sweeps, and all of them this many sweeps without any.
inline constexpr Work kTripletRound = 4, kTripletTotal = 20;
inline constexpr std::size_t kTripletsPerNode = 2;
inline constexpr double kLeastTripletGain = 1e-5;  // of the gap; less is noise
}  // namespace schedule

namespace clusters {
inline constexpr int kLeastNodes = 80;  // with fewer, one cluster is soon all of them
// A node's toll for a label is its bid and this part of what that falls short of the highest.
inline constexpr int kTollDivisor = 3;
inline constexpr double kLargestShare = 0.5;  // a larger cluster is as hard as the whole
}  // namespace clusters

namespace routing {
// Message passing keeps two rows per table. Past this many numbers, and this many per listed
// term, the two-sided bound is used for its smaller memory.
inline constexpr double kManyMessages = 1e6, kMessagesPerTerm = 8;
// Else it is tried once as much work has gone by as the trial costs, per term. It seldom helps
// where most terms are penalties, so there the trial waits longer.
inline constexpr Work kTrialOfRewards = 1000, kTrialOfPenalties = 40'000;
// Its regions are dearer, so it takes over only if it leaves at most this share of the gap.
inline constexpr double kWinningGap = 0.7;
}  // namespace routing

namespace heuristics {
// Their share of all work at the root, where a better matching prunes more. In the tree it is half
// of the relative gap, within these limits: the wider the gap, the less the tree finds by itself.
inline constexpr double kRootShare = 0.2, kLeastShare = 0.1, kMostShare = 0.75;
// A step on a large problem covers one neighbourhood and does little. Once the reduced costs that
// choose it have settled, steps get most of the work until this many times their last success's.
inline constexpr int kLargeNodes = 60, kSettledSweeps = 6;
inline constexpr double kLargeShare = 0.65;
// Below this relative gap, the relaxation is tight nearly everywhere and they get only a little.
inline constexpr double kWideGap = 0.04, kNarrowShare = 0.05;
inline constexpr Work kPersistence = 3;
inline constexpr int kStepsBeforeTabu = 20;    // easy problems are solved by then
inline constexpr int kTabuEvery = 4;           // it costs about as much as three other steps
inline constexpr int kMostTabuPatience = 200;  // in moves, each of which looks at every node
inline constexpr int kGeneralEvery = 8;        // beside a specialist, which finds far more
// Work per node and table, after which an exact search of a part is not worth finishing.
inline constexpr Work kNeighbourhoodPatience = 10'000, kFusionPatience = 2'000;
// Neighbourhoods grow while their searches finish, so that about two in three do.
inline constexpr double kFirstNeighbourhood = 50, kLeastNeighbourhood = 8;
inline constexpr double kGrow = 1.1, kShrink = 0.8;
}  // namespace heuristics

namespace tree {
// Lanes learn of each other's matchings between rounds, so a round is a small share of the work
// so far. A lane's turn must outweigh starting a thread, and stay short enough to wait for.
inline constexpr Work kRoundsPerDoubling = 4;
inline constexpr Work kShortestLane = 1'000'000, kLongestLane = 4'000'000;
inline constexpr int kMostLanes = 64;       // whatever the number of threads, so answers agree
inline constexpr Work kEvenLanes = 16;      // with so many, threads end a round nearly together
inline constexpr Work kHeuristicLanes = 8;  // few, because an improver learns from step to step
inline constexpr double kGraceSeconds =
    0.005;  // past the time limit, for a lane to hand in its results
inline constexpr std::size_t kRegionsPerLane = 16;  // enough that no lane runs dry
// Best-first search raises the bound but widens the frontier. Past this many regions, or this
// share of the frontier's memory, the deepest go first.
inline constexpr std::size_t kWideFrontier = 4096;
inline constexpr double kBestFirstMemory = 0.1;
}  // namespace tree

namespace two_sided {
// Rewards bound far better than penalties, which is worth this many times the terms.
inline constexpr int kEntriesPerPenalty = 8;
// A penalty this many times a table's usual ones would swamp them if it were the table's base.
inline constexpr double kOutlier = 1024;
// Steps between restarts. Judging the prices costs about ten, and pruning soon repays it.
inline constexpr int kSteps = 32;
// An amount's step grows with the root of its size plus this: those near 0 have little way to go.
inline constexpr float kLeastSize = 0.01f;
// A line's price settles many picks at once, so it gets a longer step than a star's.
inline constexpr float kLineWeight = 2;
// Prices move by about this share of a typical reward while amounts move by 1.
inline constexpr double kFirstBalance = 0.7;
// One run's estimate of the balance is noisy, and so is trusted up to this factor.
inline constexpr double kBalanceTrust = 4;
// Beyond this many bytes of indices, a step waits for memory and takes twice as long.
inline constexpr std::size_t kCacheBytes = 8 << 20;
// Compacting costs about one run.
inline constexpr double kCompactBelow = 0.8;
// A run pays if it closes this share of the gap. Every region profits from the root's runs.
inline constexpr double kRiseInRegion = 0.4;
inline constexpr double kRiseAtRoot = 0.05;
// It also pays if it leaves less than this share alive.
inline constexpr double kShrink = 0.8;
// Runs in a row that may fail to pay: the root's bound is erratic at first.
inline constexpr int kPatienceInRegion = 1;
inline constexpr int kPatienceAtRoot = 2;
// Smaller amounts are noise to the rounding.
inline constexpr float kLeastAmount = 0.002f;
// Random rounding multiplies scores by up to 1 plus this: enough to reorder near ties.
inline constexpr double kBlur = 1;
// Dives need amounts that have begun to settle. On molecules they find far more than local search.
inline constexpr int kRunsBeforeDives = 3;
inline constexpr int kDivesToLocal = 4;
// Each stage of a dive fixes this share of the open nodes, so a dive costs a few runs of the root.
inline constexpr double kLeastDiveShare = 0.2;
inline constexpr double kDiveShareRange = 0.4;
inline constexpr int kDiveRuns = 2;
// A descent undoes fewer, and cannot mend many more.
inline constexpr int kMostKicked = 6;
// In branching, a pick without rewards counts as earning this share of a typical one.
inline constexpr double kLeastEarned = 0.01;
}  // namespace two_sided

namespace qap {
// The temperature, as a share of the gap per free node, and at most of the costs' deviation. Hotter
// steps converge sooner but to a lower bound, so a region cools after its first few iterations.
inline constexpr float kHeatPerGap = 0.19f, kHeatPerSpread = 0.14f, kHotIterations = 6;
inline constexpr float kOvershoot = 1.25f;  // at 1.5, sparse flows oscillate
inline constexpr int kSweeps = 2;           // for each bound, which costs about as much as one
// Picks hand on more than their excess, which offsets the smoothing's pull towards equal shares. At
// 2, the smoothed problem is no longer strictly convex.
inline constexpr float kSharpness = 1.6f;
// In temperatures. A pick with more has next to no weight, and the rest of its excess prunes.
inline constexpr float kMostExcess = 12;
// What a node is offered of its slack with a later one. Over half, because it takes only minima.
inline constexpr float kFirstShare = 0.7f;
// An iteration that gains less than this share of the gap is worth less than branching.
inline constexpr double kPayingGain = 0.6;
// How fast a pick's subtree shrinks with the terms that it makes linear.
inline constexpr float kTangleWeight = 2;
// Multipliers that were made for far larger costs have lost the digits that the rest needs.
inline constexpr double kAfreshBelow = 0x1p-8;

// The grid's rounding must stay well below an ordinary difference.
inline constexpr double kMostBlur = 1.0 / 64;
// Below this share of all possible terms, iterations on those that there are prove more. Rewards
// keep the whole two-sided bound when written out; other costs only gain speed, on large problems.
inline constexpr double kSparseRewards = 0.25, kSparseCosts = 0.02;
inline constexpr int kLargeProblem = 64;
inline constexpr double kMostTerms = 3e7;  // the tables of more would take over a gigabyte
// A tree proves more than a long ascent at the root. But the root's bound is all that a large
// problem gets, so its ascent goes on beside the tree, until it has converged.
inline constexpr int kFirstRootIterations = 20, kMostRootIterations = 300;
inline constexpr double kRootAscentShare = 0.15;

// The heuristics get this many times the work of the Gilmore-Lawler bound before it, since on
// graphs it seldom adds to the first bound.
inline constexpr double kBeforeRows = 4;
// They run alone for this much work per term and label: the larger the problem, the less likely a
// proof. In the tree they get a few times the work up to their last success, or a trickle.
inline constexpr double kHeuristicsAlone = 6, kTabuPersistence = 3, kLeastTabuShare = 0.03;
}  // namespace qap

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
