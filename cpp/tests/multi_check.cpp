// Several graphs: a move's problem must price each matching as the pairs do, and a solve must
// report a true energy and bound.
#include "multi/cut.hpp"
#include "multi/solve_multi.hpp"
#include "tests/expect.hpp"
#include "tests/random_model.hpp"

namespace ugm::multi {
namespace {

double energy_of(const MultiProblem& graphs, const Cliques& cliques) {
  Projection projection(graphs);
  double total = 0;
  for (int p = 0; p < graphs.pairs(); ++p)
    total += graphs.pair(p).energy(projection.matching(cliques, graphs.pair(p)));
  return total;
}

void check_cut(const MultiProblem& graphs, const Cliques& cliques, Random& random, int seed) {
  Budget budget(kInfinity, kEndless, [] {});
  Projection projection(graphs);
  std::vector<Side> sides;
  for (int g = 0; g < graphs.graphs(); ++g)
    sides.push_back(random.below(2) ? Side::kRows : Side::kColumns);
  const Cut cut(graphs, cliques, sides, budget);
  const Model model = cut.problem(std::vector<Labeling>(graphs.pairs()), 1 + seed % 9, projection);
  const double rest = energy_of(graphs, cliques) - model.energy(cut.current()).value();
  for (int trial = 0; trial < 10; ++trial) {
    Labeling columns(model.nodes, kUnmatched);
    for (int row = 0; row < model.nodes; ++row) {
      if (model.count(row) == 0 || random.below(4) == 0) continue;
      const int column = model.label[model.first[row] + random.below(model.count(row))];
      if (std::count(columns.begin(), columns.end(), column) == 0) columns[row] = column;
    }
    const double priced = rest + model.energy(columns).value();
    expect(std::abs(priced - energy_of(graphs, cut.joined(columns))) < 1e-9, "a move's price",
           seed);
  }
}

void check(int seed) {
  Random random(seed);
  const int count = 2 + random.below(4), size = 3 + random.below(4);
  std::vector<Model> models;
  models.reserve(count * count);
  std::vector<Pair> pairs;
  for (int i = 0; i < count; ++i)
    for (int j = 0; j < i; ++j) {
      if (random.below(5) == 0) continue;
      models.push_back(random_model(random, size, size, 2 + random.below(3), true));
      models.back().unmatched.assign(size, random.uniform());
      const bool turned = random.below(2);
      pairs.push_back({turned ? i : j, turned ? j : i, &models.back(), random.below(2) == 0});
    }
  const MultiProblem graphs(std::vector<int>(count, size), pairs);
  Options options;
  options.seed = seed;
  options.threads = 1 + seed % 2;
  options.interrupted = [] { return false; };
  if (seed % 5 == 0) options.time_limit = 0;
  const MultiResult result = solve_multi(graphs, options);
  expect(std::abs(result.energy - energy_of(graphs, result.cliques)) < 1e-9, "the energy", seed);
  expect(result.lower_bound <= result.energy, "the bound", seed);
  check_cut(graphs, result.cliques, random, seed);
}

}  // namespace
}  // namespace ugm::multi

// The argument is the number of seeds.
int main(int count, char** arguments) {
  for (int seed = 0, seeds = count > 1 ? std::atoi(arguments[1]) : 60; seed < seeds; ++seed)
    ugm::multi::check(seed);
  std::puts("all checks passed");
}
