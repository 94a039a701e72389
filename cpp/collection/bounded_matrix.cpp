#include "collection/bounded_matrix.hpp"

#include "collection/count_filter.hpp"
#include "core/poller.hpp"

namespace ugm {

BoundedMatrix::BoundedMatrix(std::vector<const Graph*> rows, std::vector<const Graph*> columns,
                             const EditCosts& nodes, const EditCosts& edges)
    : graphs1_(std::move(rows)), graphs2_(std::move(columns)), costs_(nodes, edges) {
  for (const Graph* graph : graphs1_) rows_.add(GraphView(*graph));
  for (const Graph* graph : graphs2_) columns_.add(GraphView(*graph));
}

Result BoundedMatrix::compare(std::size_t row, std::size_t column, const Options& options) const {
  Poller poller(options.interrupted);
  Budget budget(options.time_limit.value_or(kInfinity), kEndless,
                [&] { poller.poll(budget.elapsed()); });
  const RelaxedCosts& relaxed = costs_.relaxed;
  const std::int64_t limit = relaxed.units(options.cutoff);
  Labeling start = options.initial.value_or(Labeling(rows_[row].nodes, kUnmatched));
  for (const auto& [node, label] : options.fixed) start[node] = label;
  Verdict verdict{
      relaxed.distance(CountFilter(relaxed, rows_, row).bound(columns_, column, limit)),
      allowed_cost({*graphs1_[row], *graphs2_[column], costs_.nodes, costs_.edges}, start)};
  try {
    bool done = verdict.lower_bound > options.cutoff || verdict.lower_bound >= verdict.distance;
    while (!done)
      done = Verifier(costs_).verify(rows_[row], columns_[column], options.cutoff, options, budget,
                                     verdict);
  } catch (const Halt& halt) {
    verdict.status = halt.status;
  }
  Result result;
  result.energy = verdict.distance;
  result.lower_bound = std::min(verdict.lower_bound, verdict.distance);
  result.status = result.lower_bound == result.energy ? Status::kOptimal : verdict.status;
  result.seconds = budget.elapsed();
  return result;
}

}  // namespace ugm
