// The two-sided bound for flows times distances, in memory of the order n^3. See docs/qap.md.
#pragma once

#include "costs/products.hpp"
#include "kernels/kernels.hpp"
#include "search/relaxation.hpp"

namespace ugm::dense_qap {

// For at most kMaxQapSize nodes.
std::unique_ptr<Relaxation> relax(std::shared_ptr<const Products> products,
                                  const KernelSet& kernels);

}  // namespace ugm::dense_qap
