#include "dense_qap/remainder.hpp"

#include <numeric>

#include "dense_qap/tuning.hpp"
#include "kernels/kernels.hpp"

namespace ugm::dense_qap {
namespace {

int padded(int size) { return (size + kPad - 1) / kPad * kPad; }

template <class T>
std::vector<T> selected(const std::vector<T>& values, const std::vector<int>& places) {
  std::vector<T> out(places.size());
  for (std::size_t k = 0; k < places.size(); ++k) out[k] = values[places[k]];
  return out;
}

// The entries [a, b, c] of a padded cube of this size, for the listed a, b and c.
Buffer<float> selected(const Buffer<float>& cube, int size, const std::vector<int>& as,
                       const std::vector<int>& bs, const std::vector<int>& cs) {
  const int kept = static_cast<int>(cs.size()), stride = padded(kept);
  Buffer<float> out(as.size() * bs.size() * stride, 0);
  float* to = out.data();
  for (int a : as)
    for (int b : bs) {
      const float* from = &cube[(a * size + b) * padded(size)];
      for (int c = 0; c < kept; ++c) to[c] = from[cs[c]];
      to += stride;
    }
  return out;
}

int place_of(const std::vector<int>& members, int member) {
  const auto found = std::find(members.begin(), members.end(), member);
  return found == members.end() ? -1 : static_cast<int>(found - members.begin());
}

}  // namespace

Remainder::Remainder(std::shared_ptr<const Products> whole)
    : size(static_cast<int>(whole->size)),
      stride(padded(size)),
      unary(size * stride),
      alive(size * stride, 0),
      whole_(std::move(whole)) {
  nodes.members.resize(size);
  std::iota(nodes.members.begin(), nodes.members.end(), 0);
  labels.members = nodes.members;
  for (int i = 0; i < size; ++i)
    for (int s = 0; s < size; ++s) {
      unary[i * stride + s] = whole_->single({i, s});
      alive[i * stride + s] = 1;
    }
  start_afresh();
}

void Remainder::restrict(Assignment assignment, bool take) {
  const int i = place_of(nodes.members, assignment.node),
            s = place_of(labels.members, assignment.label);
  if (i < 0 || s < 0) {
    const auto same = [&](Assignment other) {
      return other.node == assignment.node && other.label == assignment.label;
    };
    empty_ |= std::any_of(taken.begin(), taken.end(), same) != take;
  } else if (take) {
    for (int k = 0; k < size; ++k) {
      if (k != s) alive[i * stride + k] = 0;
      if (k != i) alive[k * stride + s] = 0;
    }
  } else {
    alive[i * stride + s] = 0;
  }
}

bool Remainder::list_alive() {
  live.resize(size * stride);
  live_count.resize(size);
  for (int i = 0; i < size; ++i) {
    std::uint8_t* list = &live[i * stride];
    const float* row = &alive[i * stride];
    int count = 0;
    for (int s = 0, end = size; s < end; ++s) {
      list[count] = static_cast<std::uint8_t>(s);
      count += row[s] > 0;
    }
    if (count == 0) return false;
    live_count[i] = static_cast<std::uint8_t>(count);
  }
  return true;
}

bool Remainder::take_forced(Budget& budget) {
  for (;;) {
    budget.spend(100 + 3 * Work{size} * size);
    if (empty_ || !list_alive()) return false;
    int holders[kMaxQapSize] = {}, holder[kMaxQapSize];
    each_alive([&](int i, int s, int) { ++holders[s], holder[s] = i; });
    std::vector<int> label_of(size, kUnmatched);
    int forced = 0;
    const auto force = [&](int i, int s) {  // a clash shows in the next round
      if (label_of[i] != kUnmatched || holders[s] < 0) return;
      label_of[i] = s, holders[s] = -1, ++forced;
    };
    for (int k = 0; k < size; ++k) {
      if (holders[k] == 0) return false;
      if (holders[k] == 1) force(holder[k], k);
      if (live_count[k] == 1) force(k, live[k * stride]);
    }
    if (forced == 0) return true;
    budget.spend(1000 + Work{size} * size * (stride + 20 + 5 * forced));
    take(label_of);
  }
}

// Takes the assignments of the nodes that have a label here.
void Remainder::take(const std::vector<int>& label_of) {
  std::vector<int> free_nodes, free_labels;
  for (int k = 0; k < size; ++k) {
    if (label_of[k] == kUnmatched) free_nodes.push_back(k);
    if (place_of(label_of, k) < 0) free_labels.push_back(k);
  }
  const std::size_t earlier = taken.size();
  for (int i = 0; i < size; ++i) {
    const int s = label_of[i];
    if (s == kUnmatched) continue;
    paid_ += unary[i * stride + s];
    for (std::size_t k = earlier; k < taken.size(); ++k)
      paid_ += whole_->pair(taken[k], assignment(i, s));
    taken.push_back(assignment(i, s));
    // The assignment's terms move into the linear costs, and with them what its labels paid it.
    for (int t : free_labels) {
      const float sum = static_cast<float>(price[t]) + by_label[(i * size + s) * stride + t];
      price[t] = static_cast<Total>(std::clamp(sum, -most_cost(), most_cost()));
    }
  }

  const int kept = static_cast<int>(free_nodes.size()), narrower = padded(kept);
  std::vector<Total> kept_unary(kept * narrower);
  Buffer<float> kept_alive(kept * narrower, 0);
  for (int a = 0; a < kept; ++a)
    for (int b = 0; b < kept; ++b) {
      const int j = free_nodes[a], t = free_labels[b];
      Total cost = unary[j * stride + t];
      for (std::size_t k = earlier; k < taken.size(); ++k)
        cost += whole_->pair(taken[k], assignment(j, t));
      kept_unary[a * narrower + b] = cost;
      kept_alive[a * narrower + b] = alive[j * stride + t];
    }
  unary = std::move(kept_unary);
  alive = std::move(kept_alive);
  by_node = selected(by_node, size, free_nodes, free_nodes, free_labels);
  by_label = selected(by_label, size, free_nodes, free_labels, free_labels);
  price = selected(price, free_labels);
  nodes.members = selected(nodes.members, free_nodes);
  labels.members = selected(labels.members, free_labels);
  size = kept, stride = narrower;
  gather_sides();
  if (nodes.range * labels.range < tuning::dense_qap::kAfreshBelow * fresh_range_)
    return start_afresh();
  constant = paid_ + pair_constant();
}

void Remainder::gather_sides() {
  nodes.gather(whole_->flow, whole_->count, whole_->size, stride);
  labels.gather(whole_->distance, whole_->count, whole_->size, stride);
}

void Remainder::start_afresh() {
  nodes.recentre(whole_->flow[0], whole_->count, whole_->size);
  labels.recentre(whole_->distance[0], whole_->count, whole_->size);
  gather_sides();
  fresh_range_ = nodes.range * labels.range;
  by_node = by_label = Buffer<float>(size * size * stride, 0);
  for (int i = 0; i < size; ++i)
    for (int s = 0; s < size; ++s) by_label[(i * size + s) * stride + s] = -kFarCost;
  price.assign(size, 0);
  fresh = true;
  constant = paid_ + pair_constant();
}

// What the centred products leave out is the same for every matching, so any one of them tells it.
Total Remainder::pair_constant() const {
  const Products& whole = *whole_;
  Total sum = 0;
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < i; ++j) {
      const Assignment a = assignment(i, i), b = assignment(j, j);
      double product = 0;
      for (int p = 0; p < whole.count && !linear(); ++p)
        product += (whole.flow[p][a.node * whole.size + b.node] - nodes.centre) *
                   (whole.distance[p][a.label * whole.size + b.label] - labels.centre);
      sum += whole.pair(a, b) - static_cast<Total>(product);
    }
  const bool exact = linear() && (size < 2 || whole.grid.exact());
  return exact ? sum : sum - Total{size} * (size - 1) * whole.error;
}

Total Remainder::total(const std::vector<int>& label_of) const {
  Total sum = paid_;
  for (int i = 0; i < size; ++i) {
    sum += unary[i * stride + label_of[i]];
    for (int j = 0; j < i; ++j)
      sum += whole_->pair(assignment(i, label_of[i]), assignment(j, label_of[j]));
  }
  return sum;
}

QapPass Remainder::pass(Buffer<float>& scratch) {
  const int last = whole_->count - 1;  // the kernels read distances transposed
  return {size,
          stride,
          whole_->count,
          {nodes.matrix[0].data(), nodes.matrix[1].data()},
          {labels.matrix[last].data(), labels.matrix[0].data()},
          alive.data(),
          live.data(),
          live_count.data(),
          by_node.data(),
          by_label.data(),
          scratch.at_least(4 * unary.size())};
}

std::size_t Remainder::bytes() const {
  return (by_node.size() + by_label.size()) * sizeof(float) + 32 * unary.size();
}

}  // namespace ugm::dense_qap
