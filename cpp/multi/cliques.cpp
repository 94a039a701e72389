#include "multi/cliques.hpp"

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
