// What the costs themselves say about how small a gap has to be.
#pragma once

#include "core/budget.hpp"
#include "model/model.hpp"

namespace ugm {

struct Scale {
  // A difference between two of the lowest costs of one node or table. Neither an offset nor a
  // huge cost raises it. 0 if all matchings cost the same.
  double ordinary = 0;
  // The energies of any two matchings differ by a multiple of `unit`, give or take 2 * `error`,
  // which is 0 for integers and tiny for decimals. 0 if there is no such unit.
  double unit = 0, error = 0;
};

// A unit counts only if rounding errors are below this share of it.
inline constexpr double kUnitMargin = 0x1p-10;

struct CostStatistics;

// A unit counts only if its error is within the tolerance.
Scale scale_of(const Model& model, const CostStatistics& statistics, double tolerance,
               Budget& budget);

// The greatest number of which both are exact multiples.
double common_unit(double a, double b);

}  // namespace ugm
