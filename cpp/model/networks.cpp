#include "model/networks.hpp"

#include "core/message.hpp"
#include "model/transform.hpp"

namespace ugm {
namespace {

// Lists every pair as a candidate, at no cost.
void list_all(Model& model) {
  if (!model.implicit || !model.label.empty()) return;
  check_size(model.nodes, model.labels, std::int64_t{model.nodes} * model.labels);
  for (int i = 0; i < model.nodes; ++i) {
    Pace::spend(5 * Work{model.labels});
    each_candidate(model, i, [&](int s, double) { model.label.push_back(s); });
    model.first[i + 1] = static_cast<int>(model.label.size());
  }
  model.cost.resize(model.label.size());
}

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

}  // namespace

Model networks_model(Builder& unary, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances) {
  Model model = unary.finish();
  model.networks =
      std::make_shared<const Networks>(Networks{{model.nodes, flows}, {model.labels, distances}});
  return model;
}

Model networks_model(std::int64_t nodes, std::int64_t labels, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances) {
  Builder unary(nodes, labels, 0);
  unary.close_candidates(std::nullopt);
  Model model = networks_model(unary, flows, distances);
  model.implicit = true;
  if (is_plain(model) && model.nodes <= kMaxDenseSize) {
    model.dense_qap = {model.networks->flow.dense(0), model.networks->distance.dense(0)};
    list_all(model);
  }
  return model;
}

Model qap_model(const double* flow, const double* distance, std::int64_t size) {
  return networks_model(size, size, {{"flow", flow}}, {{"distance", distance}});
}

bool is_plain(const Model& model) {
  return model.implicit && model.networks->flow.layers == 1 && model.nodes == model.labels;
}

Model listed(const Model& model, const Subproblem& subproblem) {
  Model all = model;
  list_all(all);
  Model out = restricted(all, agreeing(all, subproblem));
  out.networks = model.networks;
  out.dense_qap = model.dense_qap;
  return out;
}

Model without(const Model& model, std::vector<Assignment> banned) {
  if (!model.implicit || model.dense_qap) return listed(model, {{}, std::move(banned)});
  std::sort(banned.begin(), banned.end());
  banned.erase(std::unique(banned.begin(), banned.end()), banned.end());
  Model out = model;
  out.banned = std::move(banned);
  return out;
}

double unary_cost(const Model& model, int node, int label) {
  if (model.implicit)
    return std::binary_search(model.banned.begin(), model.banned.end(), Assignment{node, label})
               ? kInfinity
               : 0;
  const int choice = model.choice(node, label);
  return choice < 0 ? kInfinity : model.cost[model.first[node] + choice];
}

double candidate_count(const Model& model) {
  if (!model.implicit) return static_cast<double>(model.label.size());
  return static_cast<double>(model.nodes) * model.labels;
}

void add_pair_costs(const Networks& networks, const Labeling& labeling, Sum& energy) {
  const Network& flow = networks.flow;
  for (int i = 0; i < flow.size; ++i)
    for (std::size_t link = flow.first[i]; link < flow.first[i + 1]; ++link) {
      Pace::step(link, 15);
      const int j = flow.neighbour[link], s = labeling[i], t = labeling[j];
      if (j < i || s == kUnmatched || t == kUnmatched) continue;
      if (const double* distances = networks.distance.find(s, t))
        energy += networks.pair_cost(flow.weights(link), distances);
    }
}

double expanded_size(const Model& model) {
  const auto& [flow, distance] = *model.networks;
  if (model.implicit)
    return static_cast<double>(flow.links() / 2) * static_cast<double>(distance.links());
  double terms = 0;
  for (int i = 0; i < model.nodes; ++i) {
    double links = 0;
    each_candidate(model, i, [&, &to = distance](int s, double) { links += to.degree(s); });
    for (std::size_t link = flow.first[i]; link < flow.first[i + 1]; ++link)
      if (const int j = flow.neighbour[link]; j > i)
        terms += std::min(links, static_cast<double>(model.count(i)) * model.count(j));
  }
  return terms;
}

Model expanded(const Model& model, Budget& budget) {
  const double most = expanded_size(model);
  if (most > kMaxTerms)
    reject("this quadratic assignment problem has up to ", most,
           " pair terms when written out: the limit is ", kMaxTerms);
  const Networks& networks = *model.networks;
  const Network& flow = networks.flow;
  Model out = model;
  list_all(out);
  out.dense_qap.reset();
  out.networks.reset();
  out.implicit = false;
  out.banned.clear();
  std::vector<Term<2>>& terms = out.pairs.terms;
  terms.reserve(static_cast<std::size_t>(most));
  for (int i = 0; i < out.nodes; ++i) {
    budget.spend(3 * Work{out.count(i)});
    for (int c = out.first[i]; c < out.first[i + 1]; ++c)
      out.cost[c] = networks.node_cost(i, out.label[c], out.cost[c]);
    for (std::size_t link = flow.first[i]; link < flow.first[i + 1]; ++link) {
      const int j = flow.neighbour[link];
      if (j < i) continue;
      const std::size_t begin = terms.size();
      each_linked_choice(out, networks.distance, i, j, [&](int a, int b, const double* distances) {
        const double cost = networks.pair_cost(flow.weights(link), distances);
        if (cost != 0) terms.push_back({{a, b}, cost});
      });
      budget.spend(12 * static_cast<Work>(terms.size() - begin + out.count(i)));
      if (terms.size() > begin) out.pairs.groups.push_back({{i, j}, begin, terms.size()});
    }
  }
  return out;
}

}  // namespace ugm
