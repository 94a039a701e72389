// Lower bounds that need no table of terms. For models with networks.
#pragma once

#include "model/networks.hpp"

namespace ugm::align {

// Gives each flow the distance that suits it best. It takes one pass, and heeds no limit.
Sum bound_by_extremes(const Model& model);

// Pairs the largest flows with the shortest distances, wherever they are. For two graphs, that is
// the smaller one's number of edges.
Sum bound_by_entries(const Model& model, Budget& budget);

// The Gilmore-Lawler bound does the same within the rows of each node and label. Returns a linear
// problem in which no matching costs more than in the model.
Model gilmore_lawler(const Model& model, Budget& budget);
double gilmore_lawler_work(const Model& model);

}  // namespace ugm::align
