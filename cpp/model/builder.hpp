// Builds a Model: first the candidates, node by node, then terms in any order.
// Callers check indices and costs, because they know how to name the faulty entry.
#pragma once

#include "model/model.hpp"
#include "model/term_collector.hpp"

namespace ugm {

inline bool valid_cost(double cost) { return cost >= -kMaxCost; }

// Why `valid_cost` is false, in words.
const char* cost_fault(double cost);

// Refuses a problem past the limits of size.
void check_size(std::int64_t nodes, std::int64_t labels, std::int64_t candidates);

// Node `node` takes its candidate number `choice`, which is `label`.
struct Candidate {
  int node, choice, label;
};

class Builder {
 public:
  Builder(std::int64_t nodes, std::int64_t labels, std::int64_t candidates);

  // Nodes must ascend, and labels within a node. Forbidden candidates are left out.
  void add_candidate(int node, int label, double cost) {
    if (cost > kMaxCost) return;
    ++model_.first[node + 1];
    model_.label.push_back(label);
    model_.cost.push_back(cost);
  }

  void add_row(int node, const double* costs);  // one for each label

  // Ends the candidates. Without unmatched costs, the whole smaller side must be matched.
  void close_candidates(std::optional<std::vector<double>> unmatched);

  const Model& model() const { return model_; }
  Candidate candidate(int node, int label) const {
    return {node, model_.choice(node, label), label};
  }

  static bool payable(Candidate a, Candidate b, double cost) {
    return cost != 0 && a.choice >= 0 && b.choice >= 0 && !clash(a, b);
  }

  // Terms that no matching can pay are dropped, and repeated assignments lower a term's order.
  void add(Candidate a, double cost);
  void add(Candidate a, Candidate b, double cost) {
    if (a.node == b.node && a.label == b.label) return add(a, cost);
    if (!payable(a, b, cost)) return;
    const auto [nodes, term] = ordered(a, b, cost);
    pairs_.add(nodes, term);
  }
  void add(Candidate a, Candidate b, Candidate c, double cost);

  // The term of two candidates, by masks, since a branch on their order would be a coin toss.
  static std::pair<std::array<int, 2>, Term<2>> ordered(Candidate a, Candidate b, double cost) {
    const int turn = -(a.node > b.node);
    const int nodes = (a.node ^ b.node) & turn, choices = (a.choice ^ b.choice) & turn;
    return {{a.node ^ nodes, b.node ^ nodes}, {{a.choice ^ choices, b.choice ^ choices}, cost}};
  }
  // For `ordered` terms that are payable and expected.
  TermCollector<2>::Cursor pair_cursor() { return TermCollector<2>::Cursor(pairs_); }

  // Terms take less time and memory if they are announced: `expect` them all, then call
  // `make_room`, then add them. The counts need not be right.
  void expect_pairs(int i, int j, std::int64_t count) {
    const int low = std::min(i, j), high = std::max(i, j);
    if (0 <= low && low < high && high < model_.nodes && count > 0)
      pairs_.expect({low, high}, count);
  }
  void expect_triple(std::array<int, 3> nodes) {
    std::sort(nodes.begin(), nodes.end());
    if (nodes[0] < nodes[1] && nodes[1] < nodes[2]) triples_.expect(nodes, 1);
  }
  void make_room() {
    pairs_.make_room();
    triples_.make_room();
  }
  // For pair terms that are not announced.
  void reserve_pairs(std::size_t count) { pairs_.reserve(count); }
  // In place of adding any.
  void set_pairs(TermSet<2> pairs) { model_.pairs = std::move(pairs); }

  Model finish();

 private:
  static bool clash(Candidate a, Candidate b) { return a.node == b.node || a.label == b.label; }

  Model model_;
  TermCollector<2> pairs_;
  TermCollector<3> triples_;
  bool forbade_candidate_ = false;
};

}  // namespace ugm
