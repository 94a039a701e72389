#include "symmetry/movable.hpp"

#include <algorithm>
#include <utility>

#include "symmetry/hash.hpp"

namespace ugm {
namespace {

// For each node or label, a hash of its costs that no symmetry of its side changes. That of one
// which need not or must not move is zero.
using Signatures = std::vector<Hash>;

std::vector<char> repeated(const Signatures& signatures, Budget& budget) {
  std::vector<std::pair<Hash, int>> sorted(signatures.size());
  for (std::size_t k = 0; k < sorted.size(); ++k) sorted[k] = {signatures[k], static_cast<int>(k)};
  std::sort(sorted.begin(), sorted.end());
  budget.spend(Work{50} * sorted.size());
  std::vector<char> flags;
  for (std::size_t k = 1; k < sorted.size(); ++k)
    if (sorted[k].first == sorted[k - 1].first && sorted[k].first != 0) {
      flags.resize(sorted.size());
      flags[sorted[k - 1].second] = flags[sorted[k].second] = true;
    }
  return flags;
}

void sign_candidates(const Model& model, Signatures& nodes, Signatures& labels, Budget& budget) {
  for (int i = 0; i < model.nodes; ++i) {
    Hash row = hash_of(bits_of(model.unmatched[i]), model.labels);
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) {
      const std::uint64_t cost = bits_of(model.cost[c]);
      row += hash_of(cost, model.label[c]);
      labels[model.label[c]] += hash_of(cost, i);
    }
    nodes[i] = row;
    budget.spend(Work{2} * model.count(i));
  }
}

void sign_pairs(const Model& model, Signatures& nodes, Signatures& labels, Budget& budget) {
  Signatures candidates(model.label.size());
  for (const Group<2>& group : model.pairs.groups) {
    const auto [i, j] = group.node;
    Hash *of_i = &candidates[model.first[i]], *of_j = &candidates[model.first[j]], table = 0;
    for (std::size_t k = group.begin; k < group.end; ++k) {
      const Term<2>& term = model.pairs.terms[k];
      const Hash hash = hash_of(bits_of(term.cost), 0);
      table += hash;
      of_i[term.choice[0]] += hash;
      of_j[term.choice[1]] += hash;
    }
    nodes[i] += table;
    nodes[j] += table;
    budget.spend(Work{2} * (group.end - group.begin));
  }
  for (std::size_t c = 0; c < candidates.size(); ++c) labels[model.label[c]] += candidates[c];
}

void sign_matrix(const std::vector<double>& matrix, Signatures& side, Budget& budget) {
  const std::size_t n = side.size();
  for (std::size_t u = 0; u < n; ++u) {
    for (std::size_t v = 0; v < n; ++v) side[u] += hash_of(bits_of(matrix[u * n + v]), u == v);
    budget.spend(n);
  }
}

void pin_triples(const Model& model, Signatures& nodes, Signatures& labels, Budget& budget) {
  for (const Group<3>& group : model.triples.groups)
    for (int d = 0; d < 3; ++d) {
      const int i = group.node[d];
      nodes[i] = 0;
      for (std::size_t k = group.begin; k < group.end; ++k)
        labels[model.label[model.first[i] + model.triples.terms[k].choice[d]]] = 0;
      budget.spend(group.end - group.begin);
    }
}

}  // namespace

Movable movable_in(const Model& model, Budget& budget) {
  Signatures nodes(model.nodes), labels(model.labels);
  sign_candidates(model, nodes, labels, budget);
  if (repeated(nodes, budget).empty() && repeated(labels, budget).empty()) return {};
  if (model.dense_qap) {
    sign_matrix(model.dense_qap->flow, nodes, budget);
    sign_matrix(model.dense_qap->distance, labels, budget);
  } else {
    sign_pairs(model, nodes, labels, budget);
  }
  pin_triples(model, nodes, labels, budget);
  return {repeated(nodes, budget), repeated(labels, budget)};
}

}  // namespace ugm
