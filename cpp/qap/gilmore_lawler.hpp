// The Gilmore-Lawler bound: each node pairs its largest flows with its label's shortest distances.
#pragma once

#include "core/budget.hpp"
#include "model/model.hpp"

namespace ugm::qap {

// A linear problem in which no matching costs more than in the model, which is in Koopmans form.
Model gilmore_lawler(const Model& model, Budget& budget);

}  // namespace ugm::qap
