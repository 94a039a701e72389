#include "alignment/beam.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

// Each row's summed sizes, in typical entries.
std::vector<double> strengths(const Graphs& graphs, Sparse<double> Channel::* side,
                              double Channel::* size, int count) {
  std::vector<double> sums(count);
  for (const Channel& channel : graphs.channels)
    for (int i = 0; i < count; ++i)
      (channel.*side).each(i, [&](int, double entry) {
        sums[i] += std::abs(entry) / channel.*size;
      });
  return sums;
}

class Beam {
 public:
  Beam(const Graphs& graphs, Random& random, Budget& budget)
      : graphs_(graphs),
        random_(random),
        budget_(budget),
        node_strength_(strengths(graphs, &Channel::flow, &Channel::flow_size, graphs.nodes)),
        label_strength_(
            strengths(graphs, &Channel::distance, &Channel::distance_size, graphs.labels)),
        level_of_(graphs.nodes, -1),
        links_to_placed_(graphs.nodes),
        taken_(graphs.labels),
        earning_(graphs.labels) {
    budget.spend(2 * (graphs.flows + graphs.distances));
    for (int i = 0; i < graphs.nodes; ++i)
      if (graphs.seeds[i] != kUnmatched) labels_.push_back(graphs.seeds[i]), note_placed(i);
  }

  Labeling run(std::size_t width) {
    auto kept = static_cast<double>(width);
    for (std::size_t step = 0; step < graphs_.free_nodes.size(); ++step) {
      if (step >= kWideLevels)
        kept = std::max(kept * kTaper, kNarrowest * static_cast<double>(width));
      place(next_node(), 1 + static_cast<std::size_t>(kept));
    }
    const std::size_t best = std::max_element(values_.begin(), values_.end()) - values_.begin();
    Labeling labeling(graphs_.nodes);
    for (int i = 0; i < graphs_.nodes; ++i) labeling[i] = labels_[best * levels_ + level_of_[i]];
    return labeling;
  }

 private:
  struct Child {
    double value;
    int parent, label;
  };
  struct Link {
    int level;
    double flow;
    const Sparse<double>* towards;
  };

  void note_placed(int i) {
    level_of_[i] = static_cast<int>(levels_++);
    for (const Channel& channel : graphs_.channels)
      channel.flow.each(i, [&](int j, double) { ++links_to_placed_[j]; });
  }

  // Ties go to strong nodes, but not always, so that each search begins with other ones.
  int next_node() {
    std::tuple<int, double, int> best{-1, 0, 0};
    for (int i : graphs_.free_nodes)
      if (level_of_[i] < 0)
        best =
            std::max(best, {links_to_placed_[i], node_strength_[i] * (1 + random_.uniform()), i});
    return std::get<2>(best);
  }

  void prepare(int i) {
    links_.clear();
    for (const Channel& channel : graphs_.channels)
      channel.flow.each(i, [&](int j, double flow) {
        if (level_of_[j] >= 0)
          links_.push_back({level_of_[j], flow, &graphs_.channels[channel.mirror].distance});
      });
    // A weaker label will lose links later. The noise breaks ties.
    budget_.spend(10 * Work{graphs_.labels + graphs_.nodes});
    std::fill(earning_.begin(), earning_.end(), -kInfinity);
    for (int s : graphs_.free_labels) {
      if (!graphs_.real(s)) break;
      const double lacking = std::max(0.0, node_strength_[i] - label_strength_[s]);
      earning_[s] = graphs_.linear(i, s) +
                    graphs_.unit * (kNoise * random_.uniform() - kLackingCost * lacking);
    }
    std::fill(taken_.begin(), taken_.end(), 0);
    counted_.assign(levels_, kUnmatched);
  }

  void place(int i, std::size_t width) {
    prepare(i);
    children_.clear();
    least_ = -kInfinity;
    for (std::size_t parent = 0; parent < values_.size(); ++parent) {
      branch(parent, [&, base = values_[parent]](int s, double gain) {
        if (base + gain > least_) children_.push_back({base + gain, static_cast<int>(parent), s});
      });
      if (children_.size() > 2 * width) keep_best(width);
    }
    keep_best(width);
    std::vector<int> labels;
    labels.reserve(children_.size() * (levels_ + 1));
    values_.clear();
    for (const Child& child : children_) {
      budget_.spend(20 + static_cast<Work>(levels_));
      const int* before = labels_.data() + child.parent * levels_;
      labels.insert(labels.end(), before, before + levels_);
      labels.push_back(child.label);
      values_.push_back(child.value);
    }
    labels_ = std::move(labels);
    note_placed(i);
  }

