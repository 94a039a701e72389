#include "model/arrays.hpp"

#include <algorithm>

#include "model/checked.hpp"
#include "model/lookup.hpp"

namespace ugm {
namespace {

[[noreturn]] void reject_pair_cost(double cost, Index k) {
  reject(cost_fault(cost), " in pairwise term ", k, ": pair_costs[", k, "]");
}

constexpr Index kRowsAtOnce = 1024;

// By their nodes alone, which is quicker. What is wrong with a row is found later.
void expect_pairs(Builder& builder, const Index* rows, const double* costs, Index count) {
  const auto nodes = static_cast<std::uint64_t>(builder.model().nodes);
  if (nodes * nodes <= static_cast<std::uint64_t>(count)) {
    std::vector<int> terms(nodes * nodes);
    for (Index k = 0; k < count; ++k) {
      Pace::step(k, 5);
      const std::uint64_t i = rows[4 * k], j = rows[4 * k + 2];
      if (i < nodes && j < nodes) terms[i * nodes + j] += costs[k] != 0;
    }
    for (int i = 0, n = builder.model().nodes; i < n; ++i)
      for (int j = i + 1; j < n; ++j)
        builder.expect_pairs(i, j, terms[i * nodes + j] + terms[j * nodes + i]);
    return builder.make_room();
  }
  for (Index k = 0; k < count;) {
    const Index i = rows[4 * k], j = rows[4 * k + 2];
    Index terms = 0;
    for (; k < count && rows[4 * k] == i && rows[4 * k + 2] == j; ++k) {
      Pace::step(k, 20);
      terms += costs[k] != 0;
    }
    builder.expect_pairs(static_cast<int>(i), static_cast<int>(j), terms);
  }
  builder.make_room();
}

// Adds the rows from `k` on that are valid and on two nodes. Returns the first other one, or `end`.
template <class At>
Index add_ordinary_pairs(Builder& builder, const Index* rows, const double* costs, Index k,
                         Index end, At at) {
  const std::uint64_t nodes = builder.model().nodes, labels = builder.model().labels;
  for (auto cursor = builder.pair_cursor(); k < end; ++k) {
    const std::uint64_t i = rows[4 * k], s = rows[4 * k + 1], j = rows[4 * k + 2],
                        t = rows[4 * k + 3];
    const double cost = costs[k];
    if (std::max(i, j) >= nodes || std::max(s, t) >= labels || i == j || !valid_cost(cost)) break;
    const Candidate a = at(static_cast<int>(i), static_cast<int>(s));
    const Candidate b = at(static_cast<int>(j), static_cast<int>(t));
    if (!Builder::payable(a, b, cost)) continue;
    if (const auto [ends, term] = Builder::ordered(a, b, cost); !cursor.add(ends, term)) break;
  }
  return k;
}

void close(Builder& builder, UnmatchedCosts unmatched) {
  check_unmatched(unmatched);
  builder.close_candidates(std::move(unmatched));
}

}  // namespace

void check_unmatched(const UnmatchedCosts& unmatched) {
  if (unmatched)
    for (std::size_t i = 0; i < unmatched->size(); ++i)
      checked((*unmatched)[i], "unmatched_cost", static_cast<Index>(i));
}

Builder dense_unary(const char* name, const double* cost, Index nodes, Index labels,
                    UnmatchedCosts unmatched) {
  Builder builder(nodes, labels, nodes * labels);
  for (int i = 0; i < nodes; ++i, cost += labels) {
    Pace::spend(10 * labels);
    for (int s = 0; s < labels; ++s) checked(cost[s], name, i, s);
    builder.add_row(i, cost);
  }
  close(builder, std::move(unmatched));
  return builder;
}

Builder sparse_unary(const char* name, const Index* first, const Index* label, const double* cost,
                     Index nodes, Index labels, UnmatchedCosts unmatched) {
  Builder builder(nodes, labels, first[nodes]);
  for (int i = 0; i < nodes; ++i)
    for (Index k = first[i]; k < first[i + 1]; ++k) {
      Pace::step(k, 10);
      if (label[k] < 0 || label[k] >= labels || (k > first[i] && label[k] <= label[k - 1]))
        reject(name, " is not a valid sparse matrix: row ", i, " lists column ", label[k]);
      builder.add_candidate(i, static_cast<int>(label[k]), checked(cost[k], name, i, label[k]));
    }
  close(builder, std::move(unmatched));
  return builder;
}

void add_pairs(Builder& builder, const Index* rows, const double* costs, Index count) {
  if (count > kMaxTerms) reject(count, " pair terms are too many: the limit is ", kMaxTerms);
  expect_pairs(builder, rows, costs, count);
  const int nodes = builder.model().nodes, labels = builder.model().labels;
  const Lookup at(builder.model(), count);
  for (Index k = 0; k < count; ++k) {
    const Index end = std::min(count, k + kRowsAtOnce);
    const Index first = k;
    k = at.is_identity()
            ? add_ordinary_pairs(builder, rows, costs, k, end - 1,
                                 [](int node, int label) { return Candidate{node, label, label}; })
            : add_ordinary_pairs(builder, rows, costs, k, end - 1, std::cref(at));
    Pace::spend(30 * (k + 1 - first));
    const double cost = costs[k];
    if (!valid_cost(cost)) reject_pair_cost(cost, k);
    const int i = checked_index("pairs", rows, 4, k, 0, "node", nodes);
    const int s = checked_index("pairs", rows, 4, k, 1, "label", labels);
    const int j = checked_index("pairs", rows, 4, k, 2, "node", nodes);
    const int t = checked_index("pairs", rows, 4, k, 3, "label", labels);
    builder.add(at(i, s), at(j, t), cost);
  }
}

void add_triples(Builder& builder, const Index* rows, const double* costs, Index count) {
  if (count > kMaxTerms) reject(count, " ternary terms are too many: the limit is ", kMaxTerms);
  for (Index k = 0; k < count; ++k) {
    Pace::step(k, 30);
    const auto node = [&](int d) { return static_cast<int>(rows[6 * k + 2 * d]); };
    if (costs[k] != 0) builder.expect_triple({node(0), node(1), node(2)});
  }
  builder.make_room();
  const int nodes = builder.model().nodes, labels = builder.model().labels;
  const Lookup at(builder.model(), count);
  for (Index k = 0; k < count; ++k) {
    Pace::step(k, 50);
    Candidate a[3];
    for (int d = 0; d < 3; ++d) {
      const int node = checked_index("triples", rows, 6, k, 2 * d, "node", nodes);
      a[d] = at(node, checked_index("triples", rows, 6, k, 2 * d + 1, "label", labels));
    }
    builder.add(a[0], a[1], a[2], checked(costs[k], "triple_costs", k));
  }
}

void add_tensor(Builder& builder, const char* name, const double* tensor) {
  const int nodes = builder.model().nodes, labels = builder.model().labels;
  for (int i = 0; i < nodes; ++i)
    for (int s = 0; s < labels; ++s) {
      Pace::spend(30 * Work{nodes} * labels);
      for (int j = 0; j < nodes; ++j)
        for (int t = 0; t < labels; ++t)
          if (const double cost = checked(*tensor++, name, i, s, j, t); cost != 0)
            builder.add(builder.candidate(i, s), builder.candidate(j, t), cost);
    }
}

}  // namespace ugm
