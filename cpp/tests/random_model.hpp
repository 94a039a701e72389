// Seeded models of every kind, and their optima by enumeration.
#pragma once

#include "core/random.hpp"
#include "model/builder.hpp"

namespace ugm {

// Small ones get forbidden entries, ties, offsets and odd scales. Large ones always have a
// matching.
inline Model random_model(Random& random, int nodes, int labels, bool awkward) {
  const bool whole = awkward && random.below(3) == 0, forbids = awkward && random.below(3) == 0;
  const double scale = awkward ? std::pow(10.0, 6 * (random.below(5) - 2)) : 1;
  const double offset = awkward && random.below(4) == 0 ? 1e9 * scale : 0;
  const auto cost = [&] {
    if (forbids && random.below(8) == 0) return kInfinity;
    return scale * (whole ? random.below(5) - 2 : 4 * random.uniform() - 2);
  };
  Builder builder(nodes, labels, nodes * labels);
  for (int i = 0; i < nodes; ++i)
    for (int s = 0; s < labels; ++s)
      if (labels < 20 || s == i || random.below(labels) < 12)
        builder.add_candidate(i, s, offset + cost());
  std::optional<std::vector<double>> prices;
  if (random.below(2)) prices.emplace(nodes, offset + scale);
  builder.close_candidates(prices);

  const Model& model = builder.model();
  const auto any = [&](int node) {
    const int choice = model.count(node) ? random.below(model.count(node)) : -1;
    return builder.assignment(node, choice < 0 ? 0 : model.label[model.first[node] + choice]);
  };
  for (int table = 0; table < 3 * nodes; ++table) {
    const int i = random.below(nodes), j = random.below(nodes), k = random.below(nodes);
    const bool ternary = table < 4 && random.below(3) == 0;
    for (int terms = random.below(awkward ? 40 : 200); terms > 0 && i != j; --terms) {
      const Assignment a = any(i), b = any(j), c = any(k);
      ternary ? builder.add(a, b, c, cost()) : builder.add(a, b, cost());
    }
  }
  return builder.finish();
}

inline double enumerated_optimum(const Model& model) {
  double best = kInfinity;
  Labeling labeling(model.nodes, kUnmatched);
  for (int carry = 0; carry < model.nodes;) {
    best = std::min(best, model.energy(labeling).value());
    for (carry = 0; carry < model.nodes && ++labeling[carry] == model.labels; ++carry)
      labeling[carry] = kUnmatched;
  }
  return best;
}

}  // namespace ugm
