// Costs flow[i, j] * distance[s, t], summed over layers. They are kept as two networks, because
// they stand for a term per pair of links.
#pragma once

#include "core/budget.hpp"
#include "model/builder.hpp"
#include "model/network.hpp"

namespace ugm {

// Energies and written-out terms both use these two costs. They must round alike, or a bound on
// the terms could miss the energy by its last bit.
struct Networks {
  double node_cost(int i, int s, double unary) const {
    for (int k = 0; k < flow.layers; ++k) unary += flow.loops(i)[k] * distance.loops(s)[k];
    return unary;
  }
  double pair_cost(const double* flows, const double* distances) const {
    double cost = 0;
    for (int k = 0; k < 2 * flow.layers; k += 2)
      cost += flows[k] * distances[k] + flows[k + 1] * distances[k + 1];
    return cost;
  }

  Network flow, distance;
};

// `unary` holds the candidates and the costs of staying unmatched.
Model networks_model(Builder& unary, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances);
// An implicit model: it has no unary costs, and the whole smaller side is matched.
Model networks_model(std::int64_t nodes, std::int64_t labels, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances);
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

// The model with its candidates listed, and only those of the subproblem.
Model listed(const Model& model, const Subproblem& subproblem);
// The model without these assignments. It lists no candidates that it had not listed.
Model without(const Model& model, std::vector<Assignment> banned);

// What the links of a matching's nodes pay.
void add_pair_costs(const Networks& networks, const Labeling& labeling, Sum& energy);

// The model with its candidates and terms written out, and at most how many terms those are.
Model expanded(const Model& model, Budget& budget);
double expanded_size(const Model& model);

}  // namespace ugm
