// A graph-matching problem with its costs as the user gave them. Immutable once built.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/sum.hpp"
#include "include/ugm/ugm.hpp"

namespace ugm {

inline constexpr std::int64_t kMaxSide = 10'000'000;         // nodes, and labels
inline constexpr std::int64_t kMaxCandidates = 200'000'000;  // allowed (node, label) pairs
inline constexpr std::int64_t kMaxTerms = 200'000'000;       // pair terms, and ternary terms
// Larger costs forbid, like +inf. No sum of the costs below it overflows.
inline constexpr double kMaxCost = 1e290;

inline bool operator==(Assignment a, Assignment b) {
  return a.node == b.node && a.label == b.label;
}
inline bool operator<(Assignment a, Assignment b) {
  return a.node < b.node || (a.node == b.node && a.label < b.label);
}

// A cost that is paid when each of N nodes takes its `choice`: an index among its candidates.
template <int N>
struct Term {
  int choice[N];
  double cost;
};

// The terms on one set of N nodes. Nodes ascend; terms are distinct, non-zero and sorted.
template <int N>
struct Group {
  int node[N];
  std::size_t begin, end;
};

template <int N>
struct TermSet {
  std::vector<Group<N>> groups;  // sorted by their nodes
  std::vector<Term<N>> terms;

  // What a group costs when each node takes choice[node], which is -1 for none.
  double paid(const Group<N>& group, const std::vector<int>& choice) const {
    int wanted[N];
    for (int k = 0; k < N; ++k) wanted[k] = choice[group.node[k]];
    return cost_of(group, wanted);
  }

  // The same, given the choices of the group's own nodes.
  double cost_of(const Group<N>& group, const int* wanted) const {
    const Term<N>* end = terms.data() + group.end;
    const Term<N>* found =
        std::partition_point(terms.data() + group.begin, end, [&](const Term<N>& term) {
          return std::lexicographical_compare(term.choice, term.choice + N, wanted, wanted + N);
        });
    return found != end && std::equal(wanted, wanted + N, found->choice) ? found->cost : 0;
  }
};

struct Networks;

inline constexpr int kMaxDenseSize = 128;

// A plain problem's networks as dense matrices, for the exact search of up to kMaxDenseSize nodes.
struct DenseQap {
  std::vector<double> flow, distance;

  // What two of the n nodes pay when i takes s and j takes t, rounded as `Networks` does.
  double pair_cost(std::size_t n, std::size_t i, std::size_t s, std::size_t j,
                   std::size_t t) const {
    return flow[i * n + j] * distance[s * n + t] + flow[j * n + i] * distance[t * n + s];
  }
};

// Stands for all the costs of a problem that has an engine of its own.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual double energy(const Labeling& labeling) const = 0;
  // Tells numbers that set it apart from any other problem.
  virtual void describe(const std::function<void(double)>& tell) const = 0;
};

struct Model {
  int nodes = 0, labels = 0;
  // Node i's candidates are first[i] .. first[i + 1] - 1, with ascending labels and finite costs.
  std::vector<int> first{0};
  std::vector<int> label;
  std::vector<double> cost;
  std::vector<double> unmatched;  // per node; infinite where the node must be matched
  bool cover_labels = false;      // every label must be taken: a full matching with nodes > labels
  Sum constant;                   // paid by every matching
  TermSet<2> pairs;
  TermSet<3> triples;
  std::shared_ptr<const Networks> networks;  // in place of `pairs`
  // With networks: any node may take any label at no cost, listed or not, unless it is `banned`.
  bool implicit = false;
  std::vector<Assignment> banned;              // sorted
  std::optional<DenseQap> dense_qap;           // beside `networks`; the candidates are then listed
  std::shared_ptr<const Objective> objective;  // in place of all the costs above

  int count(int node) const { return first[node + 1] - first[node]; }
  bool linear() const { return pairs.groups.empty() && triples.groups.empty() && !networks; }

  // Whether staying unmatched has costs. If not, the whole smaller side is matched.
  bool has_unmatched_costs() const;
  bool has_integer_costs() const;

  // The index of a label among a node's candidates, or -1.
  int choice(int node, int wanted) const;

  // Infinite if the labeling is no matching or is forbidden. Labels must be in range.
  Sum energy(const Labeling& labeling) const;
};

}  // namespace ugm
