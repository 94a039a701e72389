#include "alignment/aligner.hpp"

#include <numeric>

#include "alignment/rough.hpp"
#include "alignment/swaps.hpp"
#include "alignment/tabu.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

double free_cells(const Graphs& graphs) {
  return static_cast<double>(graphs.free_nodes.size()) *
         static_cast<double>(graphs.free_labels.size());
}

bool rewards_likeness(const Graphs& graphs) {
  const auto sum = [](const Sparse<double>& matrix) {
    return std::accumulate(matrix.value.begin(), matrix.value.end(), 0.0);
  };
  double earned = 0;
  for (const Channel& channel : graphs.channels)
    earned += sum(channel.flow) * sum(channel.distance);
  return earned > 0;
}

}  // namespace

Aligner::Aligner(Graphs given, const Model& model, const std::vector<std::pair<int, int>>& fixed,
                 const AlignKernels& kernels, Budget& budget)
    : graphs(std::move(given)),
      dense(graphs.dense() && free_cells(graphs) <= kMostTabuCells),
      small(graphs.labels < kLeastAligned),
      alike(rewards_likeness(graphs)),
      kernels_(kernels),
      candidates_(candidate_count(model)) {
  if (small) return;
  if (graphs.weighted && alike && !dense) flat_.emplace(model, fixed, true, budget);
  traits.emplace(flat_ ? *flat_ : graphs, alike, budget);
}

std::unique_ptr<LocalSearch> Aligner::local_search(Random& random) const {
  if (dense || small) return std::make_unique<Tabu>(graphs, kernels_, random);
  return std::make_unique<Swaps>(graphs, random);
}

Recipe Aligner::first_recipe() const {
  const Annealing& usual = dense ? kDenseAnnealing : kSparseAnnealing;
  const double affordable = std::max(kLeastSteps, kFirstDenseWork / (1 + step_work()));
  const int steps =
      dense ? static_cast<int>(std::min<double>(usual.steps, affordable)) : usual.steps;
  return {steps, usual.hot, alike ? kLikeness : 0, true, false};
}

Recipe Aligner::random_recipe(Random& random) const {
  const Annealing& usual = dense ? kDenseAnnealing : kSparseAnnealing;
  const auto up_to = [&](double doublings) { return rough_exp2(doublings * random.uniform()); };
  Recipe recipe = first_recipe();
  recipe.steps = static_cast<int>(static_cast<float>(recipe.steps) * up_to(usual.longer));
  recipe.warm = random.uniform() < kWarmShare;
  recipe.hot *= recipe.warm ? up_to(-kWarmCooler) : up_to(usual.hotter) * kLeastHeat;
  recipe.likeness *= recipe.warm || random.below(2) ? 0 : up_to(2) / 2;
  recipe.flat = random.uniform() < kFlatShare;
  return recipe;
}

bool Aligner::whole_fits(double bytes) const {
  const bool linear = graphs.has_linear || graphs.free_nodes.size() < graphs.seeds.size();
  const double cells = free_cells(graphs);
  return cells * sizeof(float) * (3 + linear) <= bytes && cells <= kCellsPerCandidate * candidates_;
}

double Aligner::step_work() const {
  const double degrees = static_cast<double>(graphs.flows) / graphs.nodes +
                         static_cast<double>(graphs.distances) / graphs.labels;
  return free_cells(graphs) * (4 + degrees / 16);
}

void Aligner::anneal(Piece piece, const Recipe& recipe, Labeling& labeling, Team team,
                     Random& random, const std::function<void(SoftAssignment&)>& after_step) const {
  const Annealing& usual = dense ? kDenseAnnealing : kSparseAnnealing;
  SoftAssignment soft(recipe.flat && flat_ ? *flat_ : graphs, *traits, std::move(piece), labeling,
                      kernels_, team, random);
  if (recipe.warm)
    soft.start_from(labeling, recipe.hot);
  else
    soft.start_evenly(recipe.hot, recipe.likeness);
  const float hot = rough_log2(recipe.hot), cold = rough_log2(usual.cold);
  for (int step = 1; step <= recipe.steps; ++step) {
    const float done = static_cast<float>(step) / static_cast<float>(recipe.steps);
    soft.step({rough_exp2(hot + (cold - hot) * done), usual.share,
               usual.first_pull + (usual.last_pull - usual.first_pull) * done,
               recipe.likeness * std::max(0.f, 1 - done / kFaded)});
    if (after_step) after_step(soft);
  }
  soft.round(labeling);
}

}  // namespace ugm::align
