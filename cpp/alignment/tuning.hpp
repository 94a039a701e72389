// The numbers that steer the heuristics for flows times distances. Rewards and temperatures are in
// units of a typical link's reward. One temperature more in reward doubles a weight.
#pragma once

#include "core/budget.hpp"

namespace ugm::tuning::align {

// With fewer labels than this, the tabu search alone finds the optimum at once.
inline constexpr int kLeastAligned = 24;
// In a matrix with more than this share of entries, a node is next to nearly every other.
inline constexpr double kDense = 0.4;
// A gain below the sum of these two may be rounding.
inline constexpr double kLeastGain = 1e-9;           // rewards
inline constexpr double kLeastRelativeGain = 1e-13;  // share of the value

// Traits that look further, or that one lost link changes more, count for less.
inline constexpr double kTraitWeights[] = {1, 1, 0.5, 0.5};
// Beyond this mean degree, counting triangles costs much and tells little.
inline constexpr Work kMostTriangleDegree = 200;

// In a growing matching, a link outweighs a usual difference in the traits, and the same colour
// outweighs both.
inline constexpr double kUnlikenessCost = 0.5;   // rewards per unit of difference
inline constexpr double kColourWorth = 4;        // rewards
inline constexpr int kMostRefinements = 64;      // rounds; only long paths need more
inline constexpr double kMostDenseGrowth = 1e8;  // work; on dense networks it is cubic

// In a vote, a node keeps this many labels.
inline constexpr int kShortlist = 4;
// Few shared links prove little, so each profile counts as this many typical entries longer.
inline constexpr double kProfilePrior = 4;
inline constexpr std::size_t kMoreWitnesses = 3;  // times as many in the next vote, up to all
// A node hears this many witnesses at first, and so many times more each time that the votes stall.
inline constexpr Work kFirstHeard = 48, kMoreHeard = 4;
inline constexpr double kFewNeighbours = 20;  // a witness with fewer is hardly any better
// They stall if one gains less than this share of the rewards, and end if it moves fewer nodes too.
inline constexpr double kLeastVoteGain = 0.02;
// Where a growth takes more work than this, votes spread from the seeds first.
inline constexpr double kLongGrowth = 1e8;

// A network lies within another if it has up to so many nodes, with this many times as many labels.
inline constexpr int kMostNodesWithin = 300;
inline constexpr double kLeastRoom = 1.5;
// Up to so many assignments, the tabu search then does better than the sparse one.
inline constexpr double kFewCellsWithin = 5e4;
inline constexpr std::size_t kFirstBeam = 256, kWidestBeam = 65'536;  // partial matchings
inline constexpr double kBeamGrowth = 1.5;                            // from one search to the next
// Once so many nodes are placed, a right partial matching stands out, and the beam narrows.
inline constexpr std::size_t kWideLevels = 9;
inline constexpr double kTaper = 0.6;           // per level
inline constexpr double kNarrowest = 1.0 / 64;  // share of its width
inline constexpr double kLackingCost = 0.25;    // rewards per link that a label has too few
inline constexpr Work kFewLinkedLabels = 4;     // times fewer than all, so that only they are tried

// The greedy matching of dense networks compares each node with only as many others as keep it to
// this many multiplications, which take about a second.
inline constexpr double kGreedyProducts = 1e10;
// With more assignments than this per entry of the matrices, it would delay the first bound.
inline constexpr Work kGreedyCellsPerEntry = 16;

// Soft assignment.
struct AnnealingSettings {
  int steps;
  float hot;    // the temperature at which weights begin to gather
  float cold;   // and that at which they are nearly settled
  float share;  // of a step in the running mean; more makes dense networks oscillate
  // In a dense network, a weight's own effect comes back to it from all sides. A negative pull
  // cancels that echo, and a positive one at the end breaks ties.
  float first_pull;  // rewards
  float last_pull;   // rewards
  double longer;     // the doublings of `steps` that later annealings range over
  double hotter;     // and those of `hot`
};
inline constexpr AnnealingSettings kSparseAnnealing{20, 0.7f, 0.15f, 0.6f, 0, 0, 2, 1.5};
inline constexpr AnnealingSettings kDenseAnnealing{40, 1, 0.2f, 0.3f, -3, 0.5f, 3, 3};
inline constexpr float kLeastHeat = 0.6f;  // share of `hot`, in later annealings
// The first annealing of a large dense problem is cut short.
inline constexpr double kFirstDenseWork = 2e9;  // work
inline constexpr double kLeastSteps = 6;        // that it keeps all the same
// The traits get the weights started, and then fade.
inline constexpr float kLikeness = 1.5f;  // rewards per unit of difference, at first
inline constexpr float kFaded = 0.7f;     // share of the steps after which they are gone
// Some annealings start from the best matching, and cooler.
inline constexpr double kWarmShare = 0.33;  // of all annealings
inline constexpr double kWarmCooler = 1.5;  // halvings of `hot`, at most
// This share of the annealings uses the entries' square roots, which nearly always lead further.
inline constexpr double kFlatShare = 0.75;
inline constexpr float kNoise = 0.02f;  // rewards; breaks symmetries, far below any temperature
// Sinkhorn's scaling may end early, since the next step goes on with it.
inline constexpr float kBalanced = 0.001f;  // mean squared error of the labels' loads
inline constexpr int kMostScalings = 10;   // rounds, which cost about as much as the rest of a step
inline constexpr int kCrowdingRounds = 8;  // per step; the next goes on with them too
// The first prices are found at this multiple of the temperature, where they move fast.
inline constexpr float kPricingHeat = 16;
inline constexpr Work kThreadWork = 400'000;  // work of a pass that outweighs starting a thread
// The memory of a soft assignment of all nodes.
inline constexpr double kWholeBytes = 1.7e9;  // if one runs at a time
inline constexpr double kSlotBytes = 32e6;    // if each slot may run one
// With more pairs of a node and a label than this per allowed one, most of its work is wasted.
inline constexpr double kCellsPerCandidate = 16;
// A piece is a part of the matching that is annealed anew.
inline constexpr double kLargestPiece = 512;       // labels, which keeps it in the cache
inline constexpr double kLargestPieceShare = 0.7;  // of the free labels
inline constexpr double kPieceHalvings = 2;        // of that size, at most
inline constexpr double kPatchDoublings = 6;       // of 1: labels around each lost link

// A run of the tabu search ends after this many moves per node without a gain.
inline constexpr double kPatience = 20;
// The next begins with some nodes swapped at random.
inline constexpr double kLeastShake = 0.15;    // swaps per free node
inline constexpr double kMostShake = 0.5;      // swaps per free node
inline constexpr double kMostTabuCells = 3e7;  // nodes times labels, of 24 bytes each

// A run of the sparse search begins warm. Hotter sweeps would melt what is right.
inline constexpr double kWarmSweeps = 20;  // at full effort
inline constexpr double kSweepHeat = 0.4;  // temperature; a run takes a half to all of it
// With weights, light nodes are the least sure and the quickest to visit. Half of the full runs
// move only this share of the nodes, for longer and cooler.
inline constexpr double kLightShare = 0.25;
inline constexpr double kLightSweeps = 200, kLightHeat = 0.1;
// Nodes that lack nothing must make way sometimes, so this share of them is visited too.
inline constexpr double kIdleVisits = 0.1;
inline constexpr int kRandomSwaps = 4;         // per visit, for costs that are best avoided
inline constexpr Work kVisitWorkPerNode = 20;  // work between two copies of the best matching

// A step of the iterated local search is an eighth of its work so far, within limits.
inline constexpr Work kShortestStep = 1000;    // work
inline constexpr Work kLongestStep = 500'000;  // work
inline constexpr double kShortEffort = 0.2;    // share of a full run, after an annealing
// A way of disturbing that has gained gets up to this multiple of another's work.
inline constexpr double kMostFavour = 4;
// Dense problems have deep valleys. A search that has stalled for this many runs, and for as long
// as it had gained, begins anew.
inline constexpr int kStalledRuns = 16;

// The local searches take turns with the annealings of all nodes.
inline constexpr double kBeforeAnnealing = 0.1;    // share of the first one's work, if sparse
inline constexpr double kBetweenAnnealings = 0.5;  // share of the last one's work
inline constexpr double kLongSoftStep = 5e7;       // work; after such a step, rounding costs little
// A long descent hands in its matching after as much work as this many evaluations of the energy.
inline constexpr Work kWorkPerOffer = 10;
// Two searches run side by side after some eight runs, and work that outweighs a thread.
inline constexpr double kSlotWorkPerCube = 400;  // work per nodes^2 * labels, if dense
inline constexpr double kSlotWorkPerLink = 2e4;  // work per flow, if sparse
inline constexpr double kLeastSlotWork = 1e7;    // work on top of either
// A difference first has its overlap aligned, with the work of so many annealings, up to a limit.
inline constexpr double kOverlapAnnealings = 7, kMostOverlapWork = 2e9;
// Before the Gilmore-Lawler bound, the heuristics get this multiple of its work, since on graphs it
// seldom adds to the first bound.
inline constexpr double kBeforeGilmoreLawler = 4;
// Then they run alone for this much work per term and label: the larger the problem, the less
// likely a proof.
inline constexpr double kHeuristicsAlone = 6;
// No table of more assignments than this is made. As a model and on a grid, each takes 40 bytes.
inline constexpr double kMostLinearCells = 3e7;

}  // namespace ugm::tuning::align
