#include "alignment/tabu.hpp"

#include "alignment/tuning.hpp"
#include "kernels/kernels.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

// The rows of the two nodes that swap, their difference, and the same in the nodes' order.
enum Role { kFirst, kSecond, kChange, kOrdered, kRoles };
constexpr int kBatch = 8;  // nodes per pass over the earnings

}  // namespace

Tabu::Tabu(const Graphs& graphs, const AlignKernels& kernels, Random& random)
    : graphs_(graphs),
      kernels_(kernels),
      random_(random),
      nodes_(static_cast<int>(graphs.free_nodes.size())),
      labels_(static_cast<int>(graphs.free_labels.size())),
      channels_(static_cast<int>(graphs.channels.size()) + !graphs.node_crowding.value.empty() +
                !graphs.label_crowding.value.empty()),
      stride_((labels_ / kPad + 1) * kPad),
      place_of_node_(places(graphs.free_nodes, graphs.nodes, labels_)),
      place_of_label_(places(graphs.free_labels, graphs.labels, labels_)),
      earning_(nodes_ * stride_),
      reward_(nodes_ * stride_),
      rows_(2 * kRoles * channels_ * stride_, 0),
      earned_(labels_),
      highest_(nodes_) {
  for (const Channel& channel : graphs.channels) mirror_.push_back(channel.mirror);
  for (int c = static_cast<int>(mirror_.size()); c < channels_; ++c) mirror_.push_back(c);
}

Tabu::Rows Tabu::rows(int role) {
  double* flow = &rows_[2 * role * channels_ * stride_];
  return {flow, flow + channels_ * stride_};
}

// Takes the graphs' own numbers, and kUnmatched for a node without links. Each crowding is a
// further channel, whose other side links all nodes or all real labels.
void Tabu::unpack(int node, int label, Rows out) const {
  for (const Channel& channel : graphs_.channels) {
    std::fill_n(out.flow, stride_, 0.0);
    std::fill_n(out.distance, stride_, 0.0);
    if (node != kUnmatched)
      channel.flow.each(node, [&](int j, double entry) { out.flow[place_of_node_[j]] = entry; });
    channel.distance.each(label,
                          [&](int t, double entry) { out.distance[place_of_label_[t]] = entry; });
    out.flow += stride_, out.distance += stride_;
  }
  for (const Sparse<double>* crowding : {&graphs_.node_crowding, &graphs_.label_crowding}) {
    if (crowding->value.empty()) continue;
    std::fill_n(out.flow, stride_, 0.0);
    std::fill_n(out.distance, stride_, 0.0);
    if (crowding == &graphs_.label_crowding) {
      crowding->each(label, [&](int t, double cost) { out.distance[place_of_label_[t]] = -cost; });
      if (node != kUnmatched)
        std::fill_n(out.flow, nodes_, 1.0), out.flow[place_of_node_[node]] = 0;
    } else if (node != kUnmatched) {
      crowding->each(node, [&](int j, double cost) { out.flow[place_of_node_[j]] = -cost; });
    }
    for (int t = 0; crowding == &graphs_.node_crowding && graphs_.real(label) && t < labels_; ++t)
      out.distance[t] = graphs_.real(graphs_.free_labels[t]) && graphs_.free_labels[t] != label;
    out.flow += stride_, out.distance += stride_;
  }
}

void Tabu::fill_earnings(const Labeling& labeling, Budget& budget) {
  const int stride = static_cast<int>(stride_);
  for (int i = 0; i < nodes_; ++i) {
    budget.spend(stride);
    for (int s = 0; s < stride; ++s)
      earning_[i * stride_ + s] =
          s < labels_ ? graphs_.linear(graphs_.free_nodes[i], graphs_.free_labels[s]) : 0;
  }
  const std::size_t each = channels_ * stride_;
  Buffer<double> flows(kBatch * each), distances(kBatch * each);
  for (int first = 0; first < graphs_.nodes; first += kBatch) {
    const int count = std::min(kBatch, graphs_.nodes - first);
    budget.spend(Work{count} * channels_ * stride * (nodes_ + 20) / 8);
    for (int k = 0; k < count; ++k)
      unpack(first + k, labeling[first + k], {&flows[k * each], &distances[k * each]});
    kernels_.add_products(earning_.data(), nodes_, stride, flows.data(), distances.data(),
                          count * channels_);
  }
}

void Tabu::start_from(const Labeling& labeling, double effort, Budget& budget) {
  label_.clear();
  std::vector<char> taken(labels_);
  for (int i : graphs_.free_nodes) taken[label_.emplace_back(place_of_label_[labeling[i]])] = true;
  for (int s = 0; s < labels_; ++s)
    if (!taken[s]) label_.push_back(s);
  fill_earnings(labeling, budget);
  for (int i = 0; i < nodes_; ++i) earned_[i] = earning_[i * stride_ + label_[i]];
  until_.assign(nodes_ * stride_, -1);
  banned_.clear();
  std::fill_n(reward_.data(), reward_.size(), -kInfinity);
  std::fill_n(rows_.data(), rows_.size(), 0.0);
  for (int i = 0; i < nodes_; ++i) {
    budget.spend(12 * Work{labels_} * channels_);
    unpack(graphs_.free_nodes[i], graphs_.free_labels[label_[i]], rows(kFirst));
    evaluate_swaps(i, rows(kFirst), i);
  }
  kernels_.update_swaps(reward_.data(), nodes_, static_cast<int>(stride_), rows(kChange).flow,
                        rows(kOrdered).distance, 1, highest_.data());
  best_ = label_;
  best_value_ = value_ = graphs_.value(labeling);
  last_gain_ = moves_;
  patience_ = static_cast<std::int64_t>(effort * kPatience * nodes_);
}

