// The numbers that steer the heuristics for flows times distances, each with its reason. Rewards
// and temperatures are in ordinary links' rewards, and a temperature is per factor of two.
#pragma once

#include "core/budget.hpp"

namespace ugm::tuning::align {

// With fewer labels, the tabu search alone finds the optimum at once.
inline constexpr int kLeastAligned = 24;
// In a matrix with more than this share of entries, a node is next to nearly every other.
inline constexpr double kDense = 0.4;
// Less than this, and than this share of the value, may be rounding.
inline constexpr double kLeastGain = 1e-9, kLeastRelativeGain = 1e-13;

// Traits. Those that look further, or that one lost link changes more, count for less.
inline constexpr double kTraitWeights[] = {1, 1, 0.5, 0.5};
inline constexpr Work kMostTriangleDegree = 200;  // beyond it, triangles cost much and tell little

// Growth. A link outweighs a usual difference in the traits, and the same colour outweighs both.
inline constexpr double kUnlikenessCost = 0.5, kColourWorth = 4;
inline constexpr int kMostRefinements = 64;      // only long paths need more
inline constexpr double kMostDenseGrowth = 1e8;  // work; on dense networks it is cubic

// The greedy matching of dense networks compares each node with fewer others, where nodes times
// labels times those would pass this. It then takes about a second.
inline constexpr double kGreedyProducts = 1e10;
inline constexpr Work kGreedyCellsPerEntry = 16;  // beyond it, the first bound would wait too long

// Soft assignment.
struct Annealing {
  int steps;
  float hot, cold;  // weights begin to gather at the first, and are nearly settled at the second
  float share;      // of a step in the running mean; more makes dense networks oscillate
  // In a dense network, a weight's own effect comes back to it from all sides. A negative pull
  // cancels that echo, and a positive one at the end breaks ties.
  float first_pull, last_pull;
  double longer, hotter;  // the doublings of `steps` and `hot` that later attempts range over
};
inline constexpr Annealing kSparseAnnealing{20, 0.7f, 0.15f, 0.6f, 0, 0, 2, 1.5};
inline constexpr Annealing kDenseAnnealing{40, 1, 0.2f, 0.3f, -3, 0.5f, 3, 3};
inline constexpr float kLeastHeat = 0.6f;  // of `hot`, in later attempts
// The first attempt on a large dense problem is cut to this work, but keeps so many steps.
inline constexpr double kFirstDenseWork = 2e9, kLeastSteps = 6;
// The traits get the weights started, and are gone after this share of the steps.
inline constexpr float kLikeness = 1.5f, kFaded = 0.7f;
// So many attempts start from the best matching, cooler by up to so many halvings.
inline constexpr double kWarmShare = 0.33, kWarmCooler = 1.5;
inline constexpr double kFlatShare = 0.75;  // square roots nearly always lead further
inline constexpr float kNoise = 0.02f;      // breaks symmetries, and is far below any temperature
// Scaling ends at this mean squared error of the labels' loads, since the next step goes on with
// it.
inline constexpr float kBalanced = 0.001f;
inline constexpr int kMostScalings = 10;  // cost about as much as the rest of a step
inline constexpr float kPricingHeat = 16;
inline constexpr Work kThreadWork = 400'000;  // a pass must outweigh starting a thread
// The memory of a soft assignment of everything: one at a time, or one on each slot.
inline constexpr double kWholeBytes = 1.7e9, kSlotBytes = 32e6;
inline constexpr double kCellsPerCandidate = 16;  // with fewer candidates, its work is wasted
// A piece has at most so many labels, which keeps it in the cache, and at least a quarter of that.
// Around each lost link it takes from 1 to 2^6 of them.
inline constexpr double kLargestPiece = 512, kLargestPieceShare = 0.7;
inline constexpr double kPieceHalvings = 2, kPatchDoublings = 6;

// The tabu search. A run ends after this many moves per node without a gain, and the next begins
// with such a share of the nodes swapped.
inline constexpr double kPatience = 20, kLeastShake = 0.15, kMostShake = 0.5;
inline constexpr double kMostTabuCells = 3e7;  // of 24 bytes each

// The sparse search. Hotter sweeps melt what is right; a run's heat is a half to all of this.
inline constexpr double kWarmSweeps = 20, kSweepHeat = 0.4;
inline constexpr double kIdleVisits = 0.1;  // nodes that lack nothing must still make way sometimes
inline constexpr int kRandomSwaps = 4;      // per visit, for costs that are best avoided
inline constexpr Work kVisitWorkPerNode = 20;

// Iterated local search. A step is an eighth of the work so far, within these limits.
inline constexpr Work kShortestStep = 1000, kLongestStep = 500'000;
inline constexpr double kShortEffort = 0.2;  // an annealed matching needs little more
inline constexpr double kMostFavour = 4;     // for a way of disturbing that gains
// Dense problems have deep valleys. A search that has stalled for so many runs, and for as long as
// it had gained, begins anew.
inline constexpr int kStalledRuns = 16;

// The schedule. On sparse networks the improvers get these shares of an annealing's work before the
// first, and after each.
inline constexpr double kBeforeAnnealing = 0.1, kBetweenAnnealings = 0.5;
inline constexpr double kLongSoftStep = 5e7;  // work; after such a step, rounding costs little
inline constexpr Work kWorkPerOffer = 10;     // in evaluations of the energy
// Two searches run side by side after some eight runs, and work that outweighs a thread.
inline constexpr double kSlotWorkPerCube = 400, kSlotWorkPerLink = 2e4, kLeastSlotWork = 1e7;
// Before the Gilmore-Lawler bound, the heuristics get this multiple of its work, since on graphs it
// seldom adds to the first bound.
inline constexpr double kBeforeRows = 4;
// Then they run alone for this much work per term and label: the larger the problem, the less
// likely a proof.
inline constexpr double kHeuristicsAlone = 6;
// No table of all assignments is made beyond this: as a model and on a grid, each takes some 40
// bytes.
inline constexpr double kMostLinearCells = 3e7;

}  // namespace ugm::tuning::align
