#include "qap/gilmore_lawler.hpp"

#include <algorithm>

#include "model/builder.hpp"

namespace ugm::qap {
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

Model gilmore_lawler(const Model& model, Budget& budget) {
  const std::size_t n = model.nodes;
  const auto& [flow, distance] = *model.koopmans;
  const std::vector<double> flows = sorted_rows(flow, n, budget);
  const std::vector<double> distances = sorted_rows(distance, n, budget);
  Builder builder(model.nodes, model.nodes, static_cast<std::int64_t>(n * n));
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t s = 0; s < n; ++s) {
      budget.spend(2 * static_cast<Work>(n));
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
  return builder.finish();
}

}  // namespace ugm::qap