Labeling Tabu::labeling() const {
  Labeling labeling = graphs_.seeds;
  for (int i = 0; i < nodes_; ++i) labeling[graphs_.free_nodes[i]] = graphs_.free_labels[best_[i]];
  return labeling;
}

// For i < j.
double Tabu::reward(int i, int j, double link) const {
  const double own = earning_[i * stride_ + label_[j]] - earned_[i] + link;
  return j < nodes_ ? own + earning_[j * stride_ + label_[i]] - earned_[j] : own;
}

// Evaluates a node's swaps with all but `other`. It adds what `update_swaps` will take off.
void Tabu::evaluate_swaps(int node, Rows own, int other) {
  const double *a = rows(kChange).flow, *b = rows(kOrdered).distance;
  for (int k = 0; k < labels_; ++k) {
    const int i = std::min(node, k), j = std::max(node, k);
    if (k == node || k == other || i >= nodes_) continue;
    double link = 0, pending = 0;
    for (int c = 0; c < channels_; ++c) {
      const std::size_t at = c * stride_, mirror = mirror_[c] * stride_;
      link += own.flow[at + k] * (own.distance[at + label_[k]] + own.distance[mirror + label_[k]]);
      pending += (a[at + k] - a[at + node]) * (b[at + k] - b[at + node]);
    }
    std::int64_t until = node < nodes_ ? until_[node * stride_ + label_[k]] : kEndless;
    if (until > moves_ && k < nodes_) until = std::min(until, until_[k * stride_ + label_[node]]);
    if (until > moves_) banned_.push_back({i, j, until, link});
    reward_[i * stride_ + j] = until > moves_ ? -kInfinity : reward(i, j, link) + pending;
  }
}

void Tabu::swap(int i, int j) {
  for (int node : {i, j})
    if (node < nodes_)
      until_[node * stride_ + label_[node]] = moves_ + 1 + random_.below(nodes_ * 6 / 5);
  std::swap(label_[i], label_[j]);
  const Rows first = rows(kFirst), second = rows(kSecond), change = rows(kChange);
  unpack(graphs_.free_nodes[i], graphs_.free_labels[label_[i]], first);
  unpack(j < nodes_ ? graphs_.free_nodes[j] : kUnmatched, graphs_.free_labels[label_[j]], second);
  for (std::size_t k = 0; k < 2 * channels_ * stride_; ++k)
    change.flow[k] = first.flow[k] - second.flow[k];  // and the distances, which follow them
  double* ordered = rows(kOrdered).distance;
  for (std::size_t at = 0; at < channels_ * stride_; at += stride_)
    for (int k = 0; k < labels_; ++k) ordered[at + k] = change.distance[at + label_[k]];

  const int stride = static_cast<int>(stride_);
  kernels_.add_products(earning_.data(), nodes_, stride, change.flow, change.distance, channels_);
  for (int k = 0; k < nodes_; ++k) earned_[k] = earning_[k * stride_ + label_[k]];
  const auto moved = [&](const Banned& ban) {
    return (ban.i == i) | (ban.i == j) | (ban.j == i) | (ban.j == j);
  };
  banned_.erase(std::remove_if(banned_.begin(), banned_.end(), moved), banned_.end());
  evaluate_swaps(i, first, i);
  evaluate_swaps(j, second, i);
  kernels_.update_swaps(reward_.data(), nodes_, stride, change.flow, ordered, channels_,
                        highest_.data());
}

bool Tabu::advance(Budget& budget) {
  if (moves_ - last_gain_ > patience_) return false;
  budget.spend(100 + Work{labels_} * (20 + channels_ * (10 + nodes_ / 4)));
  ++moves_;
  const double record = best_value_ + graphs_.least_gain(best_value_);
  Banned chosen{-1};
  double most = -kInfinity;
  for (std::size_t k = banned_.size(); k-- > 0;) {
    const Banned ban = banned_[k];
    const double gain = reward(ban.i, ban.j, ban.link);
    if (ban.until < moves_) {
      highest_[ban.i] = std::max(highest_[ban.i], reward_[ban.i * stride_ + ban.j] = gain);
      banned_[k] = banned_.back();
      banned_.pop_back();
    } else if (value_ + gain > record && gain > most) {
      most = gain, chosen = ban;
    }
  }
  if (const auto top = std::max_element(highest_.begin(), highest_.end());
      top != highest_.end() && *top > most) {
    const double* row = &reward_[(top - highest_.begin()) * stride_];
    chosen.i = static_cast<int>(top - highest_.begin());
    chosen.j = static_cast<int>(std::find(row + chosen.i, row + labels_, most = *top) - row);
  }
  if (chosen.i < 0) return true;
  swap(chosen.i, chosen.j);
  value_ += most;
  if (value_ > record) best_ = label_, best_value_ = value_, last_gain_ = moves_;
  return true;
}

}  // namespace ugm::align
