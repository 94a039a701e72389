// The numbers that steer the semidefinite engine. They decide only how soon an answer is found.
#pragma once

#include "core/budget.hpp"
#include "core/total.hpp"

namespace ugm::tuning::semidefinite {

inline constexpr Work kProductsPerWork = 13;  // of floats, within a product of matrices

// A step. T moves by this multiple of Y - R; at 2 it would no longer converge.
inline constexpr float kRelaxation = 1.8f;
// G has kLeastRank columns, and this share of its rows. More would raise the bound by little.
inline constexpr int kLeastRank = 4;
inline constexpr float kRankShare = 0.2f;
// G's step is damped by about R's largest eigenvalue but for the leading ones, which are tracked.
inline constexpr int kLeading = 16;
inline constexpr float kDampingShare = 0.7f;   // of that eigenvalue; below a half, G oscillates
inline constexpr float kDampingKept = 0.7f;    // the estimate falls by at most this factor a step
inline constexpr float kLeastDamping = 0.06f;  // share of the largest eigenvalue of all
inline constexpr int kSettlingSteps = 2;       // for the leading vectors alone, after a change
inline constexpr float kAstray = 1e7f;         // an entry of this size means divergence

// The start.
inline constexpr float kConstantScale = 0.9f;  // beside the variables' mean scale of 1
inline constexpr float kFirstPenalty = 2;      // times the norm of the curved costs, per node
inline constexpr float kLeastCurved = 1e-3f;   // share of the costs' norm that counts as curved
inline constexpr float kFirstStir = 0.3f;      // the length of G's random columns
inline constexpr float kStir = 0.02f;          // the same after a change, per root of the damping
// A subproblem starts afresh once its costs' spread has shrunk by this factor.
inline constexpr Total kAfreshBelow = 100;
// Up to so many rows, the bound without any multipliers and more branching are quicker.
inline constexpr int kFewRows = 17;

// Rescaling. A variable's scale is (curvature / marginal) ^ kScalePower, each as a share of its
// mean and with a floor added.
inline constexpr float kScalePower = 0.25f;
inline constexpr float kLeastCurvature = 0.02f;
inline constexpr float kLeastMarginal = 0.05f;
// The penalty keeps the norm of R at this share of that of G G'. The bound needs a feasible dual
// more than it needs a feasible Y.
inline constexpr float kBalance = 0.2f;
inline constexpr float kMostRescaling = 2;      // factor on a scale, at one time
inline constexpr float kMostPenaltyChange = 3;  // the same for the penalty
inline constexpr int kRescaleEvery = 28;        // steps
inline constexpr int kRescaleAfter = 15;        // steps, for a rescaling just before branching

// An iteration ends with a bound, which costs about two steps.
inline constexpr int kFirstSteps = 12;  // after a restriction
inline constexpr int kFewestSteps = 5;
inline constexpr int kMostSteps = 16;
// A subproblem goes on while its bound would reach the limit within kHorizon steps, at its pace
// since this share of its steps.
inline constexpr double kWindow = 0.7;
inline constexpr int kLeastSteps = 24;
inline constexpr double kHorizon = 150;
// Bans gain less. They get steps only once they have removed this much of a line's marginals.
inline constexpr double kBannedMass = 0.8;
inline constexpr int kLeastBanSteps = 16;
inline constexpr double kBanHorizon = 60;

// What taking a variable is thought to gain: see branching.hpp.
inline constexpr double kWeightPower = 0.5;
inline constexpr double kMarginalPower = 0.35;
inline constexpr double kMarginalFloor = 0.01;
inline constexpr double kGainWeight = 2;  // the usual gain shrinks a subtree by e to this power

// The root ascends while the last quarter of its iterations has gained this share of the gap.
inline constexpr double kRootGain = 0.04;
inline constexpr std::size_t kLeastRootIterations = 6;
inline constexpr std::size_t kMostRootIterations = 50;
inline constexpr Work kUsualRootSteps = 150;
inline constexpr double kMostHeuristicShare = 0.5;  // of the work at the root

}  // namespace ugm::tuning::semidefinite
