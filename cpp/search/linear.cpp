#include "search/linear.hpp"

#include "costs/picks.hpp"
#include "costs/prices.hpp"
#include "costs/quantise.hpp"
#include "kernels/dispatch.hpp"

namespace ugm {
namespace {

// The states whose reduced cost is below the gap.
Selection survivors(const Model& model, const Costs<Total>& costs,
                    const LinearAssignment<Total>& linear, Total gap) {
  Selection keep(model, false);
  for (int i = 0; i < costs.nodes(); ++i) {
    const auto value = [&](int s) {
      return costs.unary[costs.first[i] + s] + linear.price[costs.label_of(i, s)];
    };
    const Total least = value(linear.states[i]);
    for (int s = 0; s < costs.count[i]; ++s)
      if (value(s) - least < gap) keep.insert(model, i, pick_of(costs, i, s).label);
  }
  return keep;
}

}  // namespace

LinearOutcome solve_linear_part(const Task& task, const Survey& survey) {
  const Model& model = task.model;
  Monitor& monitor = task.monitor;
  const auto costs = Quantiser<Total>(model, survey, task.grid, monitor.budget)
                         .nodes_only(kernels_named(task.options.kernels).wide);
  const LinearAssignment<Total> linear(*costs, costs->unary.data(), costs->unary.data(),
                                       monitor.budget);
  LinearOutcome outcome{linear.crowded};
  if (!linear.feasible()) return outcome;
  for (int i = 0; i < model.nodes; ++i)
    outcome.labeling.push_back(pick_of(*costs, i, linear.states[i]).label);
  if (survey.linear() || !task.options.published()) monitor.offer(outcome.labeling);
  monitor.raise_bound(outcome.bound = task.grid.energy(linear.total));

  const Certificate& certificate = monitor.certificate();
  if (certificate.closed() || (survey.linear() && !certificate.attainable())) return outcome;
  const std::vector<Total> prices = least_prices(*costs, linear, monitor.budget);
  for (int label = 0; label < model.labels; ++label)
    outcome.prices.push_back(static_cast<double>(prices[label]) * task.grid.step());
  if (survey.linear())
    outcome.survivors =
        survivors(model, *costs, linear, task.grid.beyond(certificate.wanted()) - linear.total);
  return outcome;
}

}  // namespace ugm
