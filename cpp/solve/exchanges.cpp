#include "solve/exchanges.hpp"

namespace ugm {

Exchanges::Exchanges(const Model& model, const Options& options, const Labeling& labeling,
                     Budget& budget)
    : model_(model),
      options_(options),
      budget_(budget),
      matching_(model, labeling, budget),
      labeling_(matching_.labeling()),
      allowed_(subproblem_of(options)),
      owner_(model.labels, -1),
      own_(model.nodes),
      retreat_(model.nodes, {kUnmatched, kInfinity}),
      table_to_(model.nodes) {
  const auto [least, most] =
      options.matches.value_or(std::pair(model.cover_labels ? model.labels : 0, model.nodes));
  spare_down_ = count_matched(labeling) - least;
  spare_up_ = most - count_matched(labeling);
  for (int i = 0; i < model.nodes; ++i)
    if (labeling[i] != kUnmatched) owner_[labeling[i]] = i;
  if (model.networks) {
    marginals_.emplace(*model.networks, labeling, budget);
  } else {
    cost_ = model.cost;
    add_terms(model.pairs);
    add_terms(model.triples);
  }
  find_retreats();
}

double Exchanges::work(const Model& model) {
  const auto terms = static_cast<double>(model.pairs.terms.size() + model.triples.terms.size());
  if (!model.networks) return 3 * terms + 100 * static_cast<double>(model.label.size());
  const Network &flow = model.networks->flow, &distance = model.networks->distance;
  const double steps = static_cast<double>(flow.links()) * static_cast<double>(distance.links()) /
                       std::max(1, model.labels);
  return 8 * steps * flow.layers + 25 * candidate_count(model);
}

template <int N>
void Exchanges::add_terms(const TermSet<N>& set) {
  for (const Group<N>& group : set.groups) {
    budget_.spend(20 + 2 * static_cast<Work>(group.end - group.begin));
    int chosen[N];
    for (int d = 0; d < N; ++d) chosen[d] = matching_.choice(group.node[d]);
    for (std::size_t k = group.begin; k < group.end; ++k) {
      const Term<N>& term = set.terms[k];
      int agree = 0;
      for (int d = 0; d < N; ++d) agree += term.choice[d] == chosen[d];
      for (int d = 0; agree >= N - 1 && d < N; ++d)
        if (agree == N || term.choice[d] != chosen[d])
          cost_[model_.first[group.node[d]] + term.choice[d]] += term.cost;
    }
  }
}

// Calls visit(label, cost) for the node's candidates.
template <class Visit>
void Exchanges::each_option(int node, Visit visit) {
  if (const Networks* networks = model_.networks.get()) {
    budget_.spend(10 * Work{model_.labels});
    marginals_->of_node(node, row_);
    each_candidate(model_, node, [&](int s, double unary) {
      visit(s, networks->node_cost(node, s, unary) + row_[s]);
    });
  } else {
    budget_.spend(20 + 30 * Work{model_.count(node)});
    for (int c = model_.first[node]; c < model_.first[node + 1]; ++c)
      visit(model_.label[c], cost_[c]);
  }
}

void Exchanges::find_retreats() {
  for (int i = 0; i < model_.nodes; ++i) {
    own_[i] = model_.unmatched[i];
    each_option(i, [&](int s, double cost) {
      if (s == labeling_[i]) own_[i] = cost;
      if (owner_[s] < 0 && cost < retreat_[i].cost && allowed_(Assignment{i, s}))
        retreat_[i] = {s, cost};
    });
  }
}

// Prepares `cost_of` for this label.
void Exchanges::price_label(int label) {
  if (marginals_ && label != kUnmatched) marginals_->of_label(label, column_);
}

double Exchanges::cost_of(int node, int label) const {
  if (label == kUnmatched) return model_.unmatched[node];
  if (model_.networks)
    return model_.networks->node_cost(node, label, unary_cost(model_, node, label)) + column_[node];
  const int choice = model_.choice(node, label);
  return choice < 0 ? kInfinity : cost_[model_.first[node] + choice];
}

// Node i is the one that moves.
double Exchanges::pair_cost(int i, int s, int j, int t) const {
  if (s == kUnmatched || t == kUnmatched || s == t) return 0;
  if (const Networks* networks = model_.networks.get()) {
    const double* flows = networks->flow.find(i, j);
    if (!flows && networks->score == Score::kProduct) return 0;
    return networks->pair_cost(flows, networks->distance.find(s, t));
  }
  if (!table_to_[j]) return 0;
  const int a = model_.choice(i, s), b = model_.choice(j, t);
  const int wanted[] = {i < j ? a : b, i < j ? b : a};
  return model_.pairs.cost_of(*table_to_[j], wanted);
}

bool Exchanges::permitted(const Exchange& exchange) const {
  int more = 0;
  for (Assignment move : {exchange.move, exchange.answer}) {
    if (move.node < 0) continue;
    if (!allowed_(move)) return false;
    more += (move.label != kUnmatched) - (labeling_[move.node] != kUnmatched);
  }
  return -spare_down_ <= more && more <= spare_up_;
}

std::vector<Exchanges::Exchange> Exchanges::best_for(int i, std::size_t count) {
  const int old = labeling_[i];
  std::vector<Exchange> best;  // a heap, with the dearest on top
  const auto cheaper = [](const Exchange& a, const Exchange& b) { return a.estimate < b.estimate; };
  Exchange of_label{kInfinity};
  const auto consider = [&](const Exchange& exchange) {
    const bool room = best.size() < count || cheaper(exchange, best.front());
    if (room && cheaper(exchange, of_label) && permitted(exchange)) of_label = exchange;
  };
  const auto keep = [&] {
    if (of_label.estimate == kInfinity) return;
    best.push_back(std::exchange(of_label, {kInfinity}));
    std::push_heap(best.begin(), best.end(), cheaper);
    if (best.size() <= count) return;
    std::pop_heap(best.begin(), best.end(), cheaper);
    best.pop_back();
  };

  price_label(old);
  for (const Group<2>* group : matching_.pairs_of[i])
    table_to_[group->node[group->node[0] == i]] = group;
  each_option(i, [&](int s, double cost) {
    const int j = owner_[s];
    if (j < 0) {
      consider({cost - own_[i], {i, s}});
    } else if (j != i) {
      const double taking = cost - own_[i] - own_[j] + pair_cost(i, old, j, s);
      if (const double swapped = cost_of(j, old); swapped < kInfinity)
        consider({taking + swapped + pair_cost(i, s, j, old), {i, s}, {j, old}});
      consider({taking + model_.unmatched[j], {i, s}, {j, kUnmatched}});
      if (const auto [t, away] = retreat_[j]; away < kInfinity)
        consider({taking + away + pair_cost(i, s, j, t) - pair_cost(i, old, j, t), {i, s}, {j, t}});
    }
    keep();
  });
  for (const Group<2>* group : matching_.pairs_of[i])
    table_to_[group->node[group->node[0] == i]] = nullptr;

  if (old == kUnmatched || model_.unmatched[i] == kInfinity) return best;
  const double leaving = model_.unmatched[i] - own_[i];
  consider({leaving, {i, kUnmatched}});
  if (spare_down_ == 0) {  // another node has to step in
    budget_.spend(10 * Work{model_.nodes});
    for (int j = 0; j < model_.nodes; ++j)
      if (labeling_[j] == kUnmatched)
        consider({leaving + cost_of(j, old) - own_[j], {i, kUnmatched}, {j, old}});
  }
  keep();
  return best;
}

Sum Exchanges::change(const Exchange& exchange) {
  if (options_.rule) {
    Labeling changed = labeling_;
    for (const auto& [node, label] : exchange.moves()) changed[node] = label;
    if (!options_.rule(changed)) return kInfinity;
  }
  return matching_.change(exchange.moves());
}

}  // namespace ugm
