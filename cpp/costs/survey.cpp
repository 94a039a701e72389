#include "costs/survey.hpp"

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

double states(const Model& model, int node) {
  return model.count(node) + (model.unmatched[node] != kInfinity);
}

// Whether some combination of states has no term, and so costs 0.
bool has_unlisted(const Model& model, const Group<2>& group) {
  const auto [i, j] = group.node;
  double unlisted =
      states(model, i) * states(model, j) - static_cast<double>(group.end - group.begin);
  if (unlisted > std::min(model.count(i), model.count(j))) return true;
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
    Span span;
    for (std::size_t k = group.begin; k < group.end; ++k) include(span, set.terms[k].cost);
    if (has_unlisted(model, group)) include(span, 0);
    if (span.low == kInfinity)
      throw Infeasible("infinite costs forbid every choice for some two or three assignments");
    for (int node : group.node) local[node] += span.high - span.low;
    all.push_back(span);
  }
  return all;
}

}  // namespace

Survey::Survey(const Model& model, Budget& budget) : nodes(model.nodes) {
  std::vector<double> local(model.nodes);
  for (int i = 0; i < model.nodes; ++i) {
    budget.spend(5 + 2 * model.count(i));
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
      floor += span.low;
      total_range += span.high - span.low;
      forbids |= span.forbids;
    }
  for (double range : local) local_range = std::max(local_range, range);
}

void Survey::anchor(const Model& model, const Labeling& matching, double step) {
  floor = 0;
  const auto shift = [&](Span& span, double cost) {
    const double length = std::ceil((cost - span.low) / step) * step;
    double low = cost - length;
    if (rounding_error(cost, -length, low) < 0) low = std::nextafter(low, -kInfinity);
    if (low < span.low && span.low - low < 2 * step) {
      total_range += span.low - low;
      span.low = low;
    }
    floor += span.low;
  };
  std::vector<int> choice(model.nodes);
  for (int i = 0; i < model.nodes; ++i) {
    choice[i] = matching[i] == kUnmatched ? -1 : model.choice(i, matching[i]);
    shift(nodes[i], choice[i] < 0 ? model.unmatched[i] : model.cost[model.first[i] + choice[i]]);
  }
  for (std::size_t g = 0; g < pairs.size(); ++g)
    shift(pairs[g], model.pairs.paid(model.pairs.groups[g], choice));
  for (std::size_t g = 0; g < triples.size(); ++g)
    shift(triples[g], model.triples.paid(model.triples.groups[g], choice));
}

// Without forbidden terms no cost needs cutting off, and twice one node's range leaves the
// messages room. Otherwise `top` must exceed all that a matching of interest pays.
double Survey::reach(const Sum& energy) const {
  return std::min({energy - floor, total_range, forbids ? kInfinity : 2 * local_range});
}

}  // namespace ugm
