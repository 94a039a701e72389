#include "model/builder.hpp"

#include "model/transform.hpp"

namespace ugm {

const char* cost_fault(double cost) {
  if (std::isnan(cost)) return "NaN";
  return std::isinf(cost) ? "negative infinity" : "a cost below -1e290";
}

void check_size(std::int64_t nodes, std::int64_t labels, std::int64_t candidates) {
  if (nodes > kMaxSide || labels > kMaxSide)
    reject("a problem of ", nodes, " x ", labels, " is too large: the limit is ", kMaxSide,
           " nodes and as many labels");
  if (candidates > kMaxCandidates)
    reject(candidates, " assignments are too many: the limit is ", kMaxCandidates);
}

Builder::Builder(std::int64_t nodes, std::int64_t labels, std::int64_t candidates) {
  check_size(nodes, labels, candidates);
  model_.nodes = static_cast<int>(nodes);
  model_.labels = static_cast<int>(labels);
  model_.first.assign(nodes + 1, 0);
  pairs_.limit_nodes(model_.nodes);
  model_.label.reserve(candidates);
  model_.cost.reserve(candidates);
}

void Builder::add_row(int node, const double* costs) {
  const int labels = model_.labels;
  if (std::any_of(costs, costs + labels, [](double cost) { return cost > kMaxCost; })) {
    for (int label = 0; label < labels; ++label) add_candidate(node, label, costs[label]);
    return;
  }
  model_.first[node + 1] = labels;
  model_.cost.insert(model_.cost.end(), costs, costs + labels);
  model_.label.resize(model_.cost.size());
  std::iota(model_.label.end() - labels, model_.label.end(), 0);
}

void Builder::close_candidates(std::optional<std::vector<double>> unmatched) {
  std::partial_sum(model_.first.begin(), model_.first.end(), model_.first.begin());
  if (unmatched) {
    model_.unmatched = std::move(*unmatched);
    for (double& cost : model_.unmatched)
      if (cost > kMaxCost) cost = kInfinity;
  } else {
    model_.cover_labels = model_.nodes > model_.labels;
    model_.unmatched.assign(model_.nodes, model_.cover_labels ? 0 : kInfinity);
  }
}

void Builder::add(Candidate a, double cost) {
  if (a.choice < 0) return;
  double& total = model_.cost[model_.first[a.node] + a.choice];
  total = sum_rounded_down(total, cost);
  forbade_candidate_ |= total > kMaxCost;
}

void Builder::add(Candidate a, Candidate b, Candidate c, double cost) {
  const auto same = [](Candidate x, Candidate y) { return x.node == y.node && x.label == y.label; };
  if (same(a, c) || same(b, c)) return add(a, b, cost);
  if (same(a, b)) return add(a, c, cost);
  if (cost == 0 || a.choice < 0 || b.choice < 0 || c.choice < 0) return;
  if (clash(a, b) || clash(a, c) || clash(b, c)) return;
  if (a.node > b.node) std::swap(a, b);
  if (b.node > c.node) std::swap(b, c);
  if (a.node > b.node) std::swap(a, b);
  triples_.add({a.node, b.node, c.node}, {{a.choice, b.choice, c.choice}, cost});
}

Model Builder::finish() {
  if (!pairs_.empty()) model_.pairs = pairs_.finish(model_);
  if (!triples_.empty()) model_.triples = triples_.finish(model_);
  if (!forbade_candidate_) return std::move(model_);
  Selection allowed(model_, true);
  for (std::size_t c = 0; c < model_.cost.size(); ++c)
    allowed.candidate[c] = model_.cost[c] <= kMaxCost;
  return restricted(model_, allowed);
}

}  // namespace ugm
