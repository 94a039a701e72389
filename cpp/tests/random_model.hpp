// Seeded models that always have a matching, and are too large to enumerate.
#pragma once

#include "core/random.hpp"
#include "model/builder.hpp"

namespace ugm {

// Tables join nodes up to `reach` apart, and a node's labels lie as near to it.
inline Model random_model(Random& random, int nodes, int labels, int reach, bool ternary) {
  const auto cost = [&] { return 4 * random.uniform() - 2; };
  Builder builder(nodes, labels, nodes * labels);
  for (int i = 0; i < nodes; ++i)
    for (int s = std::max(0, i - reach); s < std::min(labels, i + reach); ++s)
      if (labels < 20 || s == i || random.below(reach) < 6) builder.add_candidate(i, s, cost());
  std::optional<std::vector<double>> prices;
  if (random.below(2)) prices.emplace(nodes, 1);
  builder.close_candidates(prices);

  const Model& model = builder.model();
  const auto any = [&](int node) {
    return builder.candidate(node,
                             model.label[model.first[node] + random.below(model.count(node))]);
  };
  for (int table = 0; table < 3 * nodes; ++table) {
    const int i = random.below(nodes);
    const auto near = [&] { return (i + 1 + random.below(std::min(reach, nodes - 1))) % nodes; };
    const int j = near(), k = near();
    const bool triple = ternary && table < 3;
    for (int terms = random.below(std::min(200, 3 * reach * reach)); terms > 0; --terms) {
      const Candidate a = any(i), b = any(j), c = any(k);
      triple ? builder.add(a, b, c, cost()) : builder.add(a, b, cost());
    }
  }
  return builder.finish();
}

}  // namespace ugm
