// The numbers that steer the tree and the heuristics' share of the work. They decide only how soon
// an answer is found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

namespace heuristics {
// The heuristics' share of all work at the root, where a better matching prunes more.
inline constexpr double kRootShare = 0.2;
// In the tree, their share is half of the relative gap: the wider the gap, the less the tree finds
// by itself.
inline constexpr double kLeastShare = 0.1;  // of all work
inline constexpr double kMostShare = 0.75;  // of all work
// They count as successful until they have done this multiple of the work up to their last success.
inline constexpr Work kPersistence = 3;
inline constexpr double kFadedShare = 0.03;  // of all work, long after a tabu search's last success
// Beside a specialist, which finds far more, an engine's own heuristic gets one step in this many.
inline constexpr int kGeneralEvery = 8;
}  // namespace heuristics

namespace root {
// Without a tree, ascent is all there is. It ends after a series of rounds that gain little.
inline constexpr int kIdleRounds = 20;     // rounds in a row
inline constexpr double kIdleGain = 1e-6;  // share of the gap, per round
// A search that goes on from a saved one turns to its tree once this share of its limit is gone.
inline constexpr double kResumedShare = 0.3;
// A worker hands its share back only once its tree has had this multiple of all other work.
inline constexpr Work kTreeBeforePause = 2;
}  // namespace root

namespace tree {
// The tree is searched in rounds, and a round is divided into slots that threads can run at once.
// Slots learn of each other's matchings only between rounds, so a round is a small part of the
// work so far.
inline constexpr Work kRoundsPerDoubling = 4;     // rounds, while the work doubles
inline constexpr Work kShortestSlot = 1'000'000;  // work; it must outweigh starting a thread
inline constexpr Work kLongestSlot = 4'000'000;   // work; short enough to wait for
inline constexpr int kMostSlots = 64;       // per round on any number of threads, so answers agree
inline constexpr Work kEvenSlots = 16;      // per round, for threads to end it nearly together
inline constexpr Work kHeuristicSlots = 8;  // per round; few, since an improver learns as it goes
// Where one iteration outlasts many slots, a round has fewer, so that subproblems end one by one.
inline constexpr Work kHeavyIteration = 8 * kLongestSlot;
inline constexpr Work kHeavyRoundsPerDoubling = 16;
inline constexpr std::size_t kSubproblemsPerSlot = 16;  // enough that no slot runs dry
// A slot may run this many seconds past the time limit, to hand in its results.
inline constexpr double kGraceSeconds = 0.005;
// Work in the tree before an executor gets it. A shorter search ends sooner at home.
inline constexpr Work kBeforeWorkers = 100'000'000;
// Best-first search raises the bound but widens the frontier. Past either limit, the deepest
// subproblems go first.
inline constexpr std::size_t kWideFrontier = 4096;  // subproblems
inline constexpr double kBestFirstMemory = 0.1;     // share of the memory that the frontier may use
}  // namespace tree

// These decide when a solve without a limit gives up. `python -m bench.figures` checks them.
namespace forecast {
inline constexpr Work kFirst = 20'000'000;  // work; a shorter solve makes no forecast
inline constexpr Work kPerDoubling =
    5;  // the next comes once the work has grown by one part in so many
inline constexpr double kNever = 1e30;  // work; no forecast is higher
// Without a tree, the bound is thought to go on rising with the logarithm of the work.
inline constexpr Work kFirstTrend = 200'000'000;  // work

// The size of a tree is worked out at so many gaps,
inline constexpr int kBands = 32;
inline constexpr int kLeastVisits = 32;            // each from at least so many visits.
inline constexpr std::size_t kVisitsPerBand = 64;  // that are kept
// Where bounds seldom rise, the visits may speak of an endless tree. So of two children, at most
// this many are thought to stay in their band.
inline constexpr double kMostAgain = 0.8;
inline constexpr double kMostOverhead = 3;  // all work, as a multiple of that in the tree

// A proof is out of reach if its forecast exceeds the default limit by a margin: kLeastMargin, plus
// (kMature / work so far) ^ kYouthPower.
inline constexpr double kLeastMargin = 3, kMature = 9e8;
inline constexpr int kYouthPower = 4;
// Where the relative gap is narrow, as between molecules, one better matching shrinks the tree by
// many orders. There the margin is multiplied by (kWideGap / relative gap) ^ kNarrownessPower.
inline constexpr double kWideGap = 0.3;
inline constexpr int kNarrownessPower = 16;
// If a few heavy assignments hold the gap open, the tree seems endless until they are settled. In a
// small problem that may end the proof, so no forecast counts before kSmallTrial work. Beyond
// kSmallPairs pairs of a node and a label, that falls with their fourth power.
inline constexpr double kSmallTrial = 5e8, kSmallPairs = 400;

// The heuristics have dried up once the work is this multiple of that up to their last gain.
inline constexpr double kPatience = 1.3;
inline constexpr double kLeastGain = 0.03;  // share of the gap, for a gain to count
// But a solve of n nodes and labels gets kSmallPatience * n^6 work up to n = 40, kMiddlePatience up
// to n = 230, and then kLargePatience * n^2. A hunt gets at least a share of that.
inline constexpr double kSmallPatience = 0.22, kMiddlePatience = 9.2e8, kLargePatience = 17'500;
inline constexpr double kHuntShare = 0.27;
inline constexpr Work kHuntToOthers =
    4;  // a hunt's work, as a multiple of all other work meanwhile
}  // namespace forecast

}  // namespace ugm::tuning
