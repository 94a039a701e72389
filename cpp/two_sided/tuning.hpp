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

// Where the gap is wide and the terms are few, dives know too little. There, runs of belief
// propagation and annealing begin once the other heuristics have cost much, or one dive would.
inline constexpr double kWideGap = 0.25;             // share of the best matching's total
inline constexpr Work kFewTerms = 64;                // per assignment
inline constexpr Work kMostBeliefTerms = 1'000'000;  // each takes 56 bytes in every slot
inline constexpr Work kBeforeBeliefs = 10'000'000;   // work
inline constexpr Work kDiveWork = 500;               // per assignment and reward, roughly
inline constexpr Work kBeliefsToOthers = 4;          // their work, as a multiple of the others'
inline constexpr Work kWideGapStep = 8'000'000;      // work, after which a run is interrupted
// Logarithms are to base 2. A run draws that of a typical reward's factor from this range.
inline constexpr double kWarmBeliefs = 8, kColdBeliefs = 11;
// An assignment's weight is multiplied by a power of its last chance, which rises to this over the
// logarithm that was drawn.
inline constexpr double kReinforcement = 2.3;
inline constexpr int kBeliefSweeps = 70, kSweepsPerRounding = 7;  // it rounds in the second half
inline constexpr float kBeliefStep = 0.8f;    // share of the way to a message's new value
inline constexpr double kBeliefNoise = 0.15;  // in the logarithms; it makes runs differ
// Assignments whose chance has a logarithm below these are given up, or left out in rounding.
inline constexpr float kHopeless = -16, kUnlikely = -7;
inline constexpr int kSweepsWithAll = 6;
// An annealing gets half as much work as all runs before it, within these limits.
inline constexpr Work kShortestAnnealing = 2'000'000, kLongestAnnealing = 50'000'000;
// While each node has one move, so many go well uphill, at first and at last.
inline constexpr double kHotUphill = 0.15, kColdUphill = 0.03;
inline constexpr double kSteep = 3;         // temperatures that a move loses to be well uphill
inline constexpr double kFirstHeat = 0.16;  // share of a typical reward
inline constexpr int kStageMoves = 4096;    // between two changes of the temperature,
inline constexpr double kHeatStep = 0.01;   // which are at most this share of it
inline constexpr int kBlindEvery = 32;      // one move in so many offers any assignment

// In branching, an assignment without rewards counts as earning this share of a typical one.
inline constexpr double kLeastEarned = 0.01;

}  // namespace ugm::tuning::two_sided
