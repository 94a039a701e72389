// Approaches the program's optimum by restarted, reflected Halpern steps of the primal-dual hybrid
// gradient (Lu and Yang 2024), in floats.
#pragma once

#include "two_sided/layout.hpp"

namespace ugm::two_sided {

// Takes `steps` steps that are anchored at the point, and moves it to their end. `balance` is the
// ratio of a typical change of a price to that of an amount; the one for the next run is returned.
double run_halpern(const Program& program, const Layout& layout, const SaddleKernels& kernels,
                   int steps, double balance, Point& point, Budget& budget);

}  // namespace ugm::two_sided
