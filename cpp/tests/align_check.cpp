// Checks the bounds for networks against enumeration, and the heuristics against their own
// accounts.
#include "alignment/arithmetic.hpp"
#include "alignment/beam.hpp"
#include "alignment/bounds.hpp"
#include "alignment/fusion.hpp"
#include "alignment/greedy.hpp"
#include "alignment/growth.hpp"
#include "alignment/pieces.hpp"
#include "alignment/realigner.hpp"
#include "alignment/swaps.hpp"
#include "alignment/tabu.hpp"
#include "alignment/votes.hpp"
#include "tests/expect.hpp"

namespace ugm {
namespace {

Budget budget(kInfinity, kEndless, [] {});

// Whole or real entries, of one sign or of both.
std::vector<double> random_entries(Random& random, int count, bool real, double density) {
  const int shift = 4 * random.below(3);
  std::vector<double> entries(count);
  for (double& entry : entries)
    if (random.uniform() < density) entry = (real ? 9 * random.uniform() : random.below(9)) - shift;
  return entries;
}

std::vector<double> random_square(Random& random, int size, bool real, double density) {
  std::vector<double> matrix = random_entries(random, size * size, real, density);
  const bool symmetric = random.below(2), hollow = random.below(2);
  for (int i = 0; i < size; ++i) {
    if (hollow) matrix[i * size + i] = 0;
    for (int j = 0; j < i && symmetric; ++j) matrix[i * size + j] = matrix[j * size + i];
  }
  return matrix;
}

// Open, with unary costs, or with prices too.
Model random_networks(Random& random, int n, int m, double density) {
  const bool real = random.below(2);
  std::vector<std::vector<double>> kept;
  std::vector<Entries> flows, distances;
  for (int layer = random.below(2); layer < 2; ++layer) {
    flows.push_back({"", kept.emplace_back(random_square(random, n, real, density)).data()});
    distances.push_back({"", kept.emplace_back(random_square(random, m, real, density)).data()});
  }
  const int kind = random.below(4);
  const auto score = static_cast<Score>(random.below(3));
  if (kind == 0) return networks_model(n, m, flows, distances, score);
  if (kind == 3)
    return networks_model(n, m, flows, distances, score, random_entries(random, n, real, 1));
  Builder unary(n, m, 0);
  const std::vector<double> costs = random_entries(random, n * m, real, 1);
  for (int k = 0; k < n * m; ++k) unary.add_candidate(k / m, k % m, costs[k]);
  unary.close_candidates(kind == 1 ? std::nullopt
                                   : std::optional(random_entries(random, n, real, 1)));
  return networks_model(unary, flows, distances, score);
}

void check_bounds(int seed) {
  Random random(seed);
  const int n = 1 + random.below(5), m = 1 + random.below(5);
  const Model model = random_networks(random, n, m, seed % 2 ? 1 : 0.5);
  const Model terms = expanded(model, budget), rows = align::gilmore_lawler(model, budget);
  const Sum first = align::bound_by_extremes(model),
            second = align::bound_by_entries(model, budget);
  const auto [scale, reference] = align::lattice_of_networks(model, budget);
  expect(terms.pairs.terms.size() <= expanded_size(model), "the terms are counted", seed);
  Sum least = kInfinity;
  for (Labeling labeling(n, kUnmatched); labeling.back() < m;) {
    if (const Sum energy = model.energy(labeling); energy.value() < kInfinity) {
      least = std::min(least, energy);
      expect(terms.energy(labeling) - energy == 0, "written-out terms round alike", seed);
      expect(!(energy < first) && !(energy < second), "the first bounds hold", seed);
      expect(!(energy < rows.energy(labeling)), "the bound by rows holds", seed);
      expect(scale.unit == 0 || std::fmod(energy - reference, scale.unit) == 0, "the unit divides",
             seed);
    }
    for (int i = 0; ++labeling[i] == m && i + 1 < n; ++i) labeling[i] = kUnmatched;
  }
  const Result result = solve(model, options_for(seed));
  expect(result.status == Status::kOptimal && result.lower_bound <= least.value() &&
             result.energy <= least.value() + 1e-5,
         "the solve ends at the optimum", seed);
}

// Large enough for lone costs to be folded out of the terms.
void check_folding(int seed) {
  Random random(seed);
  const int n = 14 + random.below(3), m = 14 + random.below(3);
  const Model model = random_networks(random, n, m, 0.1);
  const Model terms = expanded(model, budget), file = exported(model, budget);
  expect(terms.pairs.terms.size() <= expanded_size(model), "the terms are counted", seed);
  Labeling labeling(std::max(n, m));
  for (int k = 0; k < 20; ++k) {
    std::iota(labeling.begin(), labeling.end(), 0);
    random.shuffle(labeling);
    Labeling own(labeling.begin(), labeling.begin() + n);
    for (int& label : own) label = label < m ? label : kUnmatched;
    const double excess = model.energy(own) - terms.energy(own);
    expect(0 <= excess && excess < 1e-9, "written-out terms cost no more", seed);
    expect(std::abs(model.energy(own) - file.energy(own)) < 1e-9, "a file costs the same", seed);
  }
}

void check_heuristics(int seed) {
  Random random(seed);
  const int n = 24 + random.below(20), m = seed % 2 ? n : 24 + random.below(20);
  const Model model = random_networks(random, n, m, seed % 3 ? 0.1 : 1);
  std::vector<std::pair<int, int>> fixed;
  for (int k = random.below(4); k > 0; --k) fixed.emplace_back(k, 2 * k);
  const AlignKernels& kernels = kernels_named(options_for(seed).kernels).align;
  const align::Aligner aligner({model, fixed, false, budget}, model, fixed, kernels, budget);
  const align::Graphs& graphs = aligner.graphs;

  Labeling labeling = align::by_weight(graphs);
  const double offset = model.energy(graphs.to_model(labeling)).value() + graphs.value(labeling);
  const auto check = [&](const Labeling& own, double value) {
    const Labeling labels = graphs.to_model(own);
    expect(std::abs(model.energy(labels).value() + value - offset) < 1e-6, "a value is right",
           seed);
    for (const auto& [node, label] : fixed) expect(labels[node] == label, "seeds stay", seed);
  };
  labeling = align::greedy(graphs, budget);
  check(labeling, graphs.value(labeling));
  labeling = align::grown(aligner.products(false), *aligner.traits, budget);
  check(labeling, graphs.value(labeling));
  labeling = align::repaired(aligner.products(true), labeling, graphs.free_nodes, {budget},
                             [](const Labeling&) { return true; });
  check(labeling, graphs.value(labeling));
  for (const align::Piece& piece :
       {align::choose_piece(graphs, labeling, random, budget), aligner.whole()}) {
    align::Annealing annealing = aligner.random_annealing(random);
    annealing.steps = 3;
    aligner.anneal(piece, annealing, labeling, {budget}, random);
    check(labeling, graphs.value(labeling));
  }
  Labeling mixed = align::beam_search(graphs, 5, random, budget);
  const double before = graphs.value(mixed), gain = align::fuse(graphs, mixed, labeling, budget);
  check(mixed, before + gain);
  align::Tabu tabu(graphs, kernels, random);
  align::Swaps swaps(graphs, random);
  for (align::LocalSearch* search : std::initializer_list<align::LocalSearch*>{&tabu, &swaps}) {
    if (graphs.overlap && search == &tabu) continue;
    search->start_from(labeling, 0.1, budget);
    while (search->advance(budget)) {
    }
    check(search->labeling(), search->value());
  }
  if (graphs.overlap) return;
  Labeling best = tabu.labeling();
  for (int i : graphs.free_nodes) {
    const int j = graphs.free_nodes[random.below(static_cast<int>(graphs.free_nodes.size()))];
    std::swap(best[i], best[j]);
    expect(graphs.value(best) < tabu.value() + 1e-6, "no swap is left to make", seed);
    std::swap(best[i], best[j]);
  }
}

}  // namespace
}  // namespace ugm

// The argument is the number of seeds.
int main(int count, char** arguments) {
  const int seeds = count > 1 ? std::atoi(arguments[1]) : ugm::seeds(600);
  for (int seed = 0; seed < seeds; ++seed) {
    ugm::check_bounds(seed);
    if (seed % 5 == 0) ugm::check_folding(seed / 5), ugm::check_heuristics(seed / 5);
  }
  std::puts("all checks passed");
}
