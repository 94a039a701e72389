#include "semidefinite/branching.hpp"

#include <cmath>

#include "semidefinite/tuning.hpp"

namespace ugm::semidefinite {

int choose_line(const Remainder& rest, const std::vector<Estimate>& estimates) {
  using namespace tuning::semidefinite;
  const Lifted& lifted = rest.lifted();
  std::vector<double> weight(lifted.lines()), effort(lifted.lines(), kInfinity);
  double usual = 1e-30;
  for (int a : rest.free) {
    const double share = estimates[a].marginal * estimates[a].curvature;
    usual += share / rest.node_lines;
    for (int line : lifted.variables[a].lines)
      if (line != kNone) weight[line] += share;
  }
  const double even = 1.0 / rest.node_lines + kMarginalFloor;
  for (int a : rest.free) {
    const double marginal = estimates[a].marginal;
    double gain =
        std::sqrt(1 - marginal) * std::pow(even / (marginal + kMarginalFloor), kMarginalPower);
    for (int line : lifted.variables[a].lines)
      if (line != kNone) gain *= std::pow(weight[line] / usual, kWeightPower);
    const double size = gain > 0 ? std::exp(-kGainWeight * gain) : 1;  // for NaN too
    for (int line : lifted.variables[a].lines)
      if (line != kNone) effort[line] = (effort[line] < kInfinity ? effort[line] : 0) + size;
  }
  return static_cast<int>(std::min_element(effort.begin(), effort.end()) - effort.begin());
}

int choose_variable(const Remainder& rest, const std::vector<Estimate>& estimates, int line) {
  int chosen = kNone;
  for (int a : rest.free) {
    const auto [node, label] = rest.lifted().variables[a].lines;
    if (node != kNone && (node == line || label == line) &&
        (chosen == kNone || estimates[a].marginal > estimates[chosen].marginal))
      chosen = a;
  }
  return chosen;
}

}  // namespace ugm::semidefinite
