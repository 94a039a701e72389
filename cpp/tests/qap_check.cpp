// Checks the bounds for flows times distances against enumeration. A solve cannot show their
// faults, because the tabu search finds the optimum of every problem that is small enough to
// enumerate.
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "core/random.hpp"
#include "dense_qap/relaxation.hpp"
#include "kernels/dispatch.hpp"
#include "model/networks.hpp"
#include "semidefinite/relaxation.hpp"
#include "tests/poor_algebra.hpp"

namespace ugm {
namespace {

Budget budget(kInfinity, kEndless, [] {});

void expect(bool holds, const char* what, int seed) {
  if (holds) return;
  std::fprintf(stderr, "failed with seed %d: %s\n", seed, what);
  std::exit(1);
}

double random_entry(Random& random, int kind) {
  const double digit = random.below(10), rare = random.below(12) == 0;
  switch (kind) {
    case 0:
      return digit;
    case 1:
      return rare;
    case 2:
      return 2 * random.uniform() - 1;
    case 3:
      return digit / 10 - 0.3;
    case 4:
      return digit + 1e6;
    case 5:
      return digit + 1e9 * rare;
    case 6:
      return digit - 1e7 * rare;
    case 7:
      return random.uniform() * std::pow(10, random.below(9));
    default:
      return digit * (kind % 2 ? 1e139 : 1e-170);
  }
}

std::vector<double> random_matrix(Random& random, int n) {
  const int kind = random.below(10), mirror = random.below(4), hollow = random.below(2);
  std::vector<double> matrix(n * n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      matrix[i * n + j] = i == j && hollow ? 0 : random_entry(random, kind);
      if (j < i && mirror > 0) matrix[i * n + j] = matrix[j * n + i] * (mirror == 1 ? -1 : 1);
    }
  return matrix;
}

struct Known {
  Labeling labels;
  Total total;
};

std::vector<Known> all_matchings(const Model& model, const Products& products, int seed) {
  std::vector<Known> all;
  Labeling labels(model.nodes);
  std::iota(labels.begin(), labels.end(), 0);
  do {
    Total total = 0;
    for (int i = 0; i < model.nodes; ++i) {
      total += products.single({i, labels[i]});
      for (int j = 0; j < i; ++j) total += products.pair({i, labels[i]}, {j, labels[j]});
    }
    const Sum energy = model.energy(labels);
    expect(!(energy < products.grid.energy(total)), "the grid rounds down", seed);
    expect(total < products.grid.beyond(energy), "the grid covers every matching", seed);
    all.push_back({labels, total});
  } while (std::next_permutation(labels.begin(), labels.end()));
  return all;
}

// `wanted` is every matching of the subproblem that is below the limit.
void check_subproblem(Relaxation& subproblem, std::vector<Known> wanted, Total limit, int seed) {
  for (;;) {
    for (bool rising = true; rising;) {
      rising = subproblem.ascend(limit, budget);
      const std::vector<ReducedCost> alive = subproblem.reduced_costs();
      for (const Known& known : wanted) {
        std::size_t assignments = 0;
        for (const auto& [assignment, cost] : alive)
          assignments += known.labels[assignment.node] == assignment.label &&
                         subproblem.bound() + cost <= known.total;
        expect(assignments == known.labels.size(), "bounds and pruning keep a matching", seed);
      }
    }
    if (subproblem.bound() >= limit) return;
    const std::optional<Assignment> assignment = subproblem.branching_assignment(limit, budget);
    if (!assignment) {
      const Total total = subproblem.round(limit, budget)->total;
      return expect(wanted.size() == 1 && wanted[0].total == total, "a leaf is exact", seed);
    }
    const auto with = std::partition(wanted.begin(), wanted.end(), [&](const Known& known) {
      return known.labels[assignment->node] != assignment->label;
    });
    const std::unique_ptr<Relaxation> child = subproblem.clone();
    child->restrict(*assignment, true);
    check_subproblem(*child, {with, wanted.end()}, limit, seed);
    subproblem.restrict(*assignment, false);
    wanted.erase(with, wanted.end());
  }
}

std::unique_ptr<Relaxation> semidefinite_on_poor_algebra(const Model& model, const Grid& grid,
                                                         int seed) {
  const Options options;
  Monitor monitor(model, options);
  poor::spoiled_one_in = seed % 3 * 300;
  return semidefinite::relax(
      std::make_shared<const semidefinite::Lifted>(Task{model, grid, options, monitor}),
      std::make_shared<const LinearAlgebra>(poor::kAlgebra));
}

void check(int seed, bool semidefinite) {
  Random random(seed);
  const int n = semidefinite ? 4 + seed % 2 : 1 + seed % 7;
  const std::vector<double> flow = random_matrix(random, n), distance = random_matrix(random, n);
  const Model model = qap_model(flow.data(), distance.data(), n);
  const auto products =
      std::make_shared<const Products>(model, Grid(extent_of_products(model, 1e-6, budget), true));
  const std::unique_ptr<Relaxation> root =
      semidefinite
          ? semidefinite_on_poor_algebra(model, products->grid, seed)
          : dense_qap::relax(products, *available_kernels()[seed / 7 % available_kernels().size()]);

  std::vector<Known> wanted = all_matchings(model, *products, seed);
  const auto keep = [&](auto holds) {
    wanted.erase(std::partition(wanted.begin(), wanted.end(), holds), wanted.end());
  };
  for (int round = random.below(3); round > 0; --round) {
    root->ascend(products->grid.ceiling(), budget);
    for (int count = random.below(n + 1); count > 0; --count) {
      const Assignment assignment{random.below(n), random.below(n)};
      const bool take = random.below(5) == 0;
      root->restrict(assignment, take);
      keep([&](const Known& known) {
        return (known.labels[assignment.node] == assignment.label) == take;
      });
    }
  }
  Total limit = products->grid.ceiling();
  std::sort(wanted.begin(), wanted.end(), [](auto& a, auto& b) { return a.total < b.total; });
  if (const std::size_t rank = random.below(8); rank < wanted.size())
    limit = wanted[rank].total + 1;
  keep([&](const Known& known) { return known.total < limit; });
  check_subproblem(*root, wanted, limit, seed);
}

}  // namespace
}  // namespace ugm

// The argument is the number of seeds.
int main(int count, char** arguments) {
  for (int seed = 0, seeds = count > 1 ? std::atoi(arguments[1]) : 700; seed < seeds; ++seed) {
    ugm::check(seed, false);
    if (seed % 5 == 0) ugm::check(seed, true);
  }
  std::puts("all checks passed");
}
