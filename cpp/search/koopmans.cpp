#include "search/koopmans.hpp"

#include <algorithm>

#include "model/builder.hpp"
#include "model/transform.hpp"
#include "primal/koopmans_tabu.hpp"
#include "search/refinement.hpp"

namespace ugm {
namespace {

// With more terms than this, the tables would take over a gigabyte and prove nothing in a lifetime.
constexpr double kMaxExpanded = 3e7;
constexpr Work kSlice = 1'000'000;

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

// The Gilmore-Lawler bound: each node pairs its largest flows with its label's shortest distances.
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

}  // namespace

void solve_koopmans(const Model& model, const Options& options, Monitor& monitor) {
  const Selection allowed = agreeing(model, options.fixed);
  const double terms = expanded_size(model);
  const bool published = options.method != Method::kAuto && !options.branch;
  std::optional<KoopmansTabu> tabu;
  std::function<void()> search;
  if (!published) {
    tabu.emplace(model, options.fixed, options.seed, monitor.budget);
    monitor.offer(tabu->best());
    search = [&] {
      if (tabu->run(std::min(kSlice, 1000 + monitor.budget.spent() / 8)))
        monitor.offer(tabu->best());
    };
    search();
    bound_by_rows(model, monitor);
    // Writing the terms out should stay a small part of the work done so far.
    while (terms > kMaxExpanded || static_cast<double>(monitor.budget.spent()) < 400 * terms) {
      if (monitor.closed()) return;
      monitor.count_iteration();
      search();
    }
  }
  Model plain = expanded(model, monitor.budget);
  if (!options.fixed.empty()) plain = restricted(plain, allowed);
  solve_on_grids(plain, options, monitor, false, search);
}

}  // namespace ugm
