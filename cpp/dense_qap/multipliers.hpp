// The two sweeps over a remainder's nodes. Their results are indexed [i, s].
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
