#include "alignment/growth.hpp"

#include <queue>
#include <set>

#include "alignment/tuning.hpp"
#include "core/random.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;
using Colours = std::vector<std::uint64_t>;

std::uint64_t hashed(std::uint64_t a, std::uint64_t b) {
  return Random(Random(a).next() + b).next();
}

std::size_t distinct(Colours colours) {
  std::sort(colours.begin(), colours.end());
  return std::unique(colours.begin(), colours.end()) - colours.begin();
}

// One round of colour refinement, which leaves the entries' sizes aside.
Colours refined(const Graphs& graphs, Sparse<double> Channel::* side, const Colours& colours) {
  Colours next = colours;
  for (const Channel& channel : graphs.channels)
    for (std::size_t i = 0; i < next.size(); ++i) {
      std::uint64_t sum = 0;
      (channel.*side).each(static_cast<int>(i), [&](int j, double) { sum += colours[j]; });
      next[i] = hashed(next[i], sum);
    }
  return next;
}

class Growth {
 public:
  Growth(const Graphs& graphs, const Traits& traits, Budget& budget)
      : graphs_(graphs),
        traits_(traits),
        budget_(budget),
        label_(graphs.nodes, kUnmatched),
        placed_around_(graphs.nodes),
        vacant_(graphs.labels),
        earning_(graphs.labels),
        load_(graphs.labels) {
    colour();
    for (int s : graphs.free_labels) {
      vacant_[s] = true;
      by_colour_.emplace(label_colour_[s], s);
      by_trait_.emplace(traits.labels[s], s);
      budget.spend(500);
    }
  }

  Labeling run() {
    for (int i = 0; i < graphs_.nodes; ++i)
      if (graphs_.seeds[i] != kUnmatched) label_[i] = graphs_.seeds[i];
    for (int i = 0; i < graphs_.nodes; ++i)
      if (label_[i] != kUnmatched) crowd(label_[i]);
    for (int i = 0; i < graphs_.nodes; ++i)
      if (label_[i] != kUnmatched) tell_neighbours(i);
    std::vector<int> roots = graphs_.free_nodes;
    std::stable_sort(roots.begin(), roots.end(),
                     [&](int i, int j) { return traits_.nodes[i] > traits_.nodes[j]; });
    for (int root : roots) {
      spread();
      if (label_[root] == kUnmatched) place(root, choose(root).label);
    }
    return label_;
  }

 private:
  struct Choice {
    int label;
    double lead;  // over the second best
  };

  // Refines for as long as that splits the nodes, and some label still has a node's colour.
  void colour() {
    node_colour_.assign(graphs_.nodes, 1), label_colour_.assign(graphs_.labels, 1);
    std::size_t count = 1;
    for (int round = 0; round < kMostRefinements; ++round) {
      budget_.spend(graphs_.flows + graphs_.distances + 200 * Work{graphs_.labels});
      node_colour_ = refined(graphs_, &Channel::flow, node_colour_);
      label_colour_ = refined(graphs_, &Channel::distance, label_colour_);
      const std::size_t before = std::exchange(count, distinct(node_colour_));
      if (count == before && round > 0) return;
    }
  }

  int most_alike(int i) const {
    const auto same = by_colour_.lower_bound({node_colour_[i], 0});
    if (same != by_colour_.end() && same->first == node_colour_[i]) return same->second;
    const auto near = by_trait_.lower_bound({traits_.nodes[i], 0});
    return near == by_trait_.end() ? by_trait_.rbegin()->second : near->second;
  }

