#include "search/gilmore_lawler.hpp"

#include <algorithm>

#include "model/builder.hpp"
#include "search/refinement.hpp"

namespace ugm {
namespace {

// Each row without its diagonal, sorted.
std::vector<double> sorted_rows(const std::vector<double>& matrix, std::size_t n, Budget& budget) {
  std::vector<double> rows;
  for (std::size_t i = 0; i < n; ++i) {
    budget.spend(60 * static_cast<Work>(n));
    for (std::size_t j = 0; j < n; ++j)
      if (j != i) rows.push_back(matrix[i * n + j]);
    std::sort(rows.begin() + static_cast<std::ptrdiff_t>(i * (n - 1)), rows.end());
  }
  return rows;
}

}  // namespace

void bound_by_rows(const Model& model, Monitor& monitor) {
  const std::size_t n = model.nodes;
  const auto& [flow, distance] = *model.koopmans;
  const std::vector<double> flows = sorted_rows(flow, n, monitor.budget);
  const std::vector<double> distances = sorted_rows(distance, n, monitor.budget);
  Builder builder(model.nodes, model.nodes, static_cast<std::int64_t>(n * n));
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t s = 0; s < n; ++s) {
      monitor.budget.spend(2 * static_cast<Work>(n));
      double cost = flow[i * n + i] * distance[s * n + s], size = std::abs(cost);
      for (std::size_t k = 0; k + 1 < n; ++k) {
        const double product = flows[i * (n - 1) + k] * distances[s * (n - 1) + n - 2 - k];
        cost += product;
        size += std::abs(product);
      }
      const double rounding = size * static_cast<double>(n) * 0x1p-52;
      builder.add_candidate(static_cast<int>(i), static_cast<int>(s), cost - rounding);
    }
  builder.close_candidates(std::nullopt);
  const Model linear = builder.finish();
  Options options;
  options.time_limit = kInfinity;
  options.interrupted = [&] {
    monitor.budget.check();
    return false;
  };
  Monitor inner(linear, options);
  solve_on_grids(linear, options, inner, false);
  monitor.raise_bound(inner.result(Status::kStalled).lower_bound);
}

}  // namespace ugm
