#include "alignment/swaps.hpp"

#include "alignment/tuning.hpp"
#include "core/rough.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

// Adds to each row's limit what its entries earn if each meets the other side's best.
void add_limits(const Graphs& graphs, const Sparse<double>& own, const Sparse<double>& other,
                std::vector<double>& limit) {
  double low = 0, high = 0;
  for (double entry : other.value) low = std::min(low, entry), high = std::max(high, entry);
  for (int i = 0; i < own.size(); ++i)
    own.each(i, [&](int, double entry) {
      limit[i] += std::max(graphs.reward(entry, low), graphs.reward(entry, high));
    });
}

void add_row(const Sparse<double>& matrix, int row, double sign, std::vector<double>& sums) {
  matrix.each(row, [&](int column, double entry) { sums[column] += sign * entry; });
}

}  // namespace

Swaps::Swaps(const Graphs& graphs, Random& random)
    : graphs_(graphs),
      random_(random),
      by_limit_(graphs.free_nodes),
      node_limit_(graphs.nodes),
      label_limit_(graphs.labels),
      gain_(graphs.labels),
      row_(graphs.labels),
      touched_(graphs.labels + 1),
      seen_(graphs.labels) {
  for (const Channel& channel : graphs.channels) {
    add_limits(graphs, channel.flow, channel.distance, node_limit_);
    add_limits(graphs, channel.distance, channel.flow, label_limit_);
  }
  std::stable_sort(by_limit_.begin(), by_limit_.end(),
                   [&](int i, int j) { return node_limit_[i] < node_limit_[j]; });
}

void Swaps::start_from(const Labeling& labeling, double effort, Budget& budget) {
  best_ = label_ = labeling;
  owner_.assign(graphs_.labels, kSeeded);
  holder_.assign(graphs_.labels, kNobody);
  for (int s : graphs_.free_labels) owner_[s] = kNobody;
  for (int i : graphs_.free_nodes) owner_[label_[i]] = i;
  earned_.assign(graphs_.nodes, 0);
  node_load_.assign(graphs_.nodes, 0);
  label_load_.assign(graphs_.labels, 0);
  value_ = 0;
  for (int i = 0; i < graphs_.nodes; ++i) {
    holder_[label_[i]] = i;
    budget.spend(account(i, 1));
  }
  for (int i = 0; i < graphs_.nodes; ++i) {
    const int s = label_[i];
    const double crowding = label_load_[s] + (graphs_.real(s) ? node_load_[i] : 0);
    value_ += graphs_.linear(i, s) + (earned_[i] - crowding) / 2;
  }
  best_value_ = value_;
  swept_value_ = -kInfinity;
  const bool light = graphs_.weighted && effort == 1 && random_.below(2);
  order_ = light ? by_limit_ : graphs_.free_nodes;
  if (light)
    order_.resize(static_cast<std::size_t>(kLightShare * static_cast<double>(order_.size())));
  next_ = order_.size();
  warm_sweeps_ = static_cast<int>(effort * (light ? kLightSweeps : kWarmSweeps));
  temperature_ = graphs_.unit * (light ? kLightHeat : kSweepHeat) * rough_exp2(-random_.uniform());
  cooling_ = temperature_ / 2 / (warm_sweeps_ + 1);
  ++warm_sweeps_;
}

bool Swaps::lacks(int i) const {
  const double limit = std::min(node_limit_[i], label_limit_[label_[i]]);
  return graphs_.has_linear || graphs_.crowded() || earned_[i] < limit - graphs_.least_gain(limit);
}

// Adds what a node's links earn to its neighbours' accounts and its crowding to their loads, or
// takes them off.
Work Swaps::account(int i, double sign) {
  Work work = 20;
  for (const Channel& channel : graphs_.channels) {
    channel.distance.each(label_[i], [&](int t, double entry) { row_[t] = entry; });
    channel.flow.each(
        i, [&](int j, double flow) { earned_[j] += sign * graphs_.reward(flow, row_[label_[j]]); });
    channel.distance.each(label_[i], [&](int t, double) { row_[t] = 0; });
    work += 2 * (channel.flow.degree(i) + channel.distance.degree(label_[i]));
  }
  if (!graphs_.crowded()) return work;
  add_row(graphs_.label_crowding, label_[i], sign, label_load_);
  if (graphs_.real(label_[i])) add_row(graphs_.node_crowding, i, sign, node_load_);
  return work + graphs_.label_crowding.degree(label_[i]) + graphs_.node_crowding.degree(i);
}

// gain_[t] becomes what the links of i and of t's holder earn after their swap, plus what the link
// between the two earns before it.
template <class Reward>
Work Swaps::evaluate_swaps(int i, Reward reward) {
  const int s = label_[i];
  Work work = 0;
  double* gain = gain_.data();
  for (const Channel& channel : graphs_.channels) {
    const Channel& mirror = graphs_.channels[channel.mirror];
    for (const Sparse<double>* way : {&channel.distance, &mirror.distance}) {
      way->each(s, [&](int t, double entry) { row_[t] = entry; });
      channel.flow.each(
          i, [&](int j, double flow) { gain[label_[j]] += reward(flow, row_[label_[j]]); });
      way->each(s, [&](int t, double) { row_[t] = 0; });
    }
    channel.flow.each(i, [&](int j, double flow) {
      touch(label_[j]);
      work += 8 + mirror.distance.degree(label_[j]);
      mirror.distance.each(label_[j],
                           [&](int t, double entry) { touch(t), gain[t] += reward(flow, entry); });
    });
    channel.distance.each(s, [&](int u, double entry) {
      if (holder_[u] < 0) return;
      work += 8 + mirror.flow.degree(holder_[u]);
      mirror.flow.each(holder_[u], [&](int k, double flow) {
        touch(label_[k]), gain[label_[k]] += reward(flow, entry);
      });
    });
  }
  return 3 * work / 2;
}

