// The settings of the search for subgraphs.
#pragma once

#include "core/budget.hpp"

namespace ugm::tuning::subgraph {

// A domain of at most so many labels restricts those of the node's neighbours.
inline constexpr unsigned kSmallDomain = 8;
// Beyond this, an embedding is searched by walking alone.
inline constexpr double kMostFilterBytes = 4e8;
// Else the walk gets this multiple of the filters' work first, and this much more for each node of
// each embedding that it lists.
inline constexpr double kWalkBeforeFilters = 0.5;
inline constexpr Work kWalkPerNode = 300;

// Cycles that match are looked for through at most so many pairs of links, with so many steps.
inline constexpr double kCyclePairs = 100'000;
inline constexpr int kCycleSteps = 2'000'000, kCycleStepsPerPair = 2000;

// Symmetries are looked for once a search has done this multiple of that work, and an orbit once
// its assignment's branch has taken this multiple of an orbit's work.
inline constexpr Work kSearchPerSymmetry = 4;
inline constexpr Work kLargestOrbit = 10'000'000;

// Lanes. Their number does not depend on the threads, and neither does the answer.
inline constexpr int kSearchers = 16, kDivers = 4;
inline constexpr std::size_t kQueue = 64;         // branches that one may get for a round
inline constexpr double kLaneBytes = 1e9;         // for all searchers
inline constexpr Work kWorkPerLane = 10'000'000;  // another one opens after each so much
inline constexpr Work kShortestSlice = 200'000, kLongestSlice = 2'000'000;
inline constexpr Work kWorkForThreads = 2'000'000;  // a shorter round is not worth starting any

// Probes estimate the size of the tree.
inline constexpr Work kSearchPerProbing = 50;      // the search's work, as a multiple of theirs
inline constexpr Work kSearchPerProbe = 20;        // and of the longest one's,
inline constexpr Work kLongestProbe = 20'000'000;  // which a time limit has to wait for
inline constexpr int kLeastProbes = 4;      // for a forecast, unless one has found the tree vast
inline constexpr double kVastTree = 1e18;   // work, at which a probe ends
inline constexpr int kMostSiblings = 1000;  // that it goes through

// Dives get a share of the search's work. Beyond that, they get up to as much as the search: for
// a while, and for a multiple of what they took to find their last gain.
inline constexpr Work kBeforeDives = 300'000;
inline constexpr double kDiveShare = 0.1, kRestartShare = 0.5;
inline constexpr Work kEarlyDives = 5'000'000, kPatience = 2;
inline constexpr Work kHuntingCut = 20;  // divides the searchers' slices while the dives hunt
// The length of one, which grows with the work of valuing a matching.
inline constexpr Work kDiveWork = 10'000, kDiveWorkPerValue = 5, kRestartWork = 100'000;
inline constexpr int kPatiencePerNode = 20;  // dives without a rise, before a fresh start
inline constexpr double kStepsDown = 0.02;   // the share of dives that may end a little lower

}  // namespace ugm::tuning::subgraph
