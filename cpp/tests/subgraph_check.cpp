// Every way to search for subgraphs against enumeration: with symmetries, stopped at any point, and
// with its branches given away.
#include "subgraph/classes.hpp"
#include "subgraph/cliques.hpp"
#include "subgraph/descent.hpp"
#include "subgraph/domains.hpp"
#include "subgraph/growth.hpp"
#include "subgraph/walk.hpp"
#include "tests/expect.hpp"

namespace ugm::subgraph {
namespace {

// Half of them look the same from every node.
Graph random_graph(Random& random, int size, int kinds, bool directed) {
  const bool circulant = random.below(2) == 0;
  const double density = random.uniform();
  const auto draw = [&](bool loop) {
    return random.uniform() < density / (loop ? 4 : 1) ? random.below(kinds) : Graph::kNoEdge;
  };
  std::vector<int> nodes, edges, by_offset;
  for (int v = 0; v < size; ++v) {
    nodes.push_back(circulant ? 0 : random.below(kinds));
    by_offset.push_back(draw(v == 0));
  }
  std::vector<std::pair<int, int>> ends;
  for (int a = 0; a < size; ++a)
    for (int b = directed ? 0 : a; b < size; ++b) {
      const int offset = directed ? (b - a + size) % size : std::min(b - a, size - b + a);
      if (const int kind = circulant ? by_offset[offset] : draw(a == b); kind != Graph::kNoEdge)
        ends.emplace_back(a, b), edges.push_back(kind);
    }
  return {nodes, ends, edges, directed};
}

Alike random_relation(Random& random, int kinds) {
  Alike alike{kinds, kinds, {}};
  const bool equality = random.below(2) == 0;
  for (int k = 0; k < kinds * kinds; ++k)
    alike.cells.push_back(k / kinds == k % kinds || (!equality && random.below(2) == 0));
  return alike;
}

struct Found {
  int best = Instance::kInvalid, count = 0;
};

void enumerate(const Instance& instance, Labeling& labeling, std::size_t node, Found& found) {
  if (node == labeling.size()) {
    const int value = instance.value(labeling);
    found = {std::max(found.best, value), found.count + (value > 0)};
    return;
  }
  for (int label = -1; label < instance.pair().two.size(); ++label) {
    if (label >= 0 && std::count(labeling.begin(), labeling.begin() + node, label) > 0) continue;
    labeling[node] = label;
    enumerate(instance, labeling, node + 1, found);
  }
}

// Without `mirrors`, it counts the embeddings.
Found search(const Instance& instance, const Spaces& spaces, const Mirrors* mirrors,
             Random& random) {
  const Subproblem rules;
  const std::unique_ptr<Space> space = spaces.make();
  Descent descent(*space, rules);
  descent.mirrors = mirrors;
  Found found{instance.question().embedding ? Instance::kInvalid : 0};
  for (std::vector<Branch> open(1); !open.empty();) {
    descent.start(open.back(), instance.pair().one.size(), instance.pair().two.size());
    open.pop_back();
    while (descent.busy()) {
      const int enough = mirrors ? std::max(0, found.best) : 0;
      if (descent.advance(enough, space->work + 1 + random.below(3000))) {
        found = {std::max(found.best, instance.value(descent.leaf())), found.count + 1};
      } else if (random.below(4) == 0) {
        descent.add_open(open);
        break;
      } else if (std::optional<Branch> branch = descent.give_away(enough)) {
        open.push_back(std::move(*branch));
      }
    }
  }
  return found;
}

void check(int seed) {
  Random random(seed);
  const int kinds = 1 + random.below(3), flags = seed % 9;
  const bool directed = random.below(3) == 0, embedding = flags == 0 || flags == 8;
  const Instance instance({random_graph(random, 2 + random.below(4), kinds, directed),
                           random_graph(random, 3 + random.below(4), kinds, directed),
                           random_relation(random, kinds), random_relation(random, kinds),
                           embedding, (flags & 9) != 0, (flags & 2) != 0, (flags & 4) != 0});
  Budget budget(kInfinity, kEndless, [] {});
  std::vector<Spaces> ways;
  if (embedding)
    ways = {walks(instance.pair(), {}, budget), domains(instance.pair(), budget)};
  else if (!instance.question().induced)
    ways = {growth(instance, budget)};
  else if (instance.question().complete_rings)
    ways = {classes(instance, budget)};
  else
    ways = {classes(instance, budget), cliques(instance, budget)};

  Found right;
  Labeling labeling(instance.pair().one.size());
  enumerate(instance, labeling, 0, right);
  const Mirrors mirrors(instance.pair(), {}, budget);
  for (const Spaces& spaces : ways) {
    expect(search(instance, spaces, &mirrors, random).best == right.best, spaces.name, seed);
    if (embedding)
      expect(search(instance, spaces, nullptr, random).count == right.count, "the count", seed);
  }
}

}  // namespace
}  // namespace ugm::subgraph

int main(int count, char** arguments) {
  const int seeds = count > 1 ? std::atoi(arguments[1]) : ugm::seeds(900);
  for (int seed = 0; seed < seeds; ++seed) ugm::subgraph::check(seed);
}
