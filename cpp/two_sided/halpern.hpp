// Approaches the program's optimum by restarted, reflected Halpern steps of the primal-dual hybrid
// gradient (Lu and Yang 2024), in floats.
#pragma once

#include "two_sided/layout.hpp"

namespace ugm::two_sided {

// One run, which is anchored at the point and moves it to its end. `balance` is the ratio of a
// typical change of a dual value to that of a primal value; the one for the next run is returned.
double run_halpern(const Program& program, const Layout& layout, const SaddleKernels& kernels,
                   double balance, Point& point, Budget& budget);

}  // namespace ugm::two_sided
