// The numbers that steer the search for dense flows times distances. They decide only how soon an
// answer is found.
#pragma once

#include <cstddef>

#include "core/budget.hpp"

namespace ugm::tuning {

namespace dense_qap {
// The temperature, as a share of the gap per free node, and at most of the costs' deviation. Hotter
// steps converge sooner but to a lower bound, so a subproblem cools after its first few iterations.
inline constexpr float kHeatPerGap = 0.19f, kHeatPerSpread = 0.14f, kHotIterations = 6;
inline constexpr float kOvershoot = 1.25f;  // at 1.5, sparse flows oscillate
inline constexpr int kSweeps = 2;           // for each bound, which costs about as much as one
// Assignments hand on more than their excess, which offsets the smoothing's pull towards equal
// shares. At 2, the smoothed problem is no longer strictly convex.
inline constexpr float kSharpness = 1.6f;
// In temperatures. An assignment with more has next to no weight, and the rest of its excess
// prunes.
inline constexpr float kMostExcess = 12;
// What a node is offered of its slack with a later one. Over half, because it takes only minima.
inline constexpr float kFirstShare = 0.7f;
// An iteration that gains less than this share of the gap is worth less than branching.
inline constexpr double kPayingGain = 0.6;
// How fast an assignment's subtree shrinks with the terms that it makes linear.
inline constexpr float kTangleWeight = 2;
// Multipliers that were made for far larger costs have lost the digits that the rest needs.
inline constexpr double kAfreshBelow = 0x1p-8;

// A tree proves more than a long ascent at the root. But the root's bound is all that a large
// problem gets, so its ascent goes on beside the tree, until it has converged.
inline constexpr int kFirstRootIterations = 20, kMostRootIterations = 300;
inline constexpr double kRootAscentShare = 0.15;

// In the tree, the tabu search gets this multiple of the work up to its last success,
inline constexpr double kTabuPersistence = 3;
inline constexpr double kLeastTabuShare = 0.03;  // or at least this share of all work
}  // namespace dense_qap

}  // namespace ugm::tuning
