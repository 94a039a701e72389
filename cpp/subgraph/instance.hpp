// A question about the subgraphs of two graphs, and what a matching is worth as an answer.
#pragma once

#include "subgraph/pair.hpp"

namespace ugm::subgraph {

struct Question {
  Pair pair() const { return {Adjacency(one), Adjacency(two), nodes, edges, induced}; }

  Graph one, two;
  Alike nodes, edges;
  bool embedding = false;  // of all of the first graph; else a common subgraph is wanted
  bool induced = false, connected = false, complete_rings = false;
};

// The energy is what a matching loses of the first graph's nodes or edges, or 0 for an embedding.
class Instance final : public Objective {
 public:
  static constexpr int kInvalid = -1;

  explicit Instance(Question question);
  Instance(const Instance&) = delete;

  const Question& question() const { return question_; }
  // With complete rings, its kinds of edge also tell whether they lie on a cycle.
  const Pair& pair() const { return pair_; }
  bool on_ring(const Link& link) const {
    return question_.complete_rings && std::max(link.forth, link.back) % 2 == 1;
  }

  int total() const;  // a matching's energy and value add up to this
  int value(const Labeling& labeling) const;
  Work value_work() const;
  double energy(const Labeling& labeling) const override;
  void describe(const std::function<void(double)>& tell) const override;

  // For each link of the first graph, how many of its edges the matching keeps.
  std::vector<char> kept_links(const Labeling& labeling) const;
  // The positions of the first graph's edges that it keeps.
  std::vector<int> kept_edges(const Labeling& labeling) const;
  // Unmatches nodes, but no `pinned` ones, to make a common subgraph of the wanted sort.
  Labeling trimmed(Labeling labeling, const std::vector<Assignment>& pinned) const;

 private:
  bool nodes_fit(int v, int w) const;
  bool keeps_loop(int v, const Labeling& labeling) const;
  std::vector<char> shared_links(const Labeling& labeling) const;
  std::vector<const Link*> broken_rings(const std::vector<char>& links) const;
  std::vector<int> conflicts(const Labeling& labeling) const;
  void keep_one_part(Labeling& labeling, const std::vector<Assignment>& pinned) const;

  const Question question_;
  const std::optional<Question> with_rings_;
  const Pair pair_;
};

Model subgraph_model(Question question);
inline const Instance& instance_of(const Model& model) {
  return static_cast<const Instance&>(*model.objective);
}

}  // namespace ugm::subgraph
