#include "model/arrays.hpp"

namespace ugm {
namespace {

constexpr double kMaxFactor = 1e140;  // products of two stay below kMaxCost

template <class... Rest>
[[noreturn]] void reject_cost(double cost, const char* name, Index first, Rest... rest) {
  reject(cost_fault(cost), " in ", name, "[", first, (text(", ", rest) + ... + ""), "]");
}

template <class... Where>
double checked(double cost, const char* name, Where... where) {
  if (!valid_cost(cost)) reject_cost(cost, name, where...);
  return cost;
}

int checked_index(const char* name, const Index* rows, Index width, Index row, Index column,
                  const char* kind, int count) {
  const Index value = rows[row * width + column];
  if (value < 0 || value >= count)
    reject(kind, " index out of range: ", name, "[", row, ", ", column, "] is ", value,
           ", but there are ", count, " ", kind, "s");
  return static_cast<int>(value);
}

Assignment checked_assignment(const Builder& builder, const char* name, const Index* rows,
                              Index width, Index row, Index column) {
  const int node = checked_index(name, rows, width, row, column, "node", builder.model().nodes);
  return builder.assignment(
      node, checked_index(name, rows, width, row, column + 1, "label", builder.model().labels));
}

void close(Builder& builder, Prices unmatched) {
  if (unmatched)
    for (std::size_t i = 0; i < unmatched->size(); ++i)
      checked((*unmatched)[i], "unmatched_cost", static_cast<Index>(i));
  builder.close_candidates(std::move(unmatched));
}

}  // namespace

Builder dense_unary(const char* name, const double* cost, Index nodes, Index labels,
                    Prices unmatched) {
  Builder builder(nodes, labels, nodes * labels);
  for (int i = 0; i < nodes; ++i)
    for (int s = 0; s < labels; ++s) builder.add_candidate(i, s, checked(*cost++, name, i, s));
  close(builder, std::move(unmatched));
  return builder;
}

Builder sparse_unary(const char* name, const Index* first, const Index* label, const double* cost,
                     Index nodes, Index labels, Prices unmatched) {
  Builder builder(nodes, labels, first[nodes]);
  for (int i = 0; i < nodes; ++i)
    for (Index k = first[i]; k < first[i + 1]; ++k) {
      if (label[k] < 0 || label[k] >= labels || (k > first[i] && label[k] <= label[k - 1]))
        reject(name, " is not a valid sparse matrix: row ", i, " lists column ", label[k]);
      builder.add_candidate(i, static_cast<int>(label[k]), checked(cost[k], name, i, label[k]));
    }
  close(builder, std::move(unmatched));
  return builder;
}

void add_tables(Builder& builder, const Index* edges, const double* tables, Index count) {
  const int nodes = builder.model().nodes, labels = builder.model().labels;
  for (Index e = 0; e < count; ++e) {
    const int i = checked_index("edges", edges, 2, e, 0, "node", nodes);
    const int j = checked_index("edges", edges, 2, e, 1, "node", nodes);
    for (int s = 0; s < labels; ++s) {
      const Assignment a = builder.assignment(i, s);
      for (int t = 0; t < labels; ++t)
        if (const double cost = checked(*tables++, "pairwise", e, s, t); cost != 0)
          builder.add(a, builder.assignment(j, t), cost);
    }
  }
}

void add_pairs(Builder& builder, const Index* rows, const double* costs, Index count) {
  if (count > kMaxTerms) reject(count, " pair terms are too many: the limit is ", kMaxTerms);
  builder.reserve_pairs(count);
  for (Index k = 0; k < count; ++k) {
    if (!valid_cost(costs[k]))
      reject(cost_fault(costs[k]), " in pairwise term ", k, ": pair_costs[", k, "]");
    const Assignment a = checked_assignment(builder, "pairs", rows, 4, k, 0);
    builder.add(a, checked_assignment(builder, "pairs", rows, 4, k, 2), costs[k]);
  }
}

void add_triples(Builder& builder, const Index* rows, const double* costs, Index count) {
  if (count > kMaxTerms) reject(count, " ternary terms are too many: the limit is ", kMaxTerms);
  for (Index k = 0; k < count; ++k) {
    Assignment at[3];
    for (int d = 0; d < 3; ++d) at[d] = checked_assignment(builder, "triples", rows, 6, k, 2 * d);
    builder.add(at[0], at[1], at[2], checked(costs[k], "triple_costs", k));
  }
}

void add_edge_costs(Builder& builder, const Index* edges1, Index count1, const Index* edges2,
                    Index count2, const double* costs) {
  const int nodes = builder.model().nodes, labels = builder.model().labels;
  for (Index b = 0; b < count2; ++b)
    for (int end = 0; end < 2; ++end) checked_index("edges2", edges2, 2, b, end, "label", labels);
  builder.reserve_pairs(std::min(count1 * count2, kMaxTerms));
  for (Index a = 0; a < count1; ++a) {
    const int i = checked_index("edges1", edges1, 2, a, 0, "node", nodes);
    const int j = checked_index("edges1", edges1, 2, a, 1, "node", nodes);
    for (Index b = 0; b < count2; ++b)
      builder.add(builder.assignment(i, static_cast<int>(edges2[2 * b])),
                  builder.assignment(j, static_cast<int>(edges2[2 * b + 1])),
                  checked(*costs++, "edge_costs", a, b));
  }
}

void add_tensor(Builder& builder, const char* name, const double* tensor) {
  const int nodes = builder.model().nodes, labels = builder.model().labels;
  for (int i = 0; i < nodes; ++i)
    for (int s = 0; s < labels; ++s)
      for (int j = 0; j < nodes; ++j)
        for (int t = 0; t < labels; ++t)
          if (const double cost = checked(*tensor++, name, i, s, j, t); cost != 0)
            builder.add(builder.assignment(i, s), builder.assignment(j, t), cost);
}

Model koopmans_model(const double* flow, const double* distance, Index size) {
  Builder builder(size, size, size * size);
  for (int i = 0; i < size; ++i)
    for (int s = 0; s < size; ++s) {
      for (const auto& [name, matrix] : {std::pair("flow", flow), std::pair("distance", distance)})
        if (const double value = matrix[i * size + s]; !(std::abs(value) <= kMaxFactor))
          reject(std::isnan(value) ? "NaN" : text(value), " in ", name, "[", i, ", ", s,
                 "]: entries must be finite and at most 1e140 in size");
      builder.add_candidate(i, s, 0);
    }
  builder.close_candidates(std::nullopt);
  Model model = builder.finish();
  model.koopmans = {{flow, flow + size * size}, {distance, distance + size * size}};
  return model;
}

}  // namespace ugm