  Choice choose(int i) {
    near_.clear();
    for (const Channel& channel : graphs_.channels)
      channel.flow.each(i, [&](int j, double flow) {
        if (label_[j] == kUnmatched) return;
        const Sparse<double>& towards = graphs_.channels[channel.mirror].distance;
        budget_.spend(15 + 3 * towards.degree(label_[j]));
        towards.each(label_[j], [&](int s, double distance) {
          if (!vacant_[s]) return;
          if (earning_[s] == 0) near_.push_back(s);
          earning_[s] += flow * distance;
        });
      });
    near_.push_back(most_alike(i));
    budget_.spend(300 + 10 * static_cast<Work>(near_.size()));
    int label = kUnmatched;
    double best = -kInfinity, second = -kInfinity;
    for (int s : near_) {
      if (s == label) continue;
      const double score =
          (std::exchange(earning_[s], 0) + graphs_.linear(i, s) - load_[s]) / graphs_.unit -
          kUnlikenessCost * unlikeness(traits_.nodes[i], traits_.labels[s]) +
          (node_colour_[i] == label_colour_[s] ? kColourWorth : 0);
      second = std::max(second, std::min(score, best));
      if (score > best || label == kUnmatched) best = score, label = s;
    }
    return {label, std::min(best - second, best + 1)};
  }

  void place(int i, int s) {
    label_[i] = s;
    vacant_[s] = false;
    by_colour_.erase({label_colour_[s], s});
    by_trait_.erase({traits_.labels[s], s});
    crowd(s);
    tell_neighbours(i);
  }

  void crowd(int s) {
    graphs_.label_crowding.each(s, [&](int t, double cost) { load_[t] += cost; });
  }

  // A node chooses anew each time that its placed neighbours have doubled.
  void tell_neighbours(int i) {
    for (const Channel& channel : graphs_.channels)
      channel.flow.each(i, [&](int j, double) {
        const int count = ++placed_around_[j];
        if (label_[j] == kUnmatched && (count <= 3 || (count & (count - 1)) == 0))
          waiting_.emplace(choose(j).lead, j);
      });
  }

  void spread() {
    while (!waiting_.empty()) {
      const auto [lead, i] = waiting_.top();
      waiting_.pop();
      if (label_[i] != kUnmatched) continue;
      const Choice choice = choose(i);
      if (choice.lead < lead)
        waiting_.emplace(choice.lead, i);
      else
        place(i, choice.label);
    }
  }

  const Graphs& graphs_;
  const Traits& traits_;
  Budget& budget_;
  Labeling label_;
  Colours node_colour_, label_colour_;
  std::vector<int> placed_around_, near_;
  std::vector<char> vacant_;
  std::vector<double> earning_;  // per label; zero between choices
  std::vector<double> load_;     // per label: its crowding by those that are taken
  std::set<std::pair<std::uint64_t, int>> by_colour_;  // the vacant labels
  std::set<std::pair<Trait, int>> by_trait_;
  std::priority_queue<std::pair<double, int>> waiting_;
};

// The items by their rows' sums, the highest first.
std::vector<int> ranked(const Graphs& graphs, Sparse<double> Channel::* side, int count,
                        std::vector<int> items, double sign) {
  std::vector<double> sum(count);
  for (const Channel& channel : graphs.channels)
    for (int i : items) {
      Pace::spend(2 * Work{(channel.*side).degree(i)});
      (channel.*side).each(i, [&](int, double entry) { sum[i] += sign * entry; });
    }
  std::stable_sort(items.begin(), items.end(), [&](int i, int j) { return sum[i] > sum[j]; });
  return items;
}

}  // namespace

Labeling by_weight(const Graphs& graphs) {
  double flow = 0;
  for (const Channel& channel : graphs.channels)
    channel.flow.each_value([&](double entry) { flow += entry; });
  const double sign = flow < 0 ? -1 : 1;
  const auto nodes = ranked(graphs, &Channel::flow, graphs.nodes, graphs.free_nodes, sign);
  const auto labels = ranked(graphs, &Channel::distance, graphs.labels, graphs.free_labels, sign);
  Labeling labeling = graphs.seeds;
  for (std::size_t k = 0; k < nodes.size(); ++k) labeling[nodes[k]] = labels[k];
  return labeling;
}

double growth_work(const Graphs& graphs) {
  return 6 * static_cast<double>(graphs.flows) * static_cast<double>(graphs.distances) /
         graphs.labels;
}

Labeling grown(const Graphs& graphs, const Traits& traits, Budget& budget) {
  return Growth(graphs, traits, budget).run();
}

}  // namespace ugm::align
