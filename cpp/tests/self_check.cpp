// Drives the core without Python, so that CI can run it under sanitizers.
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "core/message.hpp"
#include "costs/quantise.hpp"
#include "dual/ascent.hpp"
#include "dual/tightening.hpp"
#include "io/dd_reader.hpp"
#include "kernels/dispatch.hpp"
#include "model/arrays.hpp"
#include "search/solve.hpp"
#include "tests/random_model.hpp"

namespace ugm {
namespace {

void expect(bool holds, const char* what, int seed) {
  if (holds) return;
  std::fprintf(stderr, "failed with seed %d: %s\n", seed, what);
  std::exit(1);
}

Options options_for(int seed) {
  Options options;
  options.method = static_cast<Method>(seed % 4);
  options.kernels = available_kernels()[seed / 4 % available_kernels().size()]->name;
  options.seed = seed;
  return options;
}

void check_against_enumeration(int seed) {
  Random random(seed);
  const int nodes = 1 + random.below(5), labels = 1 + random.below(5);
  const Model model = random_model(random, nodes, labels, true);
  const double optimum = enumerated_optimum(model);
  Options options = options_for(seed);
  options.tolerance = 0;
  options.branch = random.below(3) > 0;
  if (!options.branch) options.max_iterations = 100;
  try {
    const Result result = solve(model, options);
    expect(result.lower_bound <= optimum, "the bound is at most the optimum", seed);
    expect(result.energy == model.energy(result.labels).value(), "the energy is the labels'", seed);
    expect(!options.branch || result.energy == optimum, "branching finds the optimum", seed);
  } catch (const Infeasible&) {
    expect(optimum == kInfinity, "only infeasible problems are called so", seed);
  }
}

// The bound that a sweep computes, not the best so far, with triplets added on the way.
template <class V>
void check_ascent(int seed, Uniqueness uniqueness) {
  Random random(seed);
  const Model model = random_model(random, 6, 7, false);
  Budget budget(kInfinity, Work{1} << 60, [] {});
  const Survey survey(model, budget);
  const Grid grid(survey, Sum(kInfinity), sizeof(V) == 8);
  const auto& kernels = kernels_for<V>(kernels_named(options_for(seed).kernels));
  Dual<V> dual(Quantiser<V>(model, survey, grid, budget).run(kernels), uniqueness, {}, budget);
  Ascent<V> ascent(budget);
  Total before = kNoBound;
  for (int sweep = 1; sweep <= 60; ++sweep) {
    ascent.sweep(dual, grid.ceiling());
    expect(dual.bound >= before, "a sweep never lowers the bound", seed);
    before = dual.bound;
    if (sweep % 20 == 0) tighten(dual, 1, 100'000, random, budget);
  }
  expect(grid.energy(before).value() <= solve(model, {}).energy, "ascent stays below the optimum",
         seed);
}

void check_tree_without_memory(int seed) {
  Random random(seed);
  const Model model = random_model(random, 9, 9, false);
  Options options = options_for(seed);
  options.tolerance = 1e-12;
  const Result roomy = solve(model, options);
  options.tree_bytes = 0;
  const Result tight = solve(model, options);
  expect(tight.status == Status::kOptimal && tight.energy == roomy.energy,
         "lack of memory costs only time", seed);
}

// Regions, long rows, the QAP search and threads come into play only on larger problems.
void check_larger_problems() {
  Random random(0);
  std::vector<double> numbers(300 * 300);
  for (double& number : numbers) number = random.below(1000);
  std::vector<Model> models;
  for (int k = 0; k < 8; ++k) models.push_back(random_model(random, 20 + 10 * k, 90, false));
  models.push_back(dense_unary("costs", numbers.data(), 300, 300, {}).finish());
  models.push_back(koopmans_model(&numbers[0], &numbers[200], 12));
  std::vector<Job> jobs;
  for (const Model& model : models) {
    jobs.push_back({&model, options_for(static_cast<int>(jobs.size())), {}, {}});
    jobs.back().options.max_iterations = 1000;
  }
  solve_all(jobs, 2, [] { return false; });
  for (const Job& job : jobs) {
    const int seed = static_cast<int>(job.options.seed);
    expect(!job.error, "a batch runs through", seed);
    expect(job.result.energy == job.model->energy(job.result.labels).value(),
           "the energy is the labels'", seed);
    expect(job.result.lower_bound <= job.result.energy, "the bound is at most the energy", seed);
  }
}

// Threads share one model and one callback, and are stopped by the caller or by a job's error.
void check_shared_model() {
  Random random(0);
  std::vector<double> numbers(2 * 20 * 20);
  for (double& number : numbers) number = random.below(1000);
  const Model endless = koopmans_model(&numbers[0], &numbers[400], 20);
  const Model small = random_model(random, 9, 9, false);
  std::vector<Job> same(8, {&small, options_for(0), {}, {}});
  solve_all(same, 4, [] { return false; });
  for (const Job& job : same)
    expect(!job.error && job.result.labels == same[0].result.labels, "threads agree", 0);

  std::atomic<int> calls{0};
  std::vector<Job> jobs(3, {&endless, options_for(0), {}, {}});
  for (Job& job : jobs) {
    job.options.time_limit = kInfinity;
    job.options.callback = [&](const Progress&) { return ++calls < 0; };
  }
  solve_all(jobs, 3, [&] { return calls > 20; });
  expect(jobs[0].result.status == Status::kStopped, "the caller stops a batch", 0);
  jobs[2].options.fixed = {{0, 0}, {1, 0}};
  solve_all(jobs, 3, [] { return false; });
  expect(jobs[2].error && !jobs[0].error, "an error stops a batch", 0);
}

// A damaged file gives the same answer, or the same refusal, wherever it is cut into pieces.
void check_damaged_file(int seed) {
  Random random(seed);
  std::string file =
      "c x\np 3 3 4 2\na 0 0 0 -1\na 1 1 1 2e-1\na 2 2 2 -3\na 3 0 1 4\n"
      "e 0 1 -5\ne 2 3 1\nt 0 1 2 7\nu 1 0.5\n";
  const std::string alphabet = "0123456789 \n\t-.eapctu";
  for (int k = random.below(4); k > 0; --k)
    file[random.below(static_cast<int>(file.size()))] =
        alphabet[random.below(static_cast<int>(alphabet.size()))];
  const auto outcome = [&](std::size_t cut) -> std::string {
    try {
      DdReader reader;
      reader.feed(std::string_view(file).substr(0, cut));
      reader.feed(std::string_view(file).substr(cut));
      return text(solve(reader.finish().begin()->second, {}).energy);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
  };
  expect(outcome(0) == outcome(random.below(static_cast<int>(file.size()))), "pieces do not matter",
         seed);
}

}  // namespace
}  // namespace ugm

// With an argument, only the checks that use threads.
int main(int arguments, char**) {
  using namespace ugm;
  check_larger_problems();
  check_shared_model();
  if (arguments > 1) return std::puts("the threaded checks passed") < 0;
  for (int seed = 0; seed < 1500; ++seed) check_against_enumeration(seed);
  for (int seed = 0; seed < 40; ++seed)
    for (Uniqueness kind : {Uniqueness::kTables, Uniqueness::kFlow, Uniqueness::kLabels}) {
      check_ascent<std::int32_t>(seed, kind);
      check_ascent<std::int64_t>(seed, kind);
    }
  for (int seed = 0; seed < 40; ++seed) check_tree_without_memory(seed);
  for (int seed = 0; seed < 3000; ++seed) check_damaged_file(seed);
  std::puts("all checks passed");
}
