// The numbers that steer the tree and the heuristics' share of the work. They decide only how soon
// an answer is found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

namespace heuristics {
// Their share of all work at the root, where a better matching prunes more. In the tree it is half
// of the relative gap, within these limits: the wider the gap, the less the tree finds by itself.
inline constexpr double kRootShare = 0.2, kLeastShare = 0.1, kMostShare = 0.75;
inline constexpr Work kPersistence = 3;
inline constexpr int kGeneralEvery = 8;  // beside a specialist, which finds far more
}  // namespace heuristics

namespace root {
// Without a tree, ascent is all there is. It ends after this many rounds in a row that each close
// less than this share of the gap.
inline constexpr int kIdleRounds = 20;
inline constexpr double kIdleGain = 1e-6;
// A search that goes on from a saved one turns to its tree once this share of its limit is gone.
inline constexpr double kResumedShare = 0.3;
// A worker hands its share back only once its tree has had this multiple of all other work.
inline constexpr Work kTreeBeforePause = 2;
}  // namespace root

namespace tree {
// Slots learn of each other's matchings between rounds, so a round is a small share of the work
// so far. A slot's turn must outweigh starting a thread, and stay short enough to wait for.
inline constexpr Work kRoundsPerDoubling = 4;
inline constexpr Work kShortestSlot = 1'000'000, kLongestSlot = 4'000'000;
inline constexpr int kMostSlots = 64;       // whatever the number of threads, so answers agree
inline constexpr Work kEvenSlots = 16;      // with so many, threads end a round nearly together
inline constexpr Work kHeuristicSlots = 8;  // few, because an improver learns from step to step
inline constexpr double kGraceSeconds =
    0.005;  // past the time limit, for a slot to hand in its results
inline constexpr std::size_t kSubproblemsPerSlot = 16;  // enough that no slot runs dry
// Work in the tree before an executor gets it. A shorter search ends sooner at home.
inline constexpr Work kBeforeWorkers = 100'000'000;
// Best-first search raises the bound but widens the frontier. Past this many subproblems, or this
// share of the frontier's memory, the deepest go first.
inline constexpr std::size_t kWideFrontier = 4096;
inline constexpr double kBestFirstMemory = 0.1;
}  // namespace tree

}  // namespace ugm::tuning