  // Adds to the earnings what the node of this level changes by its label, or takes it off.
  Work count(int level, int label, int sign) {
    if (label == kUnmatched) return 0;
    double* earning = earning_.data();
    taken_[label] += sign;
    Work work = 10 + graphs_.label_crowding.degree(label);
    graphs_.label_crowding.each(label, [&](int s, double cost) { earning[s] -= sign * cost; });
    for (const Link& link : links_) {
      if (link.level != level) continue;
      work += link.towards->degree(label);
      link.towards->each(label, [&](int s, double entry) {
        earning[s] += sign * graphs_.reward(link.flow, entry);
      });
    }
    return work;
  }

  // Calls visit(label, gain). Partial matchings lie beside their siblings, so few earnings change
  // from one to the next. Where few labels would keep a link, only those are tried.
  template <class Visit>
  void branch(std::size_t parent, Visit visit) {
    const int* placed = labels_.data() + parent * levels_;
    Work work = 30, linked = 0;
    for (int k = 0; k < static_cast<int>(levels_); ++k)
      if (counted_[k] != placed[k])
        work += count(k, std::exchange(counted_[k], placed[k]), -1), work += count(k, placed[k], 1);
    const auto consider = [&](int s) {
      if (!taken_[s] && earning_[s] > -kInfinity) visit(s, earning_[s]);
    };
    for (const Link& link : links_) linked += link.towards->degree(placed[link.level]);
    near_.clear();
    for (std::size_t k = 0; kFewLinkedLabels * linked < graphs_.labels && k < links_.size(); ++k)
      links_[k].towards->each(placed[links_[k].level], [&](int s, double) {
        if (!taken_[s] && earning_[s] > -kInfinity) consider(s), taken_[near_.emplace_back(s)] = 1;
      });
    for (int s : near_) taken_[s] = 0;
    if (near_.empty())
      for (int s : graphs_.free_labels) consider(s);
    budget_.spend(work + (near_.empty() ? 2 * Work{graphs_.labels} : 6 * linked));
  }

  void keep_best(std::size_t width) {
    if (children_.size() <= width) return;
    budget_.spend(15 * static_cast<Work>(children_.size()));
    // The order is total, so every platform keeps the same children, in the same order.
    const auto better = [](const Child& a, const Child& b) {
      return std::tie(b.value, a.parent, a.label) < std::tie(a.value, b.parent, b.label);
    };
    std::vector<Child> ranked = children_;
    std::nth_element(ranked.begin(), ranked.begin() + width, ranked.end(), better);
    const Child first_out = ranked[width];
    children_.erase(std::remove_if(children_.begin(), children_.end(),
                                   [&](const Child& child) { return !better(child, first_out); }),
                    children_.end());
    least_ = first_out.value;
  }

  const Graphs& graphs_;
  Random& random_;
  Budget& budget_;
  std::vector<double> node_strength_, label_strength_;
  std::vector<int> level_of_, links_to_placed_;  // per node
  std::size_t levels_ = 0;                       // the nodes that are placed
  std::vector<int> labels_;                      // [partial matching, level]
  std::vector<double> values_{0};
  std::vector<Link> links_;      // from the next node to the placed ones
  std::vector<int> counted_;     // per level: the label that these two count
  std::vector<int> taken_;       // per label
  std::vector<double> earning_;  // per label
  std::vector<int> near_;
  std::vector<Child> children_;
  double least_ = -kInfinity;  // the value that a child must beat
};

}  // namespace

bool lies_within(const Graphs& graphs) {
  int real = 0;
  for (int s : graphs.free_labels) real += graphs.real(s);
  return !graphs.label_crowding.value.empty() && graphs.nodes <= kMostNodesWithin &&
         real >= kLeastRoom * static_cast<double>(graphs.free_nodes.size());
}

Labeling beam_search(const Graphs& graphs, std::size_t width, Random& random, Budget& budget) {
  return Beam(graphs, random, budget).run(width);
}

}  // namespace ugm::align
