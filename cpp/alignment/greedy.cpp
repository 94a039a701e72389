#include "alignment/greedy.hpp"

#include <numeric>

namespace ugm::align {
namespace {

constexpr int kAtOnce = 4;  // rows per pass over the earnings

// What is known of one channel.
struct Tally {
  std::vector<double> inflow;  // per node, from the waiting nodes
  std::vector<double> reach;   // per label, its summed distance to the vacant labels
  double waiting_flow = 0;     // among the waiting nodes
  std::vector<float>
      towards;  // [landmark, column]: the distance from that vacant label to its label
};

// The first nodes to be placed are landmarks. The later ones are judged against those alone.
class Greedy {
 public:
  Greedy(const Graphs& graphs, Budget& budget)
      : graphs_(graphs),
        budget_(budget),
        stride_(graphs.labels),
        label_(graphs.nodes, kUnmatched),
        vacant_(stride_),
        flow_(graphs.nodes),
        earning_(stride_),
        promise_(stride_) {
    std::iota(vacant_.begin(), vacant_.end(), 0);
    column_ = vacant_;
    const double each = static_cast<double>(stride_ * graphs.channels.size()) * graphs.nodes;
    const double affordable = std::min<double>(graphs.nodes, tuning::align::kGreedyProducts / each);
    most_landmarks_ = static_cast<std::size_t>(affordable);
    for (const Channel& channel : graphs.channels) {
      Tally& tally = tallies_.emplace_back();
      tally.inflow.resize(graphs.nodes), tally.reach.resize(stride_);
      tally.towards.resize((most_landmarks_ + kAtOnce) * stride_);
      for (int i = 0; i < graphs.nodes; ++i) {
        budget.spend(2 * channel.flow.degree(i));
        channel.flow.each(i, [&](int j, double entry) { tally.inflow[j] += entry; });
      }
      for (int s = 0; s < graphs.labels; ++s) {
        budget.spend(2 * channel.distance.degree(s));
        channel.distance.each(s, [&](int, double entry) { tally.reach[s] += entry; });
      }
      tally.waiting_flow = std::accumulate(tally.inflow.begin(), tally.inflow.end(), 0.0);
    }
  }

  Labeling run() {
    std::vector<double> weight(graphs_.nodes);
    for (int i = 0; i < graphs_.nodes; ++i) {
      for (const Channel& channel : graphs_.channels) {
        Pace::spend(2 * Work{channel.flow.degree(i)});
        channel.flow.each(
            i, [&](int, double entry) { weight[i] += std::abs(entry) * channel.distance_size; });
      }
      if (graphs_.seeds[i] != kUnmatched) call(i), place(i, graphs_.seeds[i]);
    }
    std::vector<int> order = graphs_.free_nodes;
    std::stable_sort(order.begin(), order.end(),
                     [&](int i, int j) { return weight[i] > weight[j]; });
    for (int i : order) call(i), place(i, best_label(i));
    return label_;
  }

 private:
  // The node stops waiting.
  void call(int i) {
    for (std::size_t c = 0; c < tallies_.size(); ++c) {
      Tally& tally = tallies_[c];
      budget_.spend(10 + 2 * graphs_.channels[c].flow.degree(i));
      graphs_.channels[c].flow.each(i, [&](int j, double entry) { tally.inflow[j] -= entry; });
      tally.waiting_flow -= tally.inflow[i] + tallies_[graphs_.channels[c].mirror].inflow[i];
    }
  }

  int best_label(int i) {
    const std::size_t count = vacant_.size();
    const double left = std::max(1.0, static_cast<double>(count) - 1);
    for (std::size_t k = 0; k < count; ++k) promise_[k] = graphs_.linear(i, vacant_[k]);
    for (std::size_t c = 0; c < tallies_.size(); ++c) {
      const Channel& channel = graphs_.channels[c];
      const Tally& tally = tallies_[c];
      budget_.spend(static_cast<Work>(count * (8 + landmarks_.size() / 4)));
      // The label is lost to the waiting nodes, so what they would earn there counts against it.
      const double outflow = tallies_[channel.mirror].inflow[i];
      const double per_reach = (outflow - tally.waiting_flow / std::max(1.0, left - 1)) / left;
      std::fill(flow_.begin(), flow_.end(), 0.0);
      channel.flow.each(i, [&](int j, double entry) { flow_[j] = entry; });
      share_.clear();
      for (int j : landmarks_)
        share_.push_back(
            static_cast<float>((flow_[j] - tally.inflow[j] / left) / channel.flow_size));
      share_.resize((share_.size() + kAtOnce - 1) / kAtOnce * kAtOnce);
      sum_rows(tally.towards.data(), count);
      const double size = channel.flow_size * channel.distance_size;
      for (std::size_t k = 0; k < count; ++k)
        promise_[k] += earning_[k] * size + tally.reach[vacant_[k]] * per_reach;
    }
    return vacant_[std::max_element(promise_.data(), promise_.data() + count) - promise_.data()];
  }

  // The earnings are the rows times their shares.
  void sum_rows(const float* row, std::size_t count) {
    float* sum = earning_.data();
    std::fill_n(sum, count, 0.f);
    for (std::size_t r = 0; r < share_.size(); r += kAtOnce, row += kAtOnce * stride_) {
      const float a = share_[r], b = share_[r + 1], c = share_[r + 2], d = share_[r + 3];
      const float *second = row + stride_, *third = second + stride_, *fourth = third + stride_;
      for (std::size_t k = 0; k < count; ++k)
        sum[k] += (a * row[k] + b * second[k]) + (c * third[k] + d * fourth[k]);
    }
  }

  // The last vacant label moves into the column that this one leaves.
  void place(int i, int s) {
    label_[i] = s;
    const int column = column_[s];
    column_[vacant_[column] = vacant_.back()] = column;
    column_[s] = -1;
    vacant_.pop_back();
    const std::size_t known = landmarks_.size();
    if (known < most_landmarks_) landmarks_.push_back(i);
    for (std::size_t c = 0; c < tallies_.size(); ++c) {
      const Channel& channel = graphs_.channels[c];
      const Sparse<double>& arriving = graphs_.channels[channel.mirror].distance;
      budget_.spend(10 + 6 * static_cast<Work>(known) + 4 * arriving.degree(s));
      float* row = tallies_[c].towards.data();
      for (std::size_t r = 0; r < known; ++r, row += stride_) row[column] = row[vacant_.size()];
      arriving.each(s, [&](int t, double entry) {
        tallies_[c].reach[t] -= entry;
        if (known < most_landmarks_ && column_[t] >= 0)
          row[column_[t]] = static_cast<float>(entry / channel.distance_size);
      });
    }
  }

  const Graphs& graphs_;
  Budget& budget_;
  std::size_t stride_, most_landmarks_;
  Labeling label_;
  std::vector<int> vacant_, column_;  // the vacant labels, and each label's place among them
  std::vector<int> landmarks_;
  std::vector<Tally> tallies_;
  std::vector<double> flow_;
  std::vector<float> share_, earning_;
  std::vector<double> promise_;
};

}  // namespace

// Each node looks at every label. For a small dense network within a vast sparse one, that would
// take far longer than reading them.
bool suits_greedy(const Graphs& graphs) {
  using namespace tuning::align;
  return graphs.labels >= kLeastAligned && graphs.dense() &&
         Work{graphs.nodes} * graphs.labels <=
             kGreedyCellsPerEntry * (graphs.flows + graphs.distances);
}

Labeling greedy(const Graphs& graphs, Budget& budget) { return Greedy(graphs, budget).run(); }

}  // namespace ugm::align
