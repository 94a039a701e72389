#include "multi/problem.hpp"

#include "core/message.hpp"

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

}  // namespace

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
  const std::size_t terms = model->pairs.terms.size() + model->triples.terms.size();
  const std::size_t groups = model->pairs.groups.size() + model->triples.groups.size();
  return static_cast<Work>(300 + model->label.size() + 10 * groups + 2 * terms);
}

Work iteration_work(const Model& model) {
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
  for (const Pair& pair : pairs_)
    if (!may_stay_unmatched(*pair.model))
      reject("the problem of graphs (", pair.one, ", ", pair.two,
             ") needs a finite unmatched_cost");
  pairs_of_ = Lists<int>(graphs(), [&](auto add) {
    for (int p = 0; p < this->pairs(); ++p) add(pairs_[p].one, p), add(pairs_[p].two, p);
  });
}

}  // namespace ugm::multi
