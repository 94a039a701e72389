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

}  // namespace ugm::tuning
