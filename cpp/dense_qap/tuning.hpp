// The numbers that steer the search for dense flows times distances. They decide only how soon an
// answer is found.
#pragma once

#include "core/budget.hpp"

namespace ugm::tuning::dense_qap {

// The temperature of the soft minima is the lesser of two. Hotter steps converge sooner but to a
// lower bound, so a subproblem cools after its first iterations.
inline constexpr float kHeatPerGap = 0.19f;     // share of the gap per free node
inline constexpr float kHeatPerSpread = 0.14f;  // share of the costs' standard deviation
inline constexpr float kHotIterations = 6;      // before it cools
// The multipliers move by this multiple of their step. At 1.5, sparse flows oscillate.
inline constexpr float kOvershoot = 1.25f;
inline constexpr int kSweeps = 2;  // for each bound, which costs about as much as one
// An assignment hands on this multiple of its excess, which offsets the smoothing's pull towards
// equal shares. At 2, the smoothed problem is no longer strictly convex.
inline constexpr float kSharpness = 1.6f;
// An assignment with an excess of more temperatures than this has next to no weight. It keeps the
// rest, which helps to prune it.
inline constexpr float kMostExcess = 12;
// A node is offered this share of its slack with a later one: over half, as it takes only minima.
inline constexpr float kFirstShare = 0.7f;
// An iteration that gains less than this share of the gap is worth less than branching.
inline constexpr double kPayingGain = 0.6;
// Taking an assignment of mean interaction is thought to shrink the subtree by e to this power.
inline constexpr float kInteractionWeight = 2;
// Once the costs' range has fallen to this share, the multipliers have lost the digits that the
// rest needs, and start from zero.
inline constexpr double kAfreshBelow = 0x1p-8;

// A tree proves more than a long ascent at the root. But the root's bound is all that a large
// problem gets, so its ascent goes on beside the tree.
inline constexpr int kFirstRootIterations = 20;   // before the tree starts
inline constexpr int kMostRootIterations = 300;   // by which it has converged
inline constexpr double kRootAscentShare = 0.15;  // of the engine's work

}  // namespace ugm::tuning::dense_qap
