// Seeded solves of every scale against enumeration: no bound is false, and no claim of optimality.
// The arguments are the number of problems, each solved ten times, and the first one's seed.
#include <string>

#include "core/random.hpp"
#include "model/builder.hpp"
#include "tests/expect.hpp"

namespace ugm {
namespace {

constexpr int kSolves = 10;

// Ordinary costs are a few times `size`. Beside them there may be huge ones of any of these kinds.
enum Huge { kNodeOffset, kLabelOffset, kPenalty, kReward, kPrice, kCancelled, kKinds };

struct Drawn {
  Model model;
  double size;
  bool whole;
};

Drawn draw(Random& random) {
  const int nodes = 1 + random.below(6), labels = std::clamp(nodes - 1 + random.below(3), 1, 6);
  const int style = random.below(4);  // integers, tenths, or real numbers
  const double size = style < 2 || random.below(2) ? 1 : std::pow(10.0, 40 * (random.below(5) - 2));
  constexpr double kHuge[] = {1e3, 1e6, 1e9, 1e9, 1e12, 1e15, 1e18, 1e30, 1e150};
  const double huge = size * kHuge[random.below(std::size(kHuge))];
  bool has[kKinds];
  for (bool& kind : has) kind = random.below(5) == 0;
  // Added to an ordinary cost, a larger one would leave nothing of it.
  if (huge > 1e12 * size) has[kNodeOffset] = has[kLabelOffset] = has[kCancelled] = false;
  const bool forbids = random.below(4) == 0;
  const auto cost = [&] {
    if (forbids && random.below(8) == 0) return kInfinity;
    if (style < 2) return (random.below(19) - 9) * (style == 0 ? 1 : 0.1);
    return size * (4 * random.uniform() - 2);
  };
  const auto offsets = [&](Huge kind, int count) {
    std::vector<double> offset(count);
    for (double& each : offset) each = has[kind] ? huge * (random.below(3) - 1) : 0;
    return offset;
  };

  const std::vector<double> of_node = offsets(kNodeOffset, nodes);
  const std::vector<double> of_label = offsets(kLabelOffset, labels);
  Builder builder(nodes, labels, nodes * labels);
  for (int i = 0; i < nodes; ++i)
    for (int s = 0; s < labels; ++s) builder.add_candidate(i, s, of_node[i] + of_label[s] + cost());
  std::optional<std::vector<double>> prices;
  if (has[kPrice] || random.below(3) == 0) {
    prices = of_node;
    for (double& price : *prices) price += has[kPrice] ? huge : cost();
  }
  builder.close_candidates(prices);

  const auto at = [&](int node, int label) { return builder.candidate(node, label); };
  const auto any = [&](int node) { return at(node, random.below(labels)); };
  const int share = 1 + random.below(4), listed = 1 + random.below(8);
  for (int i = 0; i < nodes; ++i)
    for (int j = i + 1; j < nodes; ++j) {
      const bool table = random.below(4) < share, parity = has[kPenalty] && j < 3;
      for (int s = 0; s < labels; ++s)
        for (int t = 0; t < labels; ++t)
          if (parity && s % 2 == t % 2)  // no matching of three nodes avoids these
            builder.add(at(i, s), at(j, t), huge);
          else if (table && random.below(8) < listed)
            builder.add(at(i, s), at(j, t), has[kReward] && random.below(20) == 0 ? -huge : cost());
    }
  if (has[kCancelled] && nodes > 1) {
    builder.add(at(0, 0), huge);
    for (int t = 0; t < labels; ++t) builder.add(at(0, 0), at(1, t), -huge);
  }
  for (int terms = nodes > 2 && random.below(5) == 0 ? 30 : 0; terms > 0; --terms)
    builder.add(any(0), any(1), any(2 + random.below(nodes - 2)), cost());
  return {builder.finish(), size, style == 0};
}

void enumerate(const Model& model, int node, unsigned taken, Labeling& labeling, Sum& least) {
  if (node == model.nodes) {
    least = std::min(least, model.energy(labeling));
    return;
  }
  for (int label = kUnmatched; label < model.labels; ++label) {
    const unsigned bit = label == kUnmatched ? 0 : 1u << label;
    if (label == kUnmatched ? model.unmatched[node] == kInfinity : (taken & bit) != 0) continue;
    labeling[node] = label;
    enumerate(model, node + 1, taken | bit, labeling, least);
  }
}

// Returns how many solves had no limit and still ended without a proof.
int check(int seed) {
  Random random(seed);
  const auto [model, size, whole] = draw(random);
  Labeling labeling(model.nodes);
  Sum optimum = kInfinity;
  enumerate(model, 0, 0, labeling, optimum);
  int unproven = 0;
  for (int k = 0; k < kSolves; ++k) {
    Options options = options_for(seed + k);
    constexpr double kTolerances[] = {1e-6, 1e-6, 1e-6, 1e-12, 0.1, 0};
    options.tolerance = kTolerances[random.below(std::size(kTolerances))];
    options.branch = random.below(5) > 0;
    if (!options.branch || k >= 6) options.max_iterations = random.below(options.branch ? 12 : 60);
    if (random.below(4) == 0) options.tree_bytes = 0;
    Result result;
    try {
      result = solve(model, options);
    } catch (const Infeasible&) {
      expect(optimum.value() == kInfinity, "only infeasible problems are called so", seed);
      continue;
    }
    for (const Progress& row : result.history)
      expect(row.lower_bound <= optimum.value(), "every bound is at most the optimum", seed);
    expect(!whole || result.lower_bound == std::floor(result.lower_bound), "bounds are whole",
           seed);
    if (result.energy == kInfinity) continue;
    const Sum energy = model.energy(result.labels);
    expect(result.energy == energy.value(), "the energy is the labels'", seed);
    if (result.status == Status::kOptimal)
      expect(energy - optimum <= (whole ? 0 : 4 * size * options.tolerance), "optimal is true",
             seed);
    else
      unproven += !options.max_iterations && options.tolerance >= 1e-6;
  }
  return unproven;
}

}  // namespace
}  // namespace ugm

int main(int count, char** arguments) {
  const int problems = count > 1 ? std::stoi(arguments[1]) : ugm::seeds(400);
  const int first = count > 2 ? std::stoi(arguments[2]) : 0;
  int unproven = 0;
  for (int seed = first; seed < first + problems; ++seed)
    if (const int open = ugm::check(seed); open > 0) {
      std::printf("seed %d: %d solves without a limit ended without a proof\n", seed, open);
      unproven += open;
    }
  std::printf("%d solves: no false bound, no false \"optimal\", %d unproven without a limit\n",
              problems * ugm::kSolves, unproven);
  return unproven > problems / 100;
}
