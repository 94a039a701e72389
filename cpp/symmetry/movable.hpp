// A quick look at which nodes and labels a symmetry might move. Most models end here.
#pragma once

#include <vector>

#include "core/budget.hpp"
#include "model/model.hpp"

namespace ugm {

// A flag for each node and each label. A side on which nothing can move is empty.
struct Movable {
  std::vector<char> nodes, labels;
};

Movable movable_in(const Model& model, Budget& budget);

}  // namespace ugm
