#include "solve/linear.hpp"

#include "costs/exact_assignment.hpp"
#include "costs/prices.hpp"
#include "costs/quantise.hpp"
#include "costs/states.hpp"
#include "kernels/dispatch.hpp"
#include "solve/route.hpp"

namespace ugm {
namespace {

constexpr const char* kLinearAssignment = "linear assignment";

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
      if (value(s) - least < gap) keep.insert(model, i, assignment_of(costs, i, s).label);
  }
  return keep;
}

std::shared_ptr<const Costs<Total>> node_costs(const Task& task, const CostStatistics& statistics) {
  return Quantiser<Total>(task.model, statistics, task.grid, task.monitor.budget)
      .nodes_only(kernels_named(task.options.kernels).wide);
}

std::vector<double> prices_of(const Costs<Total>& costs, const LinearAssignment<Total>& linear,
                              const Task& task) {
  const std::vector<Total> least = least_prices(costs, linear, task.monitor.budget);
  std::vector<double> prices(task.model.labels);
  for (int label = 0; label < task.model.labels; ++label)
    prices[label] = static_cast<double>(least[label]) * task.grid.step();
  return prices;
}

// With a column of its own for each node that may stay unmatched.
std::vector<double> as_matrix(const Model& model, int columns) {
  std::vector<double> matrix(static_cast<std::size_t>(model.nodes) * columns, kInfinity);
  for (int i = 0; i < model.nodes; ++i) {
    double* row = &matrix[static_cast<std::size_t>(i) * columns];
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) row[model.label[c]] = model.cost[c];
    if (columns > model.labels) row[model.labels + i] = model.unmatched[i];
  }
  return matrix;
}

}  // namespace

bool solve_small_linear(const Model& model, const Options& options, Monitor& monitor) {
  if (!is_small_linear(model, options)) return false;
  const int columns = model.labels + (model.has_unmatched_costs() ? model.nodes : 0);
  const bool full = model.cost.size() == static_cast<std::size_t>(model.nodes) * columns;
  const std::vector<double> matrix = full ? std::vector<double>() : as_matrix(model, columns);
  const Ledger::Entry entry(monitor.ledger, kLinearAssignment);
  std::optional<Labeling> labeling =
      assign_exactly({full ? model.cost.data() : matrix.data(), model.nodes, columns},
                     kernels_named(options.kernels), monitor.budget);
  if (!labeling) return false;
  for (int& label : *labeling)
    if (label >= model.labels) label = kUnmatched;
  if (!monitor.offer(*labeling, "")) return false;
  monitor.raise_bound(monitor.bounds().energy(), "");
  return true;
}

std::vector<double> label_prices(const Task& task, const CostStatistics& statistics) {
  const auto costs = node_costs(task, statistics);
  const Total* unary = costs->unary.data();
  return prices_of(*costs, {*costs, unary, unary, task.monitor.budget}, task);
}

LinearOutcome solve_linear_part(const Task& task, const CostStatistics& statistics) {
  const Model& model = task.model;
  Monitor& monitor = task.monitor;
  const Ledger::Entry entry(monitor.ledger, kLinearAssignment);
  const auto costs = node_costs(task, statistics);
  const LinearAssignment<Total> linear(*costs, costs->unary.data(), costs->unary.data(),
                                       monitor.budget);
  LinearOutcome outcome{linear.crowded};
  if (!linear.feasible()) return outcome;
  outcome.labeling.reserve(model.nodes);
  for (int i = 0; i < model.nodes; ++i)
    outcome.labeling.push_back(assignment_of(*costs, i, linear.states[i]).label);
  if (statistics.linear() || !task.options.published()) monitor.offer(outcome.labeling, "");
  monitor.raise_bound(outcome.bound = task.grid.energy(linear.total), "");

  const Bounds& bounds = monitor.bounds();
  if (bounds.closed() || (statistics.linear() && !bounds.attainable())) return outcome;
  outcome.prices = prices_of(*costs, linear, task);
  if (statistics.linear())
    outcome.survivors =
        survivors(model, *costs, linear, task.grid.beyond(bounds.wanted()) - linear.total);
  return outcome;
}

}  // namespace ugm
