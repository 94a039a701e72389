#include "multi/problem.hpp"

#include "alignment/bounds.hpp"
#include "core/message.hpp"
#include "multi/tuning.hpp"

namespace ugm::multi {
namespace {

template <int N>
void add_least(const TermSet<N>& set, Sum& total) {
  for (const Group<N>& group : set.groups) {
    double least = 0;
    for (std::size_t k = group.begin; k < group.end; ++k)
      least = std::min(least, set.terms[k].cost);
    total += least;
  }
}

bool may_stay_unmatched(const Model& model) {
  return !(model.cover_labels && model.labels > 0) &&
         std::count(model.unmatched.begin(), model.unmatched.end(), kInfinity) == 0;
}

// Leaving a node out costs more than it can pay anywhere. A full matching costs what it did.
Model with_high_prices(const Model& full) {
  const Networks& networks = *full.networks;
  double entry = 0, unary = 0, links = 1;
  for (const Network* side : {&networks.flow, &networks.distance}) {
    int degree = 0;
    for (int i = 0; i < side->size; ++i) degree = std::max(degree, side->degree(i));
    links += 2 * degree;
    for (int layer = 0; layer < side->layers; ++layer)
      side->each_entry(layer,
                       [&](int, int, double own) { entry = std::max(entry, std::abs(own)); });
  }
  for (double cost : full.cost) unary = std::max(unary, std::abs(cost));
  const double most = unary + links * networks.flow.layers * networks.cost(entry, entry);
  const double price = most > 0 ? std::min(std::ldexp(4, std::ilogb(most)), kMaxCost) : 1;
  Model priced = full;
  priced.dense_qap.reset();
  priced.cover_labels = false;
  priced.unmatched.assign(full.nodes, price);
  priced.constant = full.constant + Sum::product(-price, std::max(0, full.nodes - full.labels));
  return priced;
}

}  // namespace

double Pair::cost(int node, int label) const {
  const double unary = unary_cost(*model, node, label);
  return model->networks ? model->networks->node_cost(node, label, unary) : unary;
}

double Pair::surcharge(int node) const {
  if (veto) return kInfinity;
  double dearest = model->unmatched[node];
  for (int c = model->first[node]; c < model->first[node + 1]; ++c)
    dearest = std::max(dearest, model->cost[c]);
  return dearest - model->unmatched[node];
}

double Pair::energy(Labeling labeling) const {
  if (std::count(labeling.begin(), labeling.end(), kUnmatched) == model->nodes)
    return energy_apart();
  Sum surcharges;
  for (int i = 0; i < model->nodes; ++i) {
    if (lists(i, labeling[i])) continue;
    if (veto) return kInfinity;
    surcharges += surcharge(i);
    labeling[i] = kUnmatched;
  }
  return (model->energy(labeling) + surcharges).value();
}

double Pair::energy_apart() const {
  Sum total = model->constant;
  for (double cost : model->unmatched) total += cost;
  return total.value();
}

double Pair::least_energy() const {
  if (model->networks) return align::bound_by_extremes(full ? *full : *model).rounded_down();
  Sum total = model->constant;
  for (int i = 0; i < model->nodes; ++i) {
    double least = model->unmatched[i];
    for (int c = model->first[i]; c < model->first[i + 1]; ++c)
      least = std::min(least, model->cost[c]);
    total += least;
  }
  add_least(model->pairs, total);
  add_least(model->triples, total);
  return total.rounded_down();
}

Work Pair::scan_work() const {
  if (const Networks* networks = model->networks.get())
    return static_cast<Work>(300 + 20 * (networks->flow.links() + networks->distance.links()));
  const std::size_t terms = model->pairs.terms.size() + model->triples.terms.size();
  const std::size_t groups = model->pairs.groups.size() + model->triples.groups.size();
  return static_cast<Work>(300 + model->label.size() + 10 * groups + 2 * terms);
}

Work iteration_work(const Model& model) {
  if (model.networks) return tuning::multi::kAlignmentIteration;
  const std::size_t terms = model.pairs.terms.size() + model.triples.terms.size();
  const std::size_t groups = model.pairs.groups.size() + model.triples.groups.size();
  const std::size_t messages = 2 * groups * (2 + model.label.size() / (model.nodes + 1));
  return static_cast<Work>(1000 + 4 * (model.label.size() + messages) + 2 * terms);
}

MultiProblem::MultiProblem(const std::vector<int>& sizes, std::vector<Pair> pairs)
    : pairs_(std::move(pairs)) {
  for (int size : sizes) {
    if (size > kMaxSide - nodes())
      reject("the graphs are too large: the limit is ", kMaxSide, " nodes in all");
    first_.push_back(nodes() + size);
  }
  for (Pair& pair : pairs_) {
    if (may_stay_unmatched(*pair.model)) continue;
    if (!pair.model->networks || pair.model->has_unmatched_costs())
      reject("the problem of graphs (", pair.one, ", ", pair.two,
             ") needs a finite unmatched_cost");
    pair.full = pair.model;
    pair.model = priced_.emplace_back(std::make_shared<Model>(with_high_prices(*pair.full))).get();
  }
  pairs_of_ = Lists<int>(graphs(), [&](auto add) {
    for (int p = 0; p < this->pairs(); ++p) add(pairs_[p].one, p), add(pairs_[p].two, p);
  });
}

}  // namespace ugm::multi
