#include "subgraph/cliques.hpp"

#include "core/lists.hpp"
#include "subgraph/bitsets.hpp"

namespace ugm::subgraph {
namespace {

// Its vertices are the assignments of matching nodes, by falling degree.
struct ProductGraph {
  ProductGraph(const Pair& pair, Budget& budget) : labels(pair.two.size()) {
    for (int v = 0; v < pair.one.size(); ++v) {
      for (int w = 0; w < labels; ++w)
        if (pair.node_fits(v, w)) vertices.push_back({v, w});
      budget.spend(6 * labels);
    }
    numbers.assign(static_cast<std::size_t>(pair.one.size()) * labels, -1);
    join(pair, budget);
    std::vector<int> degree;
    for (std::size_t k = 0; k < vertices.size(); ++k)
      degree.push_back(count_bits(agree[k], agree.words()));
    std::stable_sort(vertices.begin(), vertices.end(), [&](Assignment a, Assignment b) {
      return degree[number(a)] > degree[number(b)];
    });
    join(pair, budget);
  }

  std::size_t cell(Assignment a) const { return std::size_t{1} * a.node * labels + a.label; }
  int number(Assignment a) const { return numbers[cell(a)]; }  // or -1

  void join(const Pair& pair, Budget& budget) {
    const int count = static_cast<int>(vertices.size()), words = words_for(count);
    agree.assign(count, count);
    touching[0].assign(pair.one.size(), count);
    touching[1].assign(labels, count);
    for (int k = 0; k < count; ++k) {
      numbers[cell(vertices[k])] = k;
      for (int side : {0, 1}) {
        const int node = side == 0 ? vertices[k].node : vertices[k].label;
        insert(touching[side][node], k);
        for (const Link& link : pair.side(side)[node]) insert(touching[side][link.to], k);
      }
    }
    for (int k = 0; k < count; ++k) {
      const auto [v, w] = vertices[k];
      fill(agree[k], count);
      for (int j = 0; j < words; ++j) agree[k][j] &= ~(touching[0][v][j] | touching[1][w][j]);
      for (const Link& one : pair.one[v])
        for (const Link& two : pair.two[w])
          if (const int other = number({one.to, two.to}); other >= 0 && pair.link_fits(one, two))
            insert(agree[k], other);
      budget.spend(100 + 3 * words + 3 * Work{pair.one.degree(v)} * pair.two.degree(w));
    }
  }

  const int labels;
  std::vector<Assignment> vertices;
  std::vector<int> numbers;
  BitMatrix agree;
  BitMatrix touching[2];  // for each node, the vertices of it and of its neighbours
};

class Cliques final : public Space {
 public:
  Cliques(const Instance& instance, std::shared_ptr<const ProductGraph> graph)
      : graph_(std::move(graph)),
        count_(static_cast<int>(graph_->vertices.size())),
        words_(words_for(count_)),
        connected_(instance.question().connected),
        levels_(std::min(instance.pair().one.size(), instance.pair().two.size()) + 1),
        free_(levels_.size(), count_),
        near_(levels_.size(), count_),
        scratch_(2, count_) {}

  void reset() override {
    depth_ = 0;
    fill(free_[0], count_);
    levels_[0].coloured = false;
  }

  bool allows(Assignment a) override {
    return graph_->number(a) >= 0 && has(free_[depth_], graph_->number(a));
  }

  void take(Assignment a) override {
    const Word *agree = graph_->agree[graph_->number(a)], *near = graph_->touching[0][a.node];
    ++depth_;
    for (int k = 0; k < words_; ++k) free_[depth_][k] = free_[depth_ - 1][k] & agree[k];
    for (int k = 0; connected_ && k < words_; ++k)
      near_[depth_][k] = near_[depth_ - 1][k] | near[k];
    levels_[depth_].coloured = false;
    work += 20 + words_;
  }

  void undo() override { --depth_; }

  bool ban(Assignment a) override {
    return allows(a) && (erase(free_[depth_], graph_->number(a)), true);
  }

  Step next(int best) override {
    Level& level = levels_[depth_];
    if (!std::exchange(level.coloured, true)) colour(level.waiting, best - depth_);
    std::vector<Coloured>& waiting = level.waiting;
    while (!waiting.empty() && !has(free_[depth_], waiting.back().vertex)) waiting.pop_back();
    if (waiting.empty()) return {depth_};
    int vertex = waiting.back().vertex;
    if (random) {
      const int drawn = waiting[random->below(static_cast<int>(waiting.size()))].vertex;
      if (has(free_[depth_], drawn)) vertex = drawn;
    }
    return {depth_ + waiting.back().colours, graph_->vertices[vertex]};
  }

 private:
  struct Coloured {
    int vertex, colours;  // that it and all those before it need
  };
  struct Level {
    bool coloured;
    std::vector<Coloured> waiting;
  };

  // Lists the vertices that a clique of more than `enough` may start with, the first one last.
  void colour(std::vector<Coloured>& waiting, int enough) {
    waiting.clear();
    const Word *free = free_[depth_], *near = near_[depth_];
    int colours = 0;
    if (connected_ && depth_ > 0) {
      for (int k = 0; k < words_; ++k) scratch_[0][k] = free[k] & ~near[k];
      colour_all(colours, count_, waiting);
      for (int k = 0; k < words_; ++k) scratch_[0][k] = free[k] & near[k];
    } else {
      std::copy_n(free, words_, scratch_[0]);
    }
    colour_all(colours, enough, waiting);
  }

  void colour_all(int& colours, int unlisted, std::vector<Coloured>& waiting) {
    Word *left = scratch_[0], *open = scratch_[1];
    const int words = words_;
    Work done = 0;
    for (int start = 0; start < words;) {
      if (left[start] == 0) {
        ++start;
        continue;
      }
      ++colours;
      std::copy(left + start, left + words, open + start);
      for (int k = start; k < words; ++k)
        for (Word rest = open[k]; rest;) {
          const int vertex = 64 * k + lowest_bit(rest);
          const Word* agree = graph_->agree[vertex];
          left[k] ^= bit(vertex);
          rest &= (rest - 1) & ~agree[k];
          for (int j = k + 1; j < words; ++j) open[j] &= ~agree[j];
          if (colours > unlisted) waiting.push_back({vertex, colours});
          done += 20 + (words - k) / 2;
        }
      done += 10 + words;
    }
    work += done;
  }

  const std::shared_ptr<const ProductGraph> graph_;
  const int count_, words_;
  const bool connected_;
  std::vector<Level> levels_;
  BitMatrix free_,
      near_;  // by depth: the vertices that agree with all that are taken, or touch one
  BitMatrix scratch_;
  int depth_ = 0;
};

}  // namespace

Spaces cliques(const Instance& instance, Budget& budget) {
  const auto graph = std::make_shared<const ProductGraph>(instance.pair(), budget);
  return {"cliques", [&instance, graph] { return std::make_unique<Cliques>(instance, graph); },
          4.0 * std::min(instance.pair().one.size(), instance.pair().two.size()) *
              static_cast<double>(graph->vertices.size())};
}

}  // namespace ugm::subgraph
