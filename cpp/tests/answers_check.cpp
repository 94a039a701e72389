// Every set of kernels gives the same answers, to the last bit. They are printed, so that
// .ci/long can compare those of other processors, compilers and standard libraries.
#include <functional>
#include <string>

#include "model/arrays.hpp"
#include "solve/edit_distance.hpp"
#include "tests/expect.hpp"
#include "tests/random_model.hpp"

namespace ugm {
namespace {

std::string described(const Result& result) {
  char numbers[100];
  std::snprintf(numbers, sizeof numbers, "energy %.17g, bound %.17g, status %d", result.energy,
                result.lower_bound, static_cast<int>(result.status));
  std::string line = numbers + (", iterations " + std::to_string(result.iterations)) + ", labels";
  for (int label : result.labels) line += " " + std::to_string(label);
  return line;
}

void check(const char* family, int seed, Options options,
           const std::function<Result(const Options&)>& run) {
  std::string first;
  for (const KernelSet* set : available_kernels()) {
    options.kernels = set->name;
    const std::string answer = described(run(options));
    if (first.empty()) first = answer;
    expect(answer == first, "the answer does not depend on the kernels", seed);
  }
  std::printf("%s %d: %s\n", family, seed, first.c_str());
}

// The limit is low, so that most solves end with a bound that shows any difference in rounding.
void check_model(const char* family, int seed, const Model& model, Options options = {}) {
  options.max_iterations = options.method == Method::kTwoSided ? 15 : 150;
  check(family, seed, options, [&](const Options& own) { return solve(model, own); });
}

Graph random_graph(Random& random, int size) {
  std::vector<int> kinds, edge_kinds;
  std::vector<std::pair<int, int>> ends;
  for (int i = 0; i < size; ++i) {
    kinds.push_back(random.below(2));
    for (int j = 0; j < i; ++j)
      if (random.below(size) < 3) {
        ends.emplace_back(j, i);
        edge_kinds.push_back(random.below(2));
      }
  }
  return {kinds, ends, edge_kinds, false};
}

void check_all(int seed) {
  Random random(seed);
  const int size = 10 + 2 * seed;
  check_model("terms", seed, random_model(random, size, size, size, seed % 2), options_for(seed));
  Options fine = options_for(seed);  // which needs 64-bit costs
  fine.tolerance = 1e-13;
  check_model("fine", seed, random_model(random, 9, 9, 9, seed % 2), fine);

  std::vector<double> numbers(100 * size * size);
  for (double& number : numbers) number = seed % 2 ? random.uniform() : random.below(20);
  check_model("linear", seed, dense_unary("costs", &numbers[0], 3 * size, 10 * size, {}).finish());
  check_model("qap", seed, qap_model(&numbers[0], &numbers[size * size], 8 + seed));

  const Graph one = random_graph(random, size), two = random_graph(random, size + 1);
  const EditCosts costs({1, 1}, {1, 1}, {0, 1, 1, 0});
  Options two_sided;
  two_sided.method = Method::kTwoSided;
  two_sided.max_iterations = 15;
  check("edits", seed, two_sided,
        [&](const Options& own) { return edit_distance({one, two, costs, costs}, own); });
}

}  // namespace
}  // namespace ugm

int main() {
  for (int seed = 0; seed < ugm::seeds(10); ++seed) ugm::check_all(seed);
}
