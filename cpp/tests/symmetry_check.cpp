// Checks orbits against groups found by trying every permutation, and against known large groups.
#include <algorithm>
#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "model/arrays.hpp"
#include "symmetry/symmetry.hpp"

namespace ugm {
namespace {

using Permutation = std::vector<int>;
using Matrix = std::function<double(int, int)>;
using Assignments = std::set<std::pair<int, int>>;

Budget budget(kInfinity, Work{1} << 60, [] {});

void expect(bool holds, const char* what, int seed = 0) {
  if (holds) return;
  std::fprintf(stderr, "failed with seed %d: %s\n", seed, what);
  std::exit(1);
}

Permutation identity(int size) {
  Permutation permutation(size);
  std::iota(permutation.begin(), permutation.end(), 0);
  return permutation;
}

Model flows_and_distances(int size, const Matrix& flow, const Matrix& distance) {
  std::vector<double> flows, distances;
  for (int u = 0; u < size; ++u)
    for (int v = 0; v < size; ++v) flows.push_back(flow(u, v)), distances.push_back(distance(u, v));
  return qap_model(flows.data(), distances.data(), size);
}

// With few colours, and constant along the cycles of a random permutation, so often symmetric.
Matrix random_matrix(Random& random, int size) {
  Permutation turn = identity(size);
  random.shuffle(turn);
  const bool directed = random.below(2), loops = random.below(3) == 0;
  const int colours = 2 + random.below(2);
  std::vector<double> entries(size * size, -1);
  for (int start = 0; start < size * size; ++start) {
    int u = start / size, v = start % size;
    const int colour = u != v || loops ? random.below(colours) : 0;
    for (; entries[u * size + v] < 0; u = turn[u], v = turn[v]) entries[u * size + v] = colour;
  }
  if (random.below(3) == 0) entries[random.below(size * size)] = 1;
  return [=](int u, int v) {
    return directed ? entries[u * size + v] : entries[std::min(u, v) * size + std::max(u, v)];
  };
}

// Two graphs, with forbidden pairs, unmatched costs and at times a stray term.
Model two_graphs(Random& random, int nodes, int labels) {
  const Matrix first = random_matrix(random, nodes), second = random_matrix(random, labels);
  const double costs[] = {0, -0.0, 1, -2, 0.5, kInfinity};
  double node_cost[3][3], edge_cost[3][3] = {};
  for (int k = 0; k < 9; ++k) node_cost[k / 3][k % 3] = costs[random.below(6)];
  for (int k = 0; k < 4; ++k) edge_cost[1 + k / 2][1 + k % 2] = costs[1 + random.below(4)];
  Builder builder(nodes, labels, nodes * labels);
  for (int i = 0; i < nodes; ++i)
    for (int s = 0; s < labels; ++s)
      builder.add_candidate(i, s, node_cost[int(first(i, i))][int(second(s, s))]);
  UnmatchedCosts unmatched;
  if (random.below(2)) unmatched.emplace(nodes, 1).front() += random.below(4) == 0;
  builder.close_candidates(unmatched);
  for (int a = 0; a < nodes * nodes; ++a)
    for (int b = 0; b < labels * labels; ++b) {
      const int i = a / nodes, j = a % nodes, s = b / labels, t = b % labels;
      builder.add(builder.candidate(i, s), builder.candidate(j, t),
                  i == j ? 0 : edge_cost[int(first(i, j))][int(second(s, t))]);
    }
  const auto any = [&] {
    const int node = random.below(nodes);
    return builder.candidate(node, random.below(labels));
  };
  const Candidate a = any(), b = any(), c = any();
  if (random.below(6) == 0) builder.add(a, b, 1);
  if (random.below(6) == 0) builder.add(a, b, c, 1);
  return builder.finish();
}

// Every cost of a model, under the new names of the nodes and labels that pay it.
std::map<Assignments, double> renamed_costs(const Model& model, const Permutation& node,
                                            const Permutation& label) {
  std::map<Assignments, double> costs;
  const auto assignment = [&](int i, int choice) {
    return std::pair(node[i], label[model.label[model.first[i] + choice]]);
  };
  for (int i = 0; i < model.nodes; ++i) {
    costs[{{node[i], kUnmatched}}] = model.unmatched[i];
    for (int k = 0; k < model.count(i); ++k)
      costs[{assignment(i, k)}] = model.cost[model.first[i] + k];
  }
  for (const Group<2>& group : model.pairs.groups)
    for (std::size_t k = group.begin; k < group.end; ++k) {
      const auto& [choice, cost] = model.pairs.terms[k];
      costs[{assignment(group.node[0], choice[0]), assignment(group.node[1], choice[1])}] = cost;
    }
  return costs;
}

// The permutations of one side that keep every cost and move nothing in a ternary term.
std::vector<Permutation> group_of(const Model& model, bool of_nodes) {
  Permutation node = identity(model.nodes), label = identity(model.labels);
  Permutation& moved = of_nodes ? node : label;
  const int size = static_cast<int>(moved.size());
  const auto costs = renamed_costs(model, node, label);
  const auto keeps_costs = [&] {
    if (model.dense_qap) {
      const auto& matrix = of_nodes ? model.dense_qap->flow : model.dense_qap->distance;
      for (int k = 0; k < size * size; ++k)
        if (matrix[k] != matrix[moved[k / size] * size + moved[k % size]]) return false;
      return true;
    }
    for (const Group<3>& group : model.triples.groups)
      for (int d = 0; d < 3; ++d) {
        const int i = group.node[d];
        const int s = model.label[model.first[i] + model.triples.terms[group.begin].choice[d]];
        if (node[i] != i || label[s] != s) return false;
      }
    for (int s = 0; s < model.labels; ++s)  // there is no use in moving a label that nobody takes
      if (label[s] != s && !std::count(model.label.begin(), model.label.end(), s)) return false;
    return renamed_costs(model, node, label) == costs;
  };
  std::vector<Permutation> group;
  do {
    if (keeps_costs()) group.push_back(moved);
  } while (std::next_permutation(moved.begin(), moved.end()));
  return group;
}

int image(const Permutation& permutation, int k) { return k == kUnmatched ? k : permutation[k]; }

void keep_those_that_fix(int k, std::vector<Permutation>& group) {
  const auto moves = [&](const Permutation& permutation) { return image(permutation, k) != k; };
  group.erase(std::remove_if(group.begin(), group.end(), moves), group.end());
}

// Returns how many of the orbits had more than one assignment.
int check_against_all_permutations(int seed) {
  Random random(seed);
  const int n = 1 + random.below(seed % 2 ? 5 : 7), m = seed % 2 ? 1 + random.below(5) : n;
  const Matrix flow = random_matrix(random, n), distance = random_matrix(random, n);
  const Model model = seed % 2 ? two_graphs(random, n, m) : flows_and_distances(n, flow, distance);
  std::vector<Permutation> nodes = group_of(model, true), labels = group_of(model, false);
  const Symmetry symmetry(model, budget);
  expect(!symmetry.trivial() || nodes.size() * labels.size() == 1, "trivial is true", seed);
  std::vector<Assignment> taken;
  int proper = 0;
  for (int depth = 0; depth < 4; ++depth) {
    Assignment assignment{};
    for (int trial = 0; trial < 4; ++trial) {
      assignment = {random.below(n), random.below(m + 1) - 1};
      std::set<int> node_images, label_images;
      for (const Permutation& each : nodes) node_images.insert(each[assignment.node]);
      for (const Permutation& each : labels) label_images.insert(image(each, assignment.label));
      const Symmetry::Orbit orbit = symmetry.orbit(assignment, taken, budget);
      expect(orbit.assignments.size() == node_images.size() * label_images.size(), "orbits' sizes",
             seed);
      const Assignment* found = orbit.assignments.data();
      for (int i : node_images)
        for (int s : label_images) expect(found->node == i && found++->label == s, "orbits", seed);
      // No graph this small is both rigid and too regular for refinement to show it.
      expect(orbit.rigid == (nodes.size() * labels.size() == 1), "rigid is exact", seed);
      proper += orbit.assignments.size() > 1;
    }
    taken.push_back(assignment);
    keep_those_that_fix(assignment.node, nodes);
    keep_those_that_fix(assignment.label, labels);
  }
  return proper;
}

// The order of a matrix's group: the product of the orbits as one label after another is fixed.
double order_of(int size, const Matrix& distance) {
  Permutation name = identity(size);
  Random(size).shuffle(name);
  const Matrix distinct = [](int u, int) { return u; };
  const Matrix renamed = [&](int u, int v) { return distance(name[u], name[v]); };
  const Symmetry symmetry(flows_and_distances(size, distinct, renamed), budget);
  double order = 1;
  std::vector<Assignment> taken;
  for (int s = 0; s < size; taken.push_back({s, s}), ++s)
    order *= symmetry.orbit({s, s}, taken, budget).assignments.size();
  return order;
}

void check_known_groups() {
  const auto bits = [](int u, int v) { return std::bitset<16>(u ^ v).count(); };
  expect(order_of(16, [&](int u, int v) { return std::max<int>(bits(u, v) - 1, 0); }) == 384,
         "esc");
  expect(order_of(128, bits) == 128 * 5040, "a 7-cube");
  const auto grid = [](int u, int v) { return std::abs(u / 4 - v / 4) + std::abs(u % 4 - v % 4); };
  expect(order_of(12, grid) == 4 && order_of(16, grid) == 8, "grids");
  expect(order_of(15, [](int, int) { return 1; }) == 1307674368000, "a clique");
  // Refinement cannot tell these two apart, nor a ring of six from two of three.
  const auto rook = [](int u, int v) { return (u / 4 == v / 4) != (u % 4 == v % 4); };
  const auto shrikhande = [](int u, int v) {
    const int x = (u / 4 - v / 4) & 3, y = (u - v) & 3;
    return (x % 2 && (y == 0 || y == x)) || (x == 0 && y % 2);
  };
  const auto both = [&](int u, int v) {
    return u / 16 == v / 16 && (u < 16 ? rook(u, v) : shrikhande(u - 16, v - 16));
  };
  expect(order_of(32, both) == 1152 * 192, "strongly regular graphs");
  const auto rings = [](int u, int v) {
    if (u >= 18) return u != v && u / 3 == v / 3;
    return u / 6 == v / 6 && ((u + 1) % 6 == v % 6 || (v + 1) % 6 == u % 6);
  };
  expect(order_of(24, rings) == (12 * 12 * 12 * 6) * (6 * 6 * 2), "rings");
}

// Two labels, for 10,000 nodes in rings of the given length.
std::size_t orbit_among_rings(int length) {
  constexpr int kNodes = 10'000;
  Builder builder(kNodes, 2, 2 * kNodes);
  for (int k = 0; k < 2 * kNodes; ++k) builder.add_candidate(k / 2, k % 2, 0);
  builder.close_candidates(std::vector<double>(kNodes, 1));
  for (int i = 0; i < kNodes; ++i)
    builder.add(builder.candidate(i, 0), builder.candidate(i - i % length + (i + 1) % length, 1),
                -1);
  const Work before = budget.spent();
  const Symmetry symmetry(builder.finish(), budget);
  const std::vector<Assignment> assignments =
      symmetry.orbit({length, 0}, {{0, 1}}, budget).assignments;
  expect(budget.spent() - before < 50'000'000, "the work is bounded", length);
  expect(assignments.front().node == length, "the ring with a fixed node stays apart", length);
  return assignments.size();
}

}  // namespace
}  // namespace ugm

int main(int arguments, char** values) {
  using namespace ugm;
  const int seeds = arguments > 1 ? std::atoi(values[1]) : 600;
  int proper = 0;
  for (int seed = 0; seed < seeds; ++seed) proper += check_against_all_permutations(seed);
  expect(proper > 2 * seeds, "the models have symmetries to find");
  check_known_groups();
  expect(orbit_among_rings(1) == 9999, "twins need no search");
  expect(orbit_among_rings(2500) == 7500, "long rings");
  expect(orbit_among_rings(5) > 5, "a search that is cut short keeps what it found");
  std::puts("the symmetry checks passed");
}
