// Makes and measures the matrices of `Graphs`.
#pragma once

#include "alignment/graphs.hpp"

namespace ugm::align {

// The mean size of the entries that are not zero. In a dense matrix, where only their differences
// count, it is twice their mean distance from their mean.
double typical_size(const Sparse<double>& matrix);

double flattened(double entry, double size);
bool varied(const std::vector<double>& entries);

// A mix of a layer's matrix and its transpose, padded to `size` rows, without what is `below`.
Sparse<double> mixed(const Network& network, int layer, double own, double mirror, int size,
                     Budget& budget, double below = -kInfinity);

// The lone costs of a network's links, padded to `size` rows. With `flat`, as of flattened entries.
Sparse<double> crowding(const Networks& networks, const Network& network, bool matters, bool flat,
                        int size, Budget& budget);

double heaviest_row(const Sparse<double>& matrix);
double largest(const std::vector<double>& costs);
std::vector<double> diagonal(const Network& network, int layer, double sign);

}  // namespace ugm::align
