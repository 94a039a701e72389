#include "edit_search/relaxed_costs.hpp"

#include <numeric>

#include "core/union_find.hpp"
#include "model/pace.hpp"

namespace ugm {
namespace {

constexpr double kWidestRange = 64;  // a cost above so many ordinary ones is lowered to that
constexpr double kHeadroom = 4;      // keeps a forbidden edit well above the dearest other
constexpr double kSmallestTop = 1e-280;

double step_for(const EditCosts& nodes, const EditCosts& edges) {
  double top = std::min(std::max(nodes.largest, edges.largest),
                        kWidestRange * std::min(nodes.ordinary, edges.ordinary));
  for (const EditCosts* costs : {&nodes, &edges})
    if (costs->negative) top = std::max(top, costs->largest);  // those cannot be cut off
  if (top == 0) top = 1;
  return std::ldexp(2 * kHeadroom, std::ilogb(std::max(top, kSmallestTop))) /
         RelaxedCosts::kLargest;
}

// A quotient may vanish, but its sign must not.
double steps_below(double value, double step) {
  return std::min(std::floor(value / step), value < 0 ? -1 : kInfinity);
}

WholeCosts in_steps(const EditCosts& costs, double step) {
  const auto steps = [&](double cost) {
    return static_cast<int>(std::min<double>(steps_below(cost, step), RelaxedCosts::kLargest));
  };
  WholeCosts whole;
  for (double cost : costs.remove) whole.remove.push_back(steps(cost));
  for (double cost : costs.insert) whole.insert.push_back(steps(cost));
  whole.substitute.reserve(costs.substitute.size());
  for (int remove : whole.remove)
    for (int insert : whole.insert) {
      const std::size_t cell = whole.substitute.size();
      Pace::step(cell, 5);
      whole.substitute.push_back(steps(costs.substitute[cell]));
      whole.dear |= whole.substitute.back() > remove + insert;
    }
  return whole;
}

int least_of(const std::vector<int>& costs) {
  return costs.empty() ? 0 : *std::min_element(costs.begin(), costs.end());
}

// The cheapest substitutions join kinds into classes.
UniformCosts made_uniform(const WholeCosts& costs) {
  const int n = static_cast<int>(costs.remove.size()), m = static_cast<int>(costs.insert.size());
  const int cheapest = least_of(costs.substitute);
  UnionFind joined(n + m);
  for (int a = 0; a < n; ++a) {
    Pace::spend(3 * Work{m});
    for (int b = 0; b < m; ++b)
      if (costs.substitution(a, b) == cheapest) joined.join(a, n + b);
  }
  UniformCosts uniform;
  std::vector<int> class_of(n + m, UniformCosts::kNoClass);
  for (int a = 0; a < n; ++a) {
    int& own = class_of[joined.find(a)];
    if (own == UniformCosts::kNoClass) own = uniform.classes++;
    uniform.class1.push_back(own);
  }
  for (int b = 0; b < m; ++b) uniform.class2.push_back(class_of[joined.find(n + b)]);
  constexpr int kNone = std::numeric_limits<int>::max();
  int across = kNone;
  for (int a = 0; a < n; ++a)
    for (int b = 0; b < m; ++b)
      if (uniform.class1[a] != uniform.class2[b])
        across = std::min(across, costs.substitution(a, b));
  uniform.remove = least_of(costs.remove);
  uniform.insert = least_of(costs.insert);
  const auto saving = [&](int cost) { return std::max(0, uniform.remove + uniform.insert - cost); };
  uniform.any = saving(across == kNone ? cheapest : across);
  uniform.alike = saving(cheapest) - uniform.any;
  return uniform;
}

}  // namespace

RelaxedCosts::RelaxedCosts(const EditCosts& node_costs, const EditCosts& edge_costs)
    : negative(node_costs.negative || edge_costs.negative),
      step_(step_for(node_costs, edge_costs)) {
  node_table = in_steps(node_costs, step_);
  nodes = made_uniform(node_table);
  edges = made_uniform(in_steps(edge_costs, step_));
  const auto each_cost = [&](auto visit) {
    for (auto* list : {&node_table.remove, &node_table.insert, &node_table.substitute})
      for (int& cost : *list) visit(cost);
    for (UniformCosts* own : {&nodes, &edges})
      for (int* cost : {&own->remove, &own->insert, &own->any, &own->alike}) visit(*cost);
  };
  int common = 0;
  each_cost([&](int cost) { common = common == 1 ? 1 : std::gcd(common, cost); });
  if (common > 1) each_cost([&](int& cost) { cost /= common; });
  common_ = std::max(common, 1);
}

bool RelaxedCosts::unrounded(const EditCosts& node_costs, const EditCosts& edge_costs) const {
  const auto whole = [&](double cost) {
    const double steps = cost / step_;
    return steps >= kLargest || steps == static_cast<int>(steps);
  };
  for (const EditCosts* costs : {&node_costs, &edge_costs})
    for (const auto* list : {&costs->remove, &costs->insert, &costs->substitute})
      if (!std::all_of(list->begin(), list->end(), whole)) return false;
  return true;
}

std::int64_t RelaxedCosts::units(double distance) const {
  constexpr double kBeyondAll = 1e15;  // steps
  const auto steps =
      static_cast<std::int64_t>(std::clamp(steps_below(distance, step_), -kBeyondAll, kBeyondAll));
  return steps / common_ - (steps % common_ < 0);
}

}  // namespace ugm
