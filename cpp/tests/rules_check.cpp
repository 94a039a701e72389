// Rules, alternatives and saved searches against enumeration, with the assertions on.
#include "solve/alternatives.hpp"
#include "tests/expect.hpp"
#include "tests/random_model.hpp"

namespace ugm {
namespace {

constexpr double kNear = 1e-5;

// A rule that couples nodes: those that are matched lie next to each other.
bool connected(const Labeling& labeling) {
  int runs = 0;
  for (std::size_t i = 0; i < labeling.size(); ++i)
    runs += labeling[i] != kUnmatched && (i == 0 || labeling[i - 1] == kUnmatched);
  return runs <= 1;
}

using Ranking = std::vector<std::pair<double, Labeling>>;

Ranking all_matchings(const Model& given, const Options& options) {
  const Model model = as_counted(given, options).value_or(given);
  const Allowed allowed(subproblem_of(options));
  Ranking all;
  for (Labeling labeling(model.nodes, kUnmatched);;) {
    const double energy = model.energy(labeling).value();
    if (energy < kInfinity && allowed(labeling) && keeps_coupling_rules(labeling, options))
      all.emplace_back(energy, labeling);
    int i = 0;
    while (i < model.nodes && ++labeling[i] == model.labels) labeling[i++] = kUnmatched;
    if (i == model.nodes) break;
  }
  std::sort(all.begin(), all.end());
  return all;
}

void check_slices(const Model& model, Options options, double optimum, int seed) {
  SavedSearch saved;
  options.save = [&](const SavedSearch& search) { saved = search; };
  for (int iterations : {2, 5, 9}) {
    options.max_iterations = iterations;
    expect(solve(model, options).lower_bound <= optimum + 1e-9, "a slice's bound is true", seed);
    options.resume = saved;
  }
  options.max_iterations.reset();
  const Result result = solve(model, options);
  expect(result.status == Status::kOptimal && std::abs(result.energy - optimum) < kNear,
         "slices end at the optimum", seed);
}

void check_margins(const Model& model, const Options& options, const Ranking& all, int seed) {
  const Margins found = margins(model, options, std::nullopt, 2);
  expect(found.status == Status::kOptimal, "the margins are proven", seed);
  for (int i = 0; i < model.nodes; ++i) {
    const auto differs = [&](const auto& each) { return each.second[i] != found.labels[i]; };
    const auto other = std::find_if(all.begin(), all.end(), differs);
    const double margin = other == all.end() ? kInfinity : other->first - found.energy;
    expect(found.lower[i] <= margin + 1e-9 && margin <= found.upper[i] + 1e-9,
           "a margin lies between its bounds", seed);
  }
}

void check(int seed) {
  Random random(seed);
  const Model model = random_model(random, 5, 4 + random.below(2), 5, seed % 2);
  Options options = options_for(seed);
  options.forbidden = {{random.below(5), random.below(5) - 1}};
  if (seed % 3 == 0) options.matches = {2, 2 + random.below(2)};
  if (seed % 4 == 0) options.rule = connected;
  const Ranking all = all_matchings(model, options);
  check_slices(model, options, all[0].first, seed);
  check_margins(model, options, all, seed);
  const Matchings best = best_matchings(model, options, 6, kInfinity);
  expect(best.status == Status::kOptimal && best.energies.size() == 6, "six are listed", seed);
  for (std::size_t k = 0; k < 6; ++k)
    expect(std::abs(best.energies[k] - all[k].first) < kNear, "they are the six best", seed);
}

}  // namespace
}  // namespace ugm

int main() {
  for (int seed = 0; seed < ugm::seeds(120); ++seed) ugm::check(seed);
  std::puts("all checks passed");
}
