#include "alignment/graphs.hpp"

#include "core/buffer.hpp"
#include "model/transform.hpp"

namespace ugm::align {
namespace {

// The mean size of the entries that are not zero. In a dense matrix, where only their differences
// count, it is twice their mean distance from their mean.
double typical_size(const Sparse<double>& matrix) {
  const auto count = static_cast<double>(matrix.value.size());
  if (count == 0) return 1;
  double sum = 0, sizes = 0;
  matrix.each_value([&](double entry) { sum += entry, sizes += std::abs(entry); });
  if (!matrix.dense()) return sizes / count;
  const double mean = sum / matrix.places();
  double spread = (matrix.places() - count) * std::abs(mean);
  matrix.each_value([&](double entry) { spread += std::abs(entry - mean); });
  return spread > 0x1p-40 * sizes ? 2 * spread / matrix.places() : sizes / count;
}

double flattened(double entry, double size) {
  return std::copysign(std::sqrt(std::abs(entry) / size) * size, entry);
}

bool varied(const std::vector<double>& entries) {
  return std::adjacent_find(entries.begin(), entries.end(), std::not_equal_to<>()) != entries.end();
}

// A mix of a layer's matrix and its transpose, padded to `size` rows.
Sparse<double> mixed(const Network& network, int layer, double own, double mirror, int size,
                     Budget& budget) {
  Sparse<double> out;
  out.column.reserve(network.links()), out.value.reserve(network.links());
  advise_huge(out.column.data(), network.links() * sizeof(int));
  advise_huge(out.value.data(), network.links() * sizeof(double));
  for (int i = 0; i < size; out.end_row(), ++i) {
    if (i >= network.size) continue;
    budget.spend(5 + 6 * network.degree(i));
    for (std::size_t link = network.first[i]; link < network.first[i + 1]; ++link) {
      const double* weights = network.weights(link) + 2 * layer;
      out.add(network.neighbour[link], own * weights[0] + mirror * weights[1]);
    }
  }
  return out;
}

std::vector<double> diagonal(const Network& network, int layer, double sign) {
  std::vector<double> loops(network.size);
  for (int i = 0; i < network.size; ++i) loops[i] = sign * network.loops(i)[layer];
  return loops;
}

bool any_entry(const std::vector<double>& entries) {
  return std::any_of(entries.begin(), entries.end(), [](double entry) { return entry != 0; });
}

}  // namespace

Graphs::Graphs(const Model& model, const std::vector<std::pair<int, int>>& fixed, bool flat,
               Budget& budget)
    : model_(model), transposed_(model.nodes > model.labels) {
  const bool may_skip = model.has_unmatched_costs();
  const Network& flow = transposed_ ? model.networks->distance : model.networks->flow;
  const Network& distance = transposed_ ? model.networks->flow : model.networks->distance;
  nodes = flow.size;
  real_labels_ = distance.size;
  labels = real_labels_ + (may_skip ? nodes : 0);
  for (int layer = 0; layer < flow.layers; ++layer) add_layer(flow, distance, layer, flat, budget);
  has_linear = may_skip || !model.implicit || !model.banned.empty() || !node_loops_.empty();

  double earned = 0;
  for (const Channel& channel : channels) {
    const auto count = static_cast<Work>(channel.flow.value.size());
    flows += count;
    distances += static_cast<Work>(channel.distance.value.size());
    earned += static_cast<double>(count) * channel.flow_size * channel.distance_size;
    if (!has_linear) continue;
    double heaviest = 0, longest = 0;
    for (int i = 0; i < nodes; ++i) {
      double sum = 0;
      Pace::spend(2 * Work{channel.flow.degree(i)});
      channel.flow.each(i, [&](int, double entry) { sum += std::abs(entry); });
      heaviest = std::max(heaviest, sum);
    }
    channel.distance.each_value(
        [&](double entry) { longest = std::max(longest, std::abs(entry)); });
    penalty_ += 4 * heaviest * longest;
  }
  if (earned > 0x1p-900) unit = earned / static_cast<double>(flows);
  if (has_linear) penalty_ += 4 * unary_range() + unit;
  fix(fixed);
}

void Graphs::add_layer(const Network& flow, const Network& distance, int layer, bool flat,
                       Budget& budget) {
  const int index = static_cast<int>(channels.size());
  const auto add = [&](double own, double mirror, double own_too, double mirror_too, int partner) {
    Channel channel{mixed(flow, layer, -own, -mirror, nodes, budget),
                    mixed(distance, layer, own_too, mirror_too, labels, budget), partner};
    channel.flow_size = typical_size(channel.flow);
    channel.distance_size = typical_size(channel.distance);
    budget.check();
    weighted |= varied(channel.flow.value) || varied(channel.distance.value);
    channels.push_back(std::move(channel));
  };
  if (distance.symmetric[layer]) {
    add(1, 1, 1, 0, index);
  } else if (flow.symmetric[layer]) {
    add(1, 0, 1, 1, index);
  } else {
    add(1, 0, 1, 0, index + 1);
    add(0, 1, 0, 1, index);
  }
  std::vector<double> own = diagonal(flow, layer, -1), other = diagonal(distance, layer, 1);
  if (flat) {
    const double flow_size = channels.back().flow_size, size = channels.back().distance_size;
    for (double& entry : own) entry = flattened(entry, flow_size);
    for (double& entry : other) entry = flattened(entry, size);
    for (std::size_t c = index; c < channels.size(); ++c) {
      for (double& entry : channels[c].flow.value) entry = flattened(entry, flow_size);
      for (double& entry : channels[c].distance.value) entry = flattened(entry, size);
    }
  }
  if (!any_entry(own) || !any_entry(other)) return;
  node_loops_.push_back(std::move(own));
  label_loops_.push_back(std::move(other));
}

double Graphs::unary_range() const {
  const auto largest = [](const std::vector<double>& costs) {
    double most = 0;
    for (double cost : costs) most = std::max(most, cost == kInfinity ? 0 : std::abs(cost));
    return most;
  };
  double range = largest(model_.cost) + largest(model_.unmatched);
  for (std::size_t k = 0; k < node_loops_.size(); ++k)
    range += largest(node_loops_[k]) * largest(label_loops_[k]);
  return range;
}

void Graphs::fix(const std::vector<std::pair<int, int>>& fixed) {
  seeds.assign(nodes, kUnmatched);
  std::vector<char> taken(labels);
  for (const auto& [node, label] : fixed) {
    if (!transposed_) seeds[node] = label == kUnmatched ? real_labels_ + node : label;
    if (transposed_ && label != kUnmatched) seeds[label] = node;
    taken[transposed_ ? node : seeds[node]] = true;
  }
  for (int i = 0; i < nodes; ++i)
    if (seeds[i] == kUnmatched) free_nodes.push_back(i);
  for (int s = 0; s < labels; ++s)
    if (!taken[s]) free_labels.push_back(s);
}

double Graphs::linear_part(int i, int s) const {
  if (s >= real_labels_) return transposed_ ? 0 : -std::min(model_.unmatched[i], penalty_);
  const double cost = transposed_ ? unary_cost(model_, s, i) : unary_cost(model_, i, s);
  if (cost == kInfinity) return -penalty_;
  double reward = (transposed_ ? std::min(model_.unmatched[s], penalty_) : 0) - cost;
  for (std::size_t k = 0; k < node_loops_.size(); ++k)
    reward += node_loops_[k][i] * label_loops_[k][s];
  return reward;
}

double Graphs::value(const Labeling& labeling) const {
  std::vector<double> row(labels);
  double sum = 0;
  for (int i = 0; i < nodes; ++i) {
    sum += linear(i, labeling[i]);
    for (const Channel& channel : channels) {
      Pace::spend(4 * Work{channel.flow.degree(i)});
      channel.distance.each(labeling[i], [&](int t, double entry) { row[t] = entry; });
      channel.flow.each(i, [&](int j, double entry) { sum += entry * row[labeling[j]] / 2; });
      channel.distance.each(labeling[i], [&](int t, double) { row[t] = 0; });
    }
  }
  return sum;
}

bool Graphs::dense() const {
  return std::any_of(channels.begin(), channels.end(),
                     [](const Channel& own) { return own.flow.dense() || own.distance.dense(); });
}

Labeling Graphs::to_model(const Labeling& labeling) const {
  Labeling real = labeling;
  for (int& label : real)
    if (label >= real_labels_) label = kUnmatched;
  return transposed_ ? inverted(real, real_labels_) : real;
}

Labeling Graphs::from_model(const Labeling& labeling) const {
  Labeling own = transposed_ ? inverted(labeling, nodes) : labeling;
  for (int i = 0; i < nodes; ++i)
    if (own[i] == kUnmatched) own[i] = real_labels_ + i;
  return own;
}

}  // namespace ugm::align