Work Swaps::evaluate_swaps(int i) {
  if (graphs_.overlap) return evaluate_swaps(i, [](double a, double b) { return std::min(a, b); });
  return evaluate_swaps(i, std::multiplies<>());
}

// Adds to each gain the crowding that the swap saves. Meanwhile the loads are as after the node has
// left its label and, for the nodes' loads, as after it has gone between real and unreal ones.
Work Swaps::add_crowding(int i) {
  const int s = label_[i];
  const double leaving = graphs_.real(s) ? 1 : -1;
  add_row(graphs_.label_crowding, s, -1, label_load_);
  add_row(graphs_.node_crowding, i, -leaving, node_load_);
  for (int place = 1; place < touched_count_; ++place) {
    const int t = touched_[place], k = holder_[t];
    if (k < 0) gain_[t] += label_load_[s] - label_load_[t];
    if (graphs_.real(s) != graphs_.real(t))
      gain_[t] += leaving * (node_load_[i] - (k < 0 ? 0 : node_load_[k]));
  }
  add_row(graphs_.label_crowding, s, 1, label_load_);
  add_row(graphs_.node_crowding, i, leaving, node_load_);
  return 2 * (graphs_.label_crowding.degree(s) + graphs_.node_crowding.degree(i) + touched_count_);
}

Work Swaps::visit(int i, double temperature) {
  const int s = label_[i];
  touched_count_ = 0;
  touch(s);
  const std::vector<int>& free = graphs_.free_labels;
  for (int k = 0; k < kRandomSwaps; ++k) touch(free[random_.below(static_cast<int>(free.size()))]);
  Work work = 50 + evaluate_swaps(i) + touched_count_ * (graphs_.has_linear ? 12 : 4);
  if (graphs_.crowded()) work += add_crowding(i);

  // Staying comes first. The swaps that have a chance are moved to the front.
  constexpr double kReach = 12;  // temperatures below the best
  const double own = earned_[i] + graphs_.linear(i, s);
  const double reach = kReach * temperature + graphs_.least_gain(0);
  double best = 0;
  int kept = 1;
  seen_[s] = false, gain_[s] = 0;
  for (int place = 1; place < touched_count_; ++place) {
    const int t = touched_[place], k = owner_[t];
    double change = std::exchange(gain_[t], 0) - own + graphs_.linear(i, t);
    seen_[t] = false;
    if (k >= 0) change += graphs_.linear(k, s) - graphs_.linear(k, t) - earned_[k];
    if (change < best - reach || k == kSeeded) continue;
    best = std::max(best, change);
    gain_[touched_[kept++] = t] = change;
  }
  double total = 0, change = 0;
  int chosen = s;
  for (int place = 0; place < kept; ++place) {
    const int t = touched_[place];
    const double gain = std::exchange(gain_[t], 0);
    if (gain < best - reach) continue;
    const double weight =
        temperature > 0 ? rough_exp2(std::max(-99.0, (gain - best) / temperature)) : 1;
    if (random_.uniform() * (total += weight) <= weight) chosen = t, change = gain;
  }
  value_ += change;
  return work + 8 * kept + (chosen == s ? 0 : swap(i, chosen));
}

Work Swaps::swap(int i, int t) {
  const int s = label_[i], k = owner_[t];
  Work work = account(i, -1) + (k < 0 ? 0 : account(k, -1));
  label_[i] = t;
  owner_[t] = holder_[t] = i;
  owner_[s] = holder_[s] = k;
  if (k >= 0) label_[k] = s;
  for (int moved : {i, k})
    if (moved >= 0) work += 2 * account(moved, 1);
  // The two that moved start their accounts afresh.
  for (int moved : {i, k}) {
    if (moved < 0) continue;
    double sum = 0;
    for (const Channel& channel : graphs_.channels) {
      channel.distance.each(label_[moved], [&](int u, double entry) { row_[u] = entry; });
      channel.flow.each(moved,
                        [&](int j, double flow) { sum += graphs_.reward(flow, row_[label_[j]]); });
      channel.distance.each(label_[moved], [&](int u, double) { row_[u] = 0; });
    }
    earned_[moved] = sum;
  }
  return work;
}

bool Swaps::advance(Budget& budget) {
  if (next_ == order_.size()) {
    const bool gained = value_ > swept_value_ + graphs_.least_gain(value_);
    if (warm_sweeps_ == 0 && !gained) return false;
    swept_value_ = value_;
    temperature_ -= cooling_;
    if (warm_sweeps_ > 0 && --warm_sweeps_ == 0) temperature_ = cooling_ = 0;
    random_.shuffle(order_);
    next_ = 0;
  }
  // Copying the best must cost little beside the visits.
  const Work until = budget.spent() + kVisitWorkPerNode * graphs_.nodes;
  while (next_ < order_.size() && budget.spent() < until) {
    const int i = order_[next_++];
    budget.spend(lacks(i) || random_.uniform() < kIdleVisits ? visit(i, temperature_) : 10);
  }
  if (value_ >= best_value_) best_ = label_, best_value_ = value_;
  return true;
}

}  // namespace ugm::align
