#include "multi/cliques.hpp"

#include "model/subproblem.hpp"

namespace ugm::multi {

Labeling Projection::matching(const Cliques& cliques, const Pair& pair) {
  const int* one = cliques.data() + graphs_->first(pair.one);
  const int* two = cliques.data() + graphs_->first(pair.two);
  Labeling labeling(pair.model->nodes);
  for (int s = 0; s < pair.model->labels; ++s) holder_[two[s]] = s;
  for (int i = 0; i < pair.model->nodes; ++i) labeling[i] = holder_[one[i]];
  for (int s = 0; s < pair.model->labels; ++s) holder_[two[s]] = -1;
  return labeling;
}

bool is_complete(const MultiProblem& graphs, const Cliques& cliques, Projection& projection) {
  for (int p = 0; p < graphs.pairs(); ++p) {
    const Pair& pair = graphs.pair(p);
    if (pair.full && count_matched(projection.matching(cliques, pair)) <
                         std::min(pair.full->nodes, pair.full->labels))
      return false;
  }
  return true;
}

Cliques completed(const MultiProblem& graphs, Cliques cliques) {
  std::vector<int> order;
  for (int g = 0; g < graphs.graphs(); ++g)
    if (const auto pairs = graphs.pairs_of(g);
        std::any_of(pairs.begin(), pairs.end(), [&](int p) { return graphs.pair(p).full; }))
      order.push_back(g);
  std::stable_sort(order.begin(), order.end(),
                   [&](int g, int h) { return graphs.size(g) > graphs.size(h); });
  std::vector<int> vacant_for(graphs.nodes(), -1);  // per clique: the graph that may still join it
  for (std::size_t k = 1; k < order.size(); ++k) {
    const int graph = order[k];
    const int* larger = cliques.data() + graphs.first(order[k - 1]);
    for (int a = 0; a < graphs.size(order[k - 1]); ++a) vacant_for[larger[a]] = graph;
    std::vector<int> astray;
    for (int v = graphs.first(graph); v < graphs.first(graph + 1); ++v)
      if (std::exchange(vacant_for[cliques[v]], -1) != graph) astray.push_back(v);
    for (int v : astray) {
      while (vacant_for[*larger] != graph) ++larger;
      cliques[v] = *larger++;
    }
  }
  return cliques;
}

Partition::Partition(const MultiProblem& graphs)
    : graphs_(&graphs), cliques_(numbers(graphs.nodes())) {
  for (int p = 0; p < graphs.pairs(); ++p) {
    energies_.push_back(graphs.pair(p).energy_apart());
    energy_ += energies_.back();
  }
}

bool Partition::offer(Cliques cliques, const std::vector<int>& changed, Projection& projection) {
  std::vector<double> energies;
  Sum energy = energy_;
  for (int p : changed) {
    const Pair& pair = graphs_->pair(p);
    energies.push_back(pair.energy(projection.matching(cliques, pair)));
    if (energies.back() == kInfinity) return false;
    energy += energies.back();
    energy += -energies_[p];
  }
  if (!(energy < energy_)) return false;
  for (std::size_t k = 0; k < changed.size(); ++k) energies_[changed[k]] = energies[k];
  cliques_ = std::move(cliques);
  energy_ = energy;
  return true;
}

}  // namespace ugm::multi
