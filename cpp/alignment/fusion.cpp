#include "alignment/fusion.hpp"

#include "model/transform.hpp"

namespace ugm::align {
namespace {

// A matching whose nodes are lifted off and put back, one at a time.
class Board {
 public:
  Board(const Graphs& graphs, Labeling& labeling, Budget& budget)
      : graphs_(graphs),
        label_(labeling),
        budget_(budget),
        row_(graphs.labels),
        taken_(graphs.labels) {
    for (int s : labeling) taken_[s] = true;
  }

  // Returns the gain.
  double move(const std::vector<int>& nodes, const Labeling& to) {
    double gain = 0;
    for (int i : nodes) {
      gain -= earned(i);
      taken_[std::exchange(label_[i], kUnmatched)] = false;
    }
    for (int i : nodes) {
      taken_[label_[i] = to[i]] = true;
      gain += earned(i);
    }
    return gain;
  }

 private:
  double earned(int i) {
    const int s = label_[i];
    double sum = graphs_.linear(i, s);
    for (const Channel& channel : graphs_.channels) {
      budget_.spend(20 + 3 * (channel.flow.degree(i) + channel.distance.degree(s)));
      channel.distance.each(s, [&](int t, double entry) { row_[t] = entry; });
      channel.flow.each(i, [&](int j, double flow) {
        if (label_[j] != kUnmatched) sum += graphs_.reward(flow, row_[label_[j]]);
      });
      channel.distance.each(s, [&](int t, double) { row_[t] = 0; });
    }
    graphs_.label_crowding.each(s, [&](int t, double cost) { sum -= taken_[t] * cost; });
    graphs_.node_crowding.each(i, [&](int j, double cost) {
      if (graphs_.real(s) && label_[j] != kUnmatched && graphs_.real(label_[j])) sum -= cost;
    });
    return sum;
  }

  const Graphs& graphs_;
  Labeling& label_;
  Budget& budget_;
  std::vector<double> row_;  // per label; zero between uses
  std::vector<char> taken_;
};

}  // namespace

double fuse(const Graphs& graphs, Labeling& labeling, const Labeling& other, Budget& budget) {
  budget.spend(10 * Work{graphs.labels});
  const Labeling old = labeling, holder = inverted(old, graphs.labels);
  const Labeling claimant = inverted(other, graphs.labels);
  Board board(graphs, labeling, budget);
  std::vector<char> seen(graphs.nodes);
  std::vector<int> part;
  double total = 0;
  for (int first : graphs.free_nodes) {
    if (seen[first] || old[first] == other[first]) continue;
    part.clear();
    const auto add = [&](int i) {
      return i != kUnmatched && !std::exchange(seen[i], true) && (part.push_back(i), true);
    };
    for (int i = first; add(i);) i = holder[other[i]];
    for (int i = claimant[old[first]]; add(i);) i = claimant[old[i]];
    if (const double gain = board.move(part, other); gain >= 0)
      total += gain;
    else
      board.move(part, old);
  }
  return total;
}

}  // namespace ugm::align
