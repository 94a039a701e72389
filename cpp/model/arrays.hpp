// Models from the arrays that users hand over. Shapes are checked by the caller, and entries here.
#pragma once

#include "model/checked.hpp"
#include "model/networks.hpp"

namespace ugm {

using UnmatchedCosts = std::optional<std::vector<double>>;

void check_unmatched(const UnmatchedCosts& unmatched);

// Each returns a builder with its candidates closed. `name` is the argument, for messages.
Builder dense_unary(const char* name, const double* cost, Index nodes, Index labels,
                    UnmatchedCosts unmatched);
// Compressed rows with ascending, distinct columns.
Builder sparse_unary(const char* name, const Index* first, const Index* label, const double* cost,
                     Index nodes, Index labels, UnmatchedCosts unmatched);

void add_pairs(Builder& builder, const Index* rows, const double* costs, Index count);
void add_triples(Builder& builder, const Index* rows, const double* costs, Index count);
void add_tensor(Builder& builder, const char* name, const double* tensor);
// Each of these two gives all of the model's pair costs.
void add_tables(Builder& builder, const Index* edges, const double* tables, Index count);
void add_edge_costs(Builder& builder, const Index* edges1, Index count1, const Index* edges2,
                    Index count2, const double* costs);

// A model's terms as rows of N (node, label) pairs, and their costs.
template <int N>
void write_terms(const Model& model, const TermSet<N>& set, Index* rows, double* costs) {
  for (const Group<N>& group : set.groups)
    for (std::size_t k = group.begin; k < group.end; ++k) {
      Pace::step(k, 20 * N);
      for (int d = 0; d < N; ++d) {
        *rows++ = group.node[d];
        *rows++ = model.label[model.first[group.node[d]] + set.terms[k].choice[d]];
      }
      *costs++ = set.terms[k].cost;
    }
}

}  // namespace ugm
