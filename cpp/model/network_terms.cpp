// Writes a model with networks out as terms; see networks.hpp.
#include "core/message.hpp"
#include "model/networks.hpp"

namespace ugm {
namespace {

constexpr double kFewTerms = 5000;

// Calls add(choice, choice, weights) for the candidates of two nodes whose labels have a link.
template <class Add>
void each_linked_choice(const Model& model, const Network& distance, int i, int j, Add add) {
  for (int a = 0; a < model.count(i); ++a) {
    const int s = model.label[model.first[i] + a];
    if (model.count(j) < distance.degree(s)) {
      for (int b = 0; b < model.count(j); ++b)
        if (const double* weights = distance.find(s, model.label[model.first[j] + b]))
          add(a, b, weights);
    } else {
      for (std::size_t link = distance.first[s]; link < distance.first[s + 1]; ++link)
        if (const int b = model.choice(j, distance.neighbour[link]); b >= 0)
          add(a, b, distance.weights(link));
    }
  }
}

// The same for all that can be taken together. The weights may be null.
template <class Add>
void each_choice(const Model& model, const Network& distance, int i, int j, Add add) {
  for (int a = 0; a < model.count(i); ++a)
    for (int b = 0; b < model.count(j); ++b)
      if (const int s = model.label[model.first[i] + a], t = model.label[model.first[j] + b];
          s != t)
        add(a, b, distance.find(s, t));
}

double count_terms(const Model& model, const Folding& folding) {
  const Network &flow = model.networks->flow, &distance = model.networks->distance;
  const bool all_choices = folding.keeps(flow), all_nodes = folding.keeps(distance);
  if (model.implicit) {
    const double n = model.nodes, m = model.labels;
    const auto linked = static_cast<double>(flow.links() / 2);
    const auto links = static_cast<double>(distance.links());
    return linked * (all_choices ? m * (m - 1) : links) +
           (all_nodes ? (n * (n - 1) / 2 - linked) * links : 0);
  }
  double terms = 0;
  for (int i = 0; i < model.nodes; ++i) {
    double links = 0, unlinked = model.nodes - 1 - i;
    each_candidate(model, i, [&](int s, double) { links += distance.degree(s); });
    const double own = model.count(i);
    for (std::size_t link = flow.first[i]; link < flow.first[i + 1]; ++link)
      if (const int j = flow.neighbour[link]; j > i)
        terms += std::min(all_choices ? kInfinity : links, own * model.count(j)), --unlinked;
    if (all_nodes)
      terms += std::min(links * unlinked, own * (model.first.back() - model.first[i + 1]));
  }
  return terms;
}

// Folding rounds, so it must save many terms.
Folding folding_for_terms(const Model& model) {
  const Folding none(*model.networks, false, false), full = full_folding(model);
  if (!full.any()) return none;
  return count_terms(model, none) > 2 * count_terms(model, full) + kFewTerms ? full : none;
}

// Without the folding's constant.
Model written_out(const Model& model, const Folding& folding, Budget& budget) {
  const double most = count_terms(model, folding);
  if (most > kMaxTerms)
    reject("this quadratic assignment problem has up to ", most,
           " pair terms when written out: the limit is ", kMaxTerms);
  const Network &flow = model.networks->flow, &distance = model.networks->distance;
  Model out = model;
  list_all(out);
  out.dense_qap.reset();
  out.networks.reset();
  out.implicit = false;
  out.banned.clear();
  std::vector<Term<2>>& terms = out.pairs.terms;
  terms.reserve(static_cast<std::size_t>(most));
  const auto add_table = [&](int i, int j, const double* flows) {
    const std::size_t begin = terms.size();
    const auto add = [&](int a, int b, const double* distances) {
      if (const double cost = folding.pair_cost(flows, distances); cost != 0)
        terms.push_back({{a, b}, cost});
    };
    if (flows && folding.keeps(flow))
      each_choice(out, distance, i, j, add);
    else
      each_linked_choice(out, distance, i, j, add);
    budget.spend(12 * static_cast<Work>(terms.size() - begin + out.count(i)));
    if (terms.size() > begin) out.pairs.groups.push_back({{i, j}, begin, terms.size()});
  };
  for (int i = 0; i < out.nodes; ++i) {
    budget.spend(3 * Work{out.count(i)});
    for (int c = out.first[i]; c < out.first[i + 1]; ++c)
      out.cost[c] = folding.node_cost(i, out.label[c], out.cost[c]);
    if (folding.keeps(distance)) {
      for (int j = i + 1; j < out.nodes; ++j) add_table(i, j, flow.find(i, j));
    } else {
      for (std::size_t link = flow.first[i]; link < flow.first[i + 1]; ++link)
        if (flow.neighbour[link] > i) add_table(i, flow.neighbour[link], flow.weights(link));
    }
  }
  return out;
}

}  // namespace

double expanded_size(const Model& model) { return count_terms(model, folding_for_terms(model)); }

Model expanded(const Model& model, Budget& budget) {
  const Folding folding = folding_for_terms(model);
  Model out = written_out(model, folding, budget);
  out.constant = out.constant + folding.constant() + -folding.error();
  return out;
}

Model exported(const Model& model, Budget& budget) {
  const Folding folding = folding_for_terms(model);
  Model out = written_out(model, folding, budget);
  if (!folding.any()) return out;
  const double constant = folding.constant().value();
  const bool first_node = least_matched(model) >= model.nodes;  // else the first label is taken
  for (int c = 0; c < out.first[first_node ? 1 : out.nodes]; ++c)
    if (first_node || out.label[c] == 0) out.cost[c] += constant;
  return out;
}

}  // namespace ugm
