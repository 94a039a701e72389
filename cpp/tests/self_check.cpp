// Drives the core without Python, so that CI can run it under sanitizers.
#include <atomic>

#include "core/message.hpp"
#include "io/dd_reader.hpp"
#include "model/arrays.hpp"
#include "tests/expect.hpp"
#include "tests/random_model.hpp"

namespace ugm {
namespace {

// The sweeps assert their own invariants, here with triplets added on the way.
void check_ascent(int seed) {
  Random random(seed);
  const Model model = random_model(random, 6, 7, 7, seed % 2);
  Options options = options_for(seed);
  const double optimum = solve(model, options).energy;
  options.branch = false;
  options.max_iterations = 200;
  expect(solve(model, options).lower_bound <= optimum, "ascent stays below the optimum", seed);
}

void check_tree_without_memory(int seed) {
  Random random(seed);
  const Model model = random_model(random, 9, 9, 9, seed % 2);
  Options options = options_for(seed);
  options.tolerance = 1e-12;
  const Result roomy = solve(model, options);
  options.tree_bytes = 0;
  const Result tight = solve(model, options);
  expect(tight.status == Status::kOptimal && tight.energy == roomy.energy,
         "lack of memory costs only time", seed);
}

// Only label factors are searched by clusters, so the flow factor's tree is a second opinion.
// Returns whether the clusters gave a proof: some of these take either tree minutes.
bool check_clusters(int seed) {
  Random random(seed);
  const Model model = random_model(random, 100, 100, 2, seed % 2);
  Options options;
  options.max_iterations = 2000;
  const Result clustered = solve(model, options);
  options.method = Method::kAmcf;
  const Result whole = solve(model, options);
  expect(clustered.lower_bound <= whole.energy && whole.lower_bound <= clustered.energy,
         "clusters agree with the whole tree", seed);
  return clustered.status == Status::kOptimal;
}

void check_threads_agree(const Model& model, Method method, int iterations) {
  Options options;
  options.method = method;
  options.max_iterations = iterations;
  const Result one = solve(model, options);
  options.threads = 3;
  const Result three = solve(model, options);
  expect(one.labels == three.labels && one.lower_bound == three.lower_bound &&
             one.iterations == three.iterations && one.status == three.status,
         "the answer does not depend on the threads", static_cast<int>(method));
}

void check_threaded_trees() {
  Random random(0);
  std::vector<double> numbers(2 * 14 * 14);
  for (double& number : numbers) number = random.below(1000);
  const Model model = random_model(random, 16, 16, 16, false);
  check_threads_agree(model, Method::kAmp, 3000);
  check_threads_agree(model, Method::kTwoSided, 150);
  check_threads_agree(qap_model(&numbers[0], &numbers[196], 14), Method::kAuto, 3000);
  check_threads_agree(random_model(random, 400, 400, 3, false), Method::kAuto, 3000);
}

// Neighbourhoods, long rows, the QAP search and threads come into play only on larger problems.
void check_larger_problems() {
  Random random(0);
  std::vector<double> numbers(300 * 300);
  for (double& number : numbers) number = random.below(1000);
  std::vector<Model> models;
  for (int k = 0; k < 8; ++k) models.push_back(random_model(random, 20 + 10 * k, 90, 90, k % 2));
  models.push_back(dense_unary("costs", numbers.data(), 300, 300, {}).finish());
  models.push_back(qap_model(&numbers[0], &numbers[200], 12));
  const auto check = [&](std::size_t k, const Stopped&) {
    const int seed = static_cast<int>(k);
    Options options = options_for(seed);
    options.max_iterations = options.method == Method::kTwoSided ? 20 : 600;
    const Result result = solve(models[k], options);
    expect(result.energy == models[k].energy(result.labels).value(), "the energy is the labels'",
           seed);
    expect(result.lower_bound <= result.energy, "the bound is at most the energy", seed);
  };
  run_batch(models.size(), 2, check, [] { return false; });
}

// Threads share one model and one callback, and are stopped by the caller or by a job's error.
void check_shared_model() {
  Random random(0);
  std::vector<double> numbers(2 * 20 * 20);
  for (double& number : numbers) number = random.below(1000);
  const Model endless = qap_model(&numbers[0], &numbers[400], 20);
  const Model small = random_model(random, 9, 9, 9, false);
  std::vector<Job> same(8, {&small});
  solve_all(same, options_for(0), 4, [](std::size_t) { return false; });
  for (const Job& job : same)
    expect(job.result && job.result->labels == same[0].result->labels, "threads agree", 0);

  std::atomic<int> calls{0};
  Options options = options_for(0);
  options.time_limit = kInfinity;
  options.callback = [&](const Progress&) { return ++calls < 0; };
  std::vector<Job> jobs(3, {&endless});
  solve_all(jobs, options, 3, [&](std::size_t) { return calls > 20; });
  expect(jobs[0].result->status == Status::kStopped, "the caller stops a batch", 0);
  const Model infeasible = dense_unary("costs", &kInfinity, 1, 1, {}).finish();
  jobs[2].model = &infeasible;
  solve_all(jobs, options, 3, [](std::size_t) { return false; });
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
  check_threaded_trees();
  if (arguments > 1) return std::puts("the threaded checks passed") < 0;
  for (int seed = 0; seed < seeds(60); ++seed) check_ascent(seed);
  for (int seed = 0; seed < seeds(30); ++seed) check_tree_without_memory(seed);
  int proven = 0;
  for (int seed = 0; seed < seeds(13); ++seed) proven += check_clusters(seed);
  expect(proven >= seeds(6), "clusters prove many optima", proven);
  for (int seed = 0; seed < 3000; ++seed) check_damaged_file(seed);
  std::puts("all checks passed");
}
