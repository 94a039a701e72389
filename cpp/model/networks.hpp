// Problems in which each flow[i, j] costs something on distance[s, t], summed over layers. They are
// kept as two networks, because they stand for a term per pair of links.
#pragma once

#include "core/budget.hpp"
#include "model/builder.hpp"
#include "model/scores.hpp"

namespace ugm {

// `unary` holds the candidates and the costs of staying unmatched.
Model networks_model(Builder& unary, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances, Score score = Score::kProduct);
// An implicit model: it has no unary costs. Without `unmatched` costs, which must be valid, the
// whole smaller side is matched.
Model networks_model(std::int64_t nodes, std::int64_t labels, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances, Score score = Score::kProduct,
                     std::optional<std::vector<double>> unmatched = std::nullopt);
// One layer of two dense matrices.
Model qap_model(const double* flow, const double* distance, std::int64_t size);

// The rest is for models with networks.

// Whether it is one layer of two equally large matrices, and nothing else.
bool is_plain(const Model& model);

// Infinite if the assignment is forbidden.
double unary_cost(const Model& model, int node, int label);

// Calls visit(label, unary cost) for a node's candidates.
template <class Visit>
void each_candidate(const Model& model, int node, Visit visit) {
  if (model.implicit) {
    auto ban = std::lower_bound(model.banned.begin(), model.banned.end(), Assignment{node, 0});
    for (int label = 0; label < model.labels; ++label) {
      if (ban != model.banned.end() && *ban == Assignment{node, label})
        ++ban;
      else
        visit(label, 0.0);
    }
  } else {
    for (int c = model.first[node]; c < model.first[node + 1]; ++c)
      visit(model.label[c], model.cost[c]);
  }
}
double candidate_count(const Model& model);

// Lists every pair of an implicit model as a candidate, at no cost.
void list_all(Model& model);
// The model with its candidates listed, and only those of the subproblem.
Model listed(const Model& model, const Subproblem& subproblem);
// The model without these assignments. It lists no candidates that it had not listed.
Model without(const Model& model, std::vector<Assignment> banned);

// What the links of a matching's nodes pay.
void add_pair_costs(const Networks& networks, const Labeling& labeling, Sum& energy);
std::size_t links_to_price(const Networks& networks);

// How many nodes every matching has.
std::int64_t least_matched(const Model& model);
// Folds out all that every matching pays.
Folding full_folding(const Model& model);

// The model with its candidates and terms written out, and at most how many terms those are. No
// matching costs more in it. It costs the same unless lone costs are folded out, with rounding.
Model expanded(const Model& model, Budget& budget);
double expanded_size(const Model& model);
// The same for a file: some candidates pay the constant.
Model exported(const Model& model, Budget& budget);

}  // namespace ugm
