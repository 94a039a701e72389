// The numbers that steer the search for several graphs. They decide only how soon an answer is
// found.
#pragma once

#include "core/budget.hpp"

namespace ugm::tuning::multi {

// Without a time limit the pairs share these iterations, so that thousands take about a second.
inline constexpr Work kSharedIterations = 50'000;
inline constexpr Work kLeastIterations = 10;  // per pair: enough for a good matching, if no proof
inline constexpr Work kSetUpIterations = 25;  // cost as much as setting a solve up
// Pairs of networks share work instead, but each gets enough to anneal all its nodes twice.
inline constexpr Work kSharedNetworkWork = 2'000'000'000;
inline constexpr double kLeastNetworkWork = 2e7, kNetworkWorkPerAssignment = 1000;
inline constexpr Work kAlignmentIteration = 500'000;  // work, at least
// Under a time limit, the pairs of a spanning forest are solved first, and then the others.
inline constexpr double kForestShare = 0.3;  // of the time that is left
inline constexpr double kPairsShare = 0.6;   // of the time that is left then
// The first answer may take this many seconds under any limit: a late one is worth more than none.
inline constexpr double kGraceSeconds = 0.1;
// Without a time limit the moves get this work, or as much as the pairs took.
inline constexpr Work kSearchWork = 1'100'000'000;
// A move needs no proof, and more iterations than this seldom find it a better matching.
inline constexpr Work kMoveIterations = 25;
// In a move, a row may take some columns beyond those that the pairs suggest. Many narrow descents
// gain more than a few wide ones, so only the best start gets a wide one.
inline constexpr int kNarrowBreadth = 1;          // columns per row
inline constexpr int kWideBreadth = 8;            // columns per row
inline constexpr std::size_t kNetworkOffers = 8;  // labels that networks propose for each node
// Once enough fresh starts have ended at one energy, further ones seldom beat it. More graphs have
// more local optima.
inline constexpr int kAgreeingStarts = 3;          // at least
inline constexpr int kGraphsPerAgreeingStart = 4;  // for each further one
inline constexpr int kMostStarts = 16;             // whether or not they agree
// Groups of graphs that are moved in a round. Each move looks at up to half of all pairs.
inline constexpr int kMostGroups = 8;

}  // namespace ugm::tuning::multi
