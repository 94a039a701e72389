#include "semidefinite/lifted.hpp"

#include <numeric>

#include "core/quantile.hpp"
#include "costs/products.hpp"
#include "costs/writer.hpp"
#include "kernels/dispatch.hpp"
#include "semidefinite/dual_bound.hpp"

namespace ugm::semidefinite {

Lifted::Lifted(const Task& task)
    : nodes(task.model.nodes), labels(task.model.labels), conflict(task.grid.top()) {
  list_variables(task);
  costs_ = Buffer<Total>(static_cast<std::size_t>(size()) * size());
  task.statistics ? write_terms(task) : write_products(task);
  forbid_shared_lines(task.monitor.budget);
  centre(task.monitor.budget);
}

void Lifted::forbid_shared_lines(Budget& budget) {
  for (int a = 0; a < size(); ++a) {
    budget.spend(2 * Work{size()});
    for (int side : {0, 1})
      for (int b = 0, line = variables[a].lines[side]; b < size() && line != kNone; ++b)
        if (a != b && variables[b].lines[side] == line) cost(a, b) = conflict;
  }
}

// The grid's costs are all positive. Floats keep more digits of costs whose median is 0.
void Lifted::centre(Budget& budget) {
  const auto each_cost = [&](auto visit) {
    for (int a = 0; a < first.back(); ++a) {
      budget.spend(6 * Work{size()});
      for (int b = 0; b < first.back(); ++b)
        if (cost(a, b) < conflict) visit(cost(a, b), a == b);
    }
  };
  std::vector<Total> costs[2];  // of pairs, and of single variables
  each_cost([&](Total value, bool single) { costs[single].push_back(value); });
  Total usual[2] = {};
  for (int single : {0, 1})
    if (!costs[single].empty()) usual[single] = median(costs[single]);
  Total highest = 0;
  each_cost([&](Total& value, bool single) {
    highest = std::max(highest, std::abs(value -= usual[single]));
  });
  constant = usual[0] * (nodes * (nodes - 1) / 2) + usual[1] * nodes;
  while (highest >> shift >= kMostCost) ++shift;
}

void Lifted::list_variables(const Task& task) {
  const Model& model = task.model;
  std::vector<int> count, order(nodes), model_label(labels + nodes, kUnmatched);
  std::iota(order.begin(), order.end(), 0);
  std::iota(model_label.begin(), model_label.begin() + labels, 0);
  bool all_taken = nodes == labels;
  for (int i = 0; i < nodes; ++i) {
    const bool optional = model.unmatched[i] != kInfinity;
    count.push_back(model.count(i) + optional);
    all_taken &= !optional;
  }
  CostsWriter<Total> writer(kernels_named(task.options.kernels).wide, conflict, std::move(count),
                            std::move(order), std::move(model_label));
  Costs<Total>& written = writer.costs();
  for (int i = 0; i < nodes; ++i) {
    first.push_back(size());
    for (int k = 0, at = written.first[i]; k < written.count[i]; ++k, ++at) {
      const bool matched = k < model.count(i);
      written.label[at] = matched ? model.label[model.first[i] + k] : labels + i;
      written.unary[at] = 0;
      variables.push_back({{i, matched ? nodes + written.label[at] : kNone}, at});
    }
  }
  first.push_back(size());
  for (int s = 0; s < labels && !all_taken; ++s) variables.push_back({{kNone, nodes + s}, kNone});
  states = writer.finish();
}

void Lifted::write_products(const Task& task) {
  const Products products(task.model, task.grid);
  for (int a = 0; a < size(); ++a) {
    cost(a, a) = products.single(assignment(a));
    for (int b = 0; b < a; ++b)
      cost(a, b) = cost(b, a) = products.pair(assignment(b), assignment(a));
    task.monitor.budget.spend(10 * Work{a});
  }
}

void Lifted::write_terms(const Task& task) {
  const Model& model = task.model;
  std::fill_n(costs_.data(), costs_.size(), 0);
  for (int i = 0; i < nodes; ++i)
    for (int a = first[i], k = 0; a < first[i + 1]; ++a, ++k)
      cost(a, a) =
          task.grid(k < model.count(i) ? model.cost[model.first[i] + k] : model.unmatched[i],
                    task.statistics->nodes[i].low);
  for (std::size_t g = 0; g < model.pairs.groups.size(); ++g) {
    const Group<2>& group = model.pairs.groups[g];
    const Span& span = task.statistics->pairs[g];
    const auto [i, j] = group.node;
    const auto write = [&](int a, int b, double value) {
      cost(a, b) = cost(b, a) = task.grid(value, span.low);
    };
    for (int a = first[i]; a < first[i + 1]; ++a)
      for (int b = first[j]; b < first[j + 1]; ++b)
        write(a, b, std::clamp(0.0, span.low, span.high));
    for (std::size_t k = group.begin; k < group.end; ++k) {
      const Term<2>& term = model.pairs.terms[k];
      write(first[i] + term.choice[0], first[j] + term.choice[1], term.cost);
    }
    task.monitor.budget.spend(Work{10} * (first[i + 1] - first[i]) * (first[j + 1] - first[j]));
  }
}

Assignment Lifted::assignment(int variable) const {
  const auto [node, label] = variables[variable].lines;
  return {node, label == kNone ? kUnmatched : label - nodes};
}

int Lifted::variable(Assignment wanted) const {
  for (int a = first[wanted.node]; a < first[wanted.node + 1]; ++a)
    if (assignment(a) == wanted) return a;
  return kNone;
}

}  // namespace ugm::semidefinite
