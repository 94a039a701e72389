#include "alignment/aligner.hpp"

#include "alignment/beam.hpp"
#include "alignment/swaps.hpp"
#include "alignment/tabu.hpp"
#include "core/rough.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

double free_cells(const Graphs& graphs) {
  return static_cast<double>(graphs.free_nodes.size()) *
         static_cast<double>(graphs.free_labels.size());
}

bool rewards_likeness(const Graphs& graphs) {
  const auto sum = [](const Sparse<double>& matrix) {
    double total = 0;
    matrix.each_value([&](double entry) { total += entry; });
    return total;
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
      within(lies_within(graphs)),
      dense(free_cells(graphs) <= (graphs.dense() ? kMostTabuCells
                                   : within       ? kFewCellsWithin
                                                  : -1)),
      small(graphs.labels < kLeastAligned),
      alike(model.networks->score != Score::kProduct || rewards_likeness(graphs)),
      kernels_(kernels),
      candidates_(candidate_count(model)) {
  if (small) return;
  if (graphs.overlap || (graphs.weighted && alike && !dense))
    flat_.emplace(model, fixed, true, budget);
  traits.emplace(products(true), alike, budget);
}

std::unique_ptr<LocalSearch> Aligner::local_search(Random& random) const {
  if ((dense || small) && !graphs.overlap) return std::make_unique<Tabu>(graphs, kernels_, random);
  return std::make_unique<Swaps>(graphs, random);
}

Annealing Aligner::first_annealing() const {
  const AnnealingSettings& usual = dense ? kDenseAnnealing : kSparseAnnealing;
  const double affordable = std::max(kLeastSteps, kFirstDenseWork / (1 + step_work()));
  const int steps =
      dense ? static_cast<int>(std::min<double>(usual.steps, affordable)) : usual.steps;
  return {steps, usual.hot, alike ? kLikeness : 0, true, false};
}

Annealing Aligner::random_annealing(Random& random) const {
  const AnnealingSettings& usual = dense ? kDenseAnnealing : kSparseAnnealing;
  const auto up_to = [&](double doublings) { return rough_exp2(doublings * random.uniform()); };
  Annealing annealing = first_annealing();
  annealing.steps = static_cast<int>(static_cast<float>(annealing.steps) * up_to(usual.longer));
  annealing.warm = random.uniform() < kWarmShare;
  annealing.hot *= annealing.warm ? up_to(-kWarmCooler) : up_to(usual.hotter) * kLeastHeat;
  annealing.likeness *= annealing.warm || random.below(2) ? 0 : up_to(2) / 2;
  annealing.flat = random.uniform() < kFlatShare;
  return annealing;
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

void Aligner::anneal(Piece piece, const Annealing& annealing, Labeling& labeling, Team team,
                     Random& random, const std::function<void(SoftAssignment&)>& after_step) const {
  const AnnealingSettings& usual = dense ? kDenseAnnealing : kSparseAnnealing;
  const Graphs& inner = products(annealing.flat);
  SoftAssignment soft(inner, graphs.overlap ? graphs : inner, *traits, std::move(piece), labeling,
                      kernels_, team, random);
  if (annealing.warm)
    soft.start_from(labeling, annealing.hot);
  else
    soft.start_evenly(annealing.hot, annealing.likeness);
  const float hot = rough_log2(annealing.hot), cold = rough_log2(usual.cold);
  for (int step = 1; step <= annealing.steps; ++step) {
    const float done = static_cast<float>(step) / static_cast<float>(annealing.steps);
    soft.step({rough_exp2(hot + (cold - hot) * done), usual.share,
               usual.first_pull + (usual.last_pull - usual.first_pull) * done,
               annealing.likeness * std::max(0.f, 1 - done / kFaded)});
    if (after_step) after_step(soft);
  }
  soft.round(labeling);
}

}  // namespace ugm::align
