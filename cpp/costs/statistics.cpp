#include "costs/statistics.hpp"

#include <algorithm>

#include "core/message.hpp"

namespace ugm {
namespace {

void include(Span& span, double cost) {
  if (cost == kInfinity) {
    span.forbids = true;
  } else {
    span.low = std::min(span.low, cost);
    span.high = std::max(span.high, cost);
  }
}

template <int N>
Span span_of(const Term<N>* begin, const Term<N>* end) {
  Span span, odd;  // two, so that no comparison waits for the last
  const auto widen = [](Span& own, double cost) {
    own.low = std::min(own.low, cost), own.high = std::max(own.high, cost);
  };
  const Term<N>* term = begin;
  for (; end - term > 1; term += 2) widen(span, term[0].cost), widen(odd, term[1].cost);
  if (term != end) widen(span, term->cost);
  span = {std::min(span.low, odd.low), std::max(span.high, odd.high)};
  if (span.high != kInfinity) return span;
  span = {};
  for (term = begin; term != end; ++term) include(span, term->cost);
  return span;
}

double states(const Model& model, int node) {
  return model.count(node) + (model.unmatched[node] != kInfinity);
}

// Whether some combination of states has no term, and so costs 0.
bool has_unlisted(const Model& model, const Group<2>& group) {
  const auto [i, j] = group.node;
  double unlisted =
      states(model, i) * states(model, j) - static_cast<double>(group.end - group.begin);
  if (unlisted > std::min(model.count(i), model.count(j))) return true;
  if (model.count(j) == model.labels) return unlisted > model.count(i);
  for (int c = model.first[i]; c < model.first[i + 1]; ++c)
    unlisted -= model.choice(j, model.label[c]) >= 0;
  return unlisted > 0;
}

bool has_unlisted(const Model& model, const Group<3>& group) {
  const auto [i, j, k] = group.node;
  return states(model, i) * states(model, j) * states(model, k) >
         static_cast<double>(group.end - group.begin);
}

template <int N>
std::vector<Span> spans(const Model& model, const TermSet<N>& set, std::vector<double>& local,
                        Budget& budget) {
  std::vector<Span> all;
  all.reserve(set.groups.size());
  for (const Group<N>& group : set.groups) {
    budget.spend(20 + 2 * static_cast<Work>(group.end - group.begin));
    Span span = span_of(set.terms.data() + group.begin, set.terms.data() + group.end);
    span.unlisted = has_unlisted(model, group);
    if (span.unlisted) include(span, 0);
    if (span.low == kInfinity)
      throw Infeasible("infinite costs forbid every choice for some two or three assignments");
    for (int node : group.node) local[node] += span.high - span.low;
    all.push_back(span);
  }
  return all;
}

}  // namespace

CostStatistics::CostStatistics(const Model& model, Budget& budget, double tolerance)
    : nodes(model.nodes), base(model.constant) {
  std::vector<double> local(model.nodes);
  for (int i = 0; i < model.nodes; ++i) {
    budget.spend(5 + 2 * Work{model.count(i)});
    Span span;
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) include(span, model.cost[c]);
    if (model.unmatched[i] != kInfinity) include(span, model.unmatched[i]);
    nodes[i] = span;
    local[i] = span.high - span.low;
  }
  pairs = spans(model, model.pairs, local, budget);
  triples = spans(model, model.triples, local, budget);
  for (const std::vector<Span>* kind : {&nodes, &pairs, &triples})
    for (const Span& span : *kind) {
      base += span.low;
      total_range += span.high - span.low;
      forbids |= span.forbids;
    }
  for (int i = 0; i < model.nodes; ++i) {
    local_range = std::max(local_range, local[i]);
    if (states(model, i) > 1 && (widest_node < 0 || local[i] > local[widest_node])) widest_node = i;
  }
  scale = scale_of(model, *this, tolerance, budget);
}

bool CostStatistics::linear() const {
  const auto constant = [](const Span& span) { return span.constant(); };
  return std::all_of(pairs.begin(), pairs.end(), constant) &&
         std::all_of(triples.begin(), triples.end(), constant);
}

// Without forbidden terms no cost needs cutting off, and twice one node's range leaves the messages
// room. Otherwise `top` must exceed all that a matching of interest pays.
double CostStatistics::reach(const Sum& energy) const {
  return std::min(
      {std::max(0.0, energy - base), total_range, forbids ? kInfinity : 2 * local_range});
}

}  // namespace ugm
