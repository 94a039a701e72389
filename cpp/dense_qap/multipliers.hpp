// The two sweeps over a remainder's nodes. Their results are indexed [i, s].
//
// docs/qap.md defines the slack. `paid[i,s]` is the sum of an assignment's multipliers, and
// softmin(x) = -temperature * log2(sum of 2^(-x / temperature)). A sweep visits one node i of the k
// at a time, with its labels as the vector's lanes:
//
//   low[j,s]        = softmin over t of slack[i,s,j,t]
//   total[s]        = (unary[i,s] - price[s] + paid[i,s] + sum of low[j,s]) * sharpness / (k - 1)
//   excess[s]       = min(total[s] - softmin(total), most_excess)
//   by_node[i,j,s] += overshoot * (low[j,s] - excess[s])
//
// Then it does the same for by_label, with soft minima over j. A label's price collects what it has
// paid the taken assignments, so that taking one disturbs the other multipliers little.
#pragma once

#include "dense_qap/remainder.hpp"
#include "kernels/kernels.hpp"

namespace ugm::dense_qap {

// Moves the multipliers towards a higher bound. The less an assignment's `excess`, the larger its
// share in the relaxation's solution.
void smooth_sweeps(Remainder& rest, const QapKernels& kernels, float temperature,
                   std::vector<float>& excess, Budget& budget);

// Linear costs that, with the remainder's constant, are below every matching's total.
std::vector<Total> settled_costs(Remainder& rest, const QapKernels& kernels, Budget& budget);

}  // namespace ugm::dense_qap
