#include "model/networks.hpp"

#include "model/transform.hpp"

namespace ugm {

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

Model networks_model(Builder& unary, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances, Score score) {
  Model model = unary.finish();
  model.networks = std::make_shared<const Networks>(Network(model.nodes, flows),
                                                    Network(model.labels, distances), score);
  return model;
}

Model networks_model(std::int64_t nodes, std::int64_t labels, const std::vector<Entries>& flows,
                     const std::vector<Entries>& distances, Score score,
                     std::optional<std::vector<double>> unmatched) {
  Builder unary(nodes, labels, 0);
  unary.close_candidates(std::move(unmatched));
  Model model = networks_model(unary, flows, distances, score);
  model.implicit = true;
  if (is_plain(model) && score != Score::kOverlap && model.nodes <= kMaxDenseSize) {
    model.dense_qap = {model.networks->flow.dense(0), model.networks->distance.dense(0)};
    for (double& flow : model.dense_qap->flow) flow = model.networks->meeting(flow, 1);
    list_all(model);
  }
  return model;
}

Model qap_model(const double* flow, const double* distance, std::int64_t size) {
  return networks_model(size, size, {{"flow", flow}}, {{"distance", distance}});
}

bool is_plain(const Model& model) {
  return model.implicit && model.networks->flow.layers == 1 && model.nodes == model.labels &&
         !model.has_unmatched_costs();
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
  for (const Assignment ban : banned)
    if (ban.label != kUnmatched)
      out.banned.push_back(ban);
    else
      out.unmatched[ban.node] = kInfinity;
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
  const Network &flow = networks.flow, &distance = networks.distance;
  const bool lone = networks.has_lone_costs(flow);
  for (int i = 0; i < flow.size; ++i)
    for (std::size_t link = flow.first[i]; link < flow.first[i + 1]; ++link) {
      Pace::step(link, 15);
      const int j = flow.neighbour[link], s = labeling[i], t = labeling[j];
      if (j < i || s == kUnmatched || t == kUnmatched) continue;
      if (const double* distances = distance.find(s, t); distances || lone)
        energy += networks.pair_cost(flow.weights(link), distances);
    }
  if (!networks.has_lone_costs(distance)) return;
  const Labeling holder = inverted(labeling, distance.size);
  for (int s = 0; s < distance.size; ++s)
    for (std::size_t link = distance.first[s]; link < distance.first[s + 1]; ++link) {
      Pace::step(link, 15);
      const int i = holder[s], j = holder[distance.neighbour[link]];
      if (i != kUnmatched && i < j && !flow.find(i, j))
        energy += networks.lone_cost(distance, link);
    }
}

std::size_t links_to_price(const Networks& networks) {
  const Network& distance = networks.distance;
  return networks.flow.links() + (networks.has_lone_costs(distance) ? distance.links() : 0);
}

std::int64_t least_matched(const Model& model) {
  if (model.cover_labels) return model.labels;
  return std::count(model.unmatched.begin(), model.unmatched.end(), kInfinity);
}

Folding full_folding(const Model& model) {
  const std::int64_t matched = least_matched(model);
  return {*model.networks, matched >= model.nodes, matched >= model.labels};
}

}  // namespace ugm
