#include "alignment/graphs.hpp"

#include "alignment/matrices.hpp"
#include "model/transform.hpp"

namespace ugm::align {

Graphs::Graphs(const Model& model, const std::vector<std::pair<int, int>>& fixed, bool flat,
               Budget& budget)
    : overlap(model.networks->score == Score::kOverlap && !flat),
      model_(model),
      transposed_(model.nodes > model.labels) {
  const Networks& networks = *model.networks;
  const bool may_skip = model.has_unmatched_costs();
  const Network& flow = transposed_ ? networks.distance : networks.flow;
  const Network& distance = transposed_ ? networks.flow : networks.distance;
  nodes = flow.size;
  real_labels_ = distance.size;
  labels = real_labels_ + (may_skip ? nodes : 0);
  for (int layer = 0; layer < flow.layers; ++layer) {
    if (networks.score == Score::kOverlap)
      add_overlaps(flow, distance, layer, flat, budget);
    else
      add_layer(flow, distance, layer, flat, budget);
    add_loops(flow, distance, layer, flat);
  }
  node_crowding = crowding(networks, flow, may_skip, flat, nodes, budget);
  label_crowding = crowding(networks, distance, labels > nodes, flat, labels, budget);
  has_linear = may_skip || !model.implicit || !model.banned.empty() || loop_range_ > 0;

  double earned = 0;
  for (const Channel& channel : channels) {
    const auto count = static_cast<Work>(channel.flow.value.size());
    flows += count;
    distances += static_cast<Work>(channel.distance.value.size());
    earned += static_cast<double>(count) * reward(channel.flow_size, channel.distance_size);
    if (has_linear)
      penalty_ += 4 * heaviest_row(channel.flow) * (overlap ? 1 : largest(channel.distance.value));
  }
  if (earned > 0x1p-900) unit = earned / static_cast<double>(flows);
  if (has_linear)
    penalty_ += 4 * (largest(model.cost) + largest(model.unmatched) + loop_range_ +
                     heaviest_row(node_crowding) + heaviest_row(label_crowding)) +
                unit;
  fix(fixed);
}

void Graphs::add_channel(Sparse<double> flow, Sparse<double> distance, int mirror, Budget& budget) {
  Channel channel{std::move(flow), std::move(distance), mirror};
  channel.flow_size = typical_size(channel.flow);
  channel.distance_size = typical_size(channel.distance);
  budget.check();
  weighted |= varied(channel.flow.value) || varied(channel.distance.value);
  channels.push_back(std::move(channel));
}

void Graphs::add_layer(const Network& flow, const Network& distance, int layer, bool flat,
                       Budget& budget) {
  const int index = static_cast<int>(channels.size());
  const double gain = -model_.networks->meeting(1, 1);
  const auto add = [&](double own, double mirror, double own_too, double mirror_too, int partner) {
    add_channel(mixed(flow, layer, gain * own, gain * mirror, nodes, budget),
                mixed(distance, layer, own_too, mirror_too, labels, budget), partner, budget);
  };
  if (distance.symmetric[layer]) {
    add(1, 1, 1, 0, index);
  } else if (flow.symmetric[layer]) {
    add(1, 0, 1, 1, index);
  } else {
    add(1, 0, 1, 0, index + 1);
    add(0, 1, 0, 1, index);
  }
  const double flow_size = channels.back().flow_size, size = channels.back().distance_size;
  for (std::size_t c = index; flat && c < channels.size(); ++c) {
    for (double& entry : channels[c].flow.value) entry = flattened(entry, flow_size);
    for (double& entry : channels[c].distance.value) entry = flattened(entry, size);
  }
}

// Positive weights overlap in one set of channels, and negative ones in another.
void Graphs::add_overlaps(const Network& flow, const Network& distance, int layer, bool flat,
                          Budget& budget) {
  const Networks& networks = *model_.networks;
  const bool negative = networks.has_lone_costs(flow) && networks.has_lone_costs(distance);
  for (double sign : {transposed_ ? -1 : 1, transposed_ ? 1 : -1}) {
    const int index = static_cast<int>(channels.size());
    const auto add = [&](double own, double mirror, int partner) {
      Sparse<double> near = mixed(flow, layer, -sign * own, -sign * mirror, nodes, budget, 0);
      Sparse<double> far = mixed(distance, layer, sign * own, sign * mirror, labels, budget, 0);
      for (Sparse<double>* matrix : {&near, &far})
        if (flat)
          for (double& entry : matrix->value) entry = std::sqrt(entry);
      add_channel(std::move(near), std::move(far), partner, budget);
    };
    if (flow.symmetric[layer] && distance.symmetric[layer]) {
      add(1, 1, index);
    } else {
      add(1, 0, index + 1);
      add(0, 1, index);
    }
    if (!negative) return;
  }
}

void Graphs::add_loops(const Network& flow, const Network& distance, int layer, bool flat) {
  const Networks& networks = *model_.networks;
  std::vector<double> own = diagonal(flow, layer, -1), other = diagonal(distance, layer, 1);
  if (networks.score != Score::kProduct) {
    loop_range_ += networks.cost(largest(own) + largest(other), 0);
    return;
  }
  if (flat) {
    for (double& entry : own) entry = flattened(entry, channels.back().flow_size);
    for (double& entry : other) entry = flattened(entry, channels.back().distance_size);
  }
  if (largest(own) * largest(other) == 0) return;
  loop_range_ += largest(own) * largest(other);
  node_loops_.push_back(std::move(own));
  label_loops_.push_back(std::move(other));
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
  const int node = transposed_ ? s : i, label = transposed_ ? i : s;
  double cost = unary_cost(model_, node, label);
  if (cost == kInfinity) return -penalty_;
  if (loop_range_ > 0 && node_loops_.empty()) cost = model_.networks->node_cost(node, label, cost);
  double earned = (transposed_ ? std::min(model_.unmatched[s], penalty_) : 0) - cost;
  for (std::size_t k = 0; k < node_loops_.size(); ++k)
    earned += node_loops_[k][i] * label_loops_[k][s];
  return earned;
}

double Graphs::value(const Labeling& labeling) const {
  std::vector<double> row(labels);
  double sum = 0;
  for (int i = 0; i < nodes; ++i) {
    sum += linear(i, labeling[i]);
    for (const Channel& channel : channels) {
      Pace::spend(4 * Work{channel.flow.degree(i)});
      channel.distance.each(labeling[i], [&](int t, double entry) { row[t] = entry; });
      channel.flow.each(i,
                        [&](int j, double entry) { sum += reward(entry, row[labeling[j]]) / 2; });
      channel.distance.each(labeling[i], [&](int t, double) { row[t] = 0; });
    }
  }
  if (!crowded()) return sum;
  for (int s : labeling) row[s] = 1;
  for (int i = 0; i < nodes; ++i) {
    Pace::spend(2 * Work{node_crowding.degree(i) + label_crowding.degree(labeling[i])});
    label_crowding.each(labeling[i], [&](int t, double cost) { sum -= cost * row[t] / 2; });
    if (real(labeling[i]))
      node_crowding.each(i, [&](int j, double cost) { sum -= real(labeling[j]) * cost / 2; });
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
