#include "qap/tabu.hpp"

#include <algorithm>

#include "core/tuning.hpp"

namespace ugm::qap {

using namespace tuning::qap;

Labeling random_matching(int nodes, const std::vector<std::pair<int, int>>& fixed,
                         std::uint64_t seed) {
  Labeling labeling(nodes, kUnmatched), free;
  std::vector<char> taken(nodes);
  for (const auto& [node, label] : fixed) taken[labeling[node] = label] = true;
  for (int label = 0; label < nodes; ++label)
    if (!taken[label]) free.push_back(label);
  Random(seed).shuffle(free);
  auto next = free.begin();
  for (int& label : labeling)
    if (label == kUnmatched) label = *next++;
  return labeling;
}

Tabu::Tabu(const Model& model, const std::vector<std::pair<int, int>>& fixed, std::uint64_t seed)
    : costs_(*model.koopmans),
      random_(seed),
      n_(model.nodes),
      gain_(n_ * n_),
      out_(n_),
      in_(n_),
      until_(n_ * n_) {
  std::vector<char> stays(n_);
  for (const auto& [node, label] : fixed) stays[node] = true;
  for (int k = 0; k < model.nodes; ++k) {
    if (!stays[k]) movable_.push_back(k);
    for (int l = 0; l < k; ++l)
      symmetric_ &= costs_.distance[k * n_ + l] == costs_.distance[l * n_ + k];
  }
}

double Tabu::value_of(const Labeling& labeling) const {
  double sum = 0;
  for (std::size_t i = 0; i < n_; ++i)
    for (std::size_t j = 0; j < n_; ++j)
      sum += costs_.flow[i * n_ + j] * costs_.distance[labeling[i] * n_ + labeling[j]];
  return sum;
}

// From the best matching, shaken. The gains are computed afresh, so their rounding cannot build up.
void Tabu::restart(Budget& budget) {
  now_ = best_;
  const int count = static_cast<int>(movable_.size());
  const double shake = kLeastShake + (kMostShake - kLeastShake) * random_.uniform();
  const int swaps = moves_ == 0 || count < 2 ? 0 : static_cast<int>(count * shake) + 1;
  for (int k = 0; k < swaps; ++k) {
    const int i = movable_[random_.below(count)], j = movable_[random_.below(count)];
    std::swap(now_[i], now_[j]);
  }
  const auto& [flow, distance] = costs_;
  value_ = value_of(now_);
  std::vector<double> transposed(n_ * n_);
  for (std::size_t s = 0; s < n_; ++s)
    for (std::size_t t = 0; t < n_; ++t) transposed[t * n_ + s] = distance[s * n_ + t];
  for (std::size_t i = 0; i < n_; ++i) {
    double* gain = &gain_[i * n_];
    for (std::size_t s = 0; s < n_; ++s) gain[s] = flow[i * n_ + i] * distance[s * n_ + s];
    for (std::size_t k = 0; k < n_; ++k) {
      const double to = flow[i * n_ + k], from = flow[k * n_ + i];
      if (k == i || (to == 0 && from == 0)) continue;
      budget.spend(5 + static_cast<Work>(n_));
      const std::size_t label = now_[k];
      const double kept = gain[label];
      for (std::size_t s = 0; s < n_; ++s)
        gain[s] += to * transposed[label * n_ + s] + from * distance[label * n_ + s];
      gain[label] = kept;
    }
  }
  run_best_ = value_;
  last_gain_ = moves_;
}

double Tabu::change(int i, int j) const {
  const auto& [flow, distance] = costs_;
  const std::size_t s = now_[i], t = now_[j];
  return gain_[i * n_ + t] - gain_[i * n_ + s] + gain_[j * n_ + s] - gain_[j * n_ + t] +
         (flow[i * n_ + j] + flow[j * n_ + i]) * (distance[s * n_ + t] + distance[t * n_ + s]);
}

void Tabu::swap(int i, int j) {
  const auto& [flow, distance] = costs_;
  const std::size_t s = now_[i], t = now_[j];
  value_ += change(i, j);
  // The diagonals are unary costs, so they count as zero here.
  const auto off = [&](const std::vector<double>& matrix, std::size_t a, std::size_t b) {
    return a == b ? 0 : matrix[a * n_ + b];
  };
  for (std::size_t u = 0; u < n_; ++u) {
    out_[u] = off(distance, u, t) - off(distance, u, s);
    in_[u] = off(distance, t, u) - off(distance, s, u);
  }
  for (std::size_t k = 0; k < n_; ++k) {
    const double to = off(flow, k, i) - off(flow, k, j), from = off(flow, i, k) - off(flow, j, k);
    double* gain = &gain_[k * n_];
    if (to == 0 && from == 0) continue;
    if (symmetric_)
      for (std::size_t u = 0; u < n_; ++u) gain[u] += (to + from) * out_[u];
    else
      for (std::size_t u = 0; u < n_; ++u) gain[u] += to * out_[u] + from * in_[u];
  }
  std::swap(now_[i], now_[j]);
}

void Tabu::move() {
  ++moves_;
  const int count = static_cast<int>(movable_.size());
  double lowest = kInfinity;
  int first = -1, second = -1;
  for (int a = 0; a < count; ++a)
    for (int b = a + 1, i = movable_[a]; b < count; ++b) {
      const int j = movable_[b];
      const double delta = change(i, j);
      if (delta >= lowest) continue;
      const bool tabu = until_[i * n_ + now_[j]] >= moves_ && until_[j * n_ + now_[i]] >= moves_;
      if (tabu && value_ + delta >= run_best_) continue;
      lowest = delta, first = i, second = j;
    }
  if (first < 0) return;
  for (int node : {first, second})
    until_[node * n_ + now_[node]] = moves_ + 1 + random_.below(count * 6 / 5);
  swap(first, second);
}

std::optional<Labeling> Tabu::step(const Labeling& best, Budget& budget) {
  const auto cells = static_cast<Work>(n_ * n_), count = static_cast<Work>(movable_.size());
  if (best != given_ && best != best_) {
    budget.spend(2 * cells);
    if (const double value = value_of(given_ = best); value < best_value_)
      best_ = best, best_value_ = value;
  }
  const double before = best_value_;
  const Work start = budget.spent(), length = std::min(kLongestStep, kShortestStep + work_ / 8);
  do {
    if (now_.empty() || moves_ - last_gain_ > kPatience * count)
      restart(budget);
    else
      move();
    if (value_ < run_best_) run_best_ = value_, last_gain_ = moves_;
    if (value_ < best_value_) best_ = now_, best_value_ = value_;
    budget.spend(100 + 2 * count * count + cells / 2);
  } while (budget.spent() - start < length);
  work_ += budget.spent() - start;
  return best_value_ < before ? std::optional(best_) : std::nullopt;
}

}  // namespace ugm::qap
