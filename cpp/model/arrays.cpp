#include "model/arrays.hpp"

#include <algorithm>

#include "model/lookup.hpp"

namespace ugm {
namespace {

template <class... Rest>
[[noreturn]] void reject_cost(double cost, const char* name, Index first, Rest... rest) {
  reject(cost_fault(cost), " in ", name, "[", first, (text(", ", rest) + ... + ""), "]");
}

[[noreturn]] void reject_pair_cost(double cost, Index k) {
  reject(cost_fault(cost), " in pairwise term ", k, ": pair_costs[", k, "]");
}

template <class... Where>
double checked(double cost, const char* name, Where... where) {
  if (!valid_cost(cost)) reject_cost(cost, name, where...);
  return cost;
}

[[noreturn]] void reject_index(const char* name, Index row, Index column, Index value,
                               const char* kind, int count) {
  reject(kind, " index out of range: ", name, "[", row, ", ", column, "] is ", value,
         ", but there are ", count, " ", kind, "s");
}

int checked_index(const char* name, const Index* rows, Index width, Index row, Index column,
                  const char* kind, int count) {
  const Index value = rows[row * width + column];
  if (value < 0 || value >= count) reject_index(name, row, column, value, kind, count);
  return static_cast<int>(value);
}

// Adds a table of `cells` costs for each edge. `terms(at, e, i, j, term)` calls term(a, b, cost)
// for the table of edge e, which joins i and j.
template <class Terms>
void add_by_edge(Builder& builder, const char* name, const Index* edges, Index count,
                 const double* tables, Index cells, Terms terms) {
  const Model& model = builder.model();
  const Lookup at(model, count * cells);
  for (Index e = 0; e < count; ++e) {
    const int i = checked_index(name, edges, 2, e, 0, "node", model.nodes);
    const int j = checked_index(name, edges, 2, e, 1, "node", model.nodes);
    Index expected = 0;
    if (model.count(i) == model.labels && model.count(j) == model.labels) {
      Pace::spend(20 + cells);
      expected = cells - std::count(tables + e * cells, tables + (e + 1) * cells, 0.0);
    } else {
      terms(at, e, i, j, [&](Candidate a, Candidate b, double cost) {
        expected += Builder::payable(a, b, cost);
      });
    }
    builder.expect_pairs(i, j, expected);
  }
  builder.make_room();
  for (Index e = 0; e < count; ++e)
    terms(at, e, static_cast<int>(edges[2 * e]), static_cast<int>(edges[2 * e + 1]),
          [&](Candidate a, Candidate b, double cost) { builder.add(a, b, cost); });
}

void close(Builder& builder, UnmatchedCosts unmatched) {
  if (unmatched)
    for (std::size_t i = 0; i < unmatched->size(); ++i)
      checked((*unmatched)[i], "unmatched_cost", static_cast<Index>(i));
  builder.close_candidates(std::move(unmatched));
}

}  // namespace

Builder dense_unary(const char* name, const double* cost, Index nodes, Index labels,
                    UnmatchedCosts unmatched) {
  Builder builder(nodes, labels, nodes * labels);
  for (int i = 0; i < nodes; ++i) {
    Pace::spend(10 * labels);
    for (int s = 0; s < labels; ++s) builder.add_candidate(i, s, checked(*cost++, name, i, s));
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

void add_tables(Builder& builder, const Index* edges, const double* tables, Index count) {
  const int labels = builder.model().labels;
  const Index cells = Index{labels} * labels;
  const auto terms = [&](const Lookup& at, Index e, int i, int j, auto term) {
    const double* cost = tables + e * cells;
    for (int s = 0; s < labels; ++s) {
      Pace::spend(20 + 5 * Work{labels});
      const Candidate a = at(i, s);
      for (int t = 0; t < labels; ++t, ++cost)
        if (*cost != 0) term(a, at(j, t), checked(*cost, "pairwise", e, s, t));
    }
  };
  add_by_edge(builder, "edges", edges, count, tables, cells, terms);
}

void add_pairs(Builder& builder, const Index* rows, const double* costs, Index count) {
  if (count > kMaxTerms) reject(count, " pair terms are too many: the limit is ", kMaxTerms);
  // By their nodes alone, which is quicker. What is wrong with a row is found below.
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
  const int nodes = builder.model().nodes, labels = builder.model().labels;
  const Lookup at(builder.model(), count);
  for (Index k = 0; k < count; ++k) {
    Pace::step(k, 30);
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

void add_edge_costs(Builder& builder, const Index* edges1, Index count1, const Index* edges2,
                    Index count2, const double* costs) {
  const int labels = builder.model().labels;
  std::vector<std::array<int, 2>> ends(count2);
  for (Index b = 0; b < count2; ++b)
    for (int d = 0; d < 2; ++d)
      ends[b][d] = checked_index("edges2", edges2, 2, b, d, "label", labels);
  const auto terms = [&](const Lookup& at, Index a, int i, int j, auto term) {
    Pace::spend(20 + 10 * count2);
    for (Index b = 0; b < count2; ++b)
      term(at(i, ends[b][0]), at(j, ends[b][1]),
           checked(costs[a * count2 + b], "edge_costs", a, b));
  };
  add_by_edge(builder, "edges1", edges1, count1, costs, count2, terms);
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
