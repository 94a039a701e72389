#include "costs/dense_paths.hpp"

namespace ugm {

DensePaths::DensePaths(int nodes, int labels, PathStep step, Budget& budget)
    : step_(step),
      budget_(budget),
      stride_(padded(labels)),
      rows_((static_cast<std::size_t>(nodes) + 3) * stride_) {
  std::fill_n(doubled_price_, stride_, -1);
  settled_.reserve(nodes);
}

int DensePaths::search(int start, const std::vector<int>& owner, std::vector<Total>& price) {
  std::fill_n(distance_, stride_, kUnreached);
  for (std::size_t s = 0; s < owner.size(); ++s) doubled_price_[s] = 2 * price[s] + (owner[s] >= 0);
  settled_.clear();
  const PathSearch arrays{doubled_price_, distance_, via_, stride_};
  budget_.spend(stride_);
  int label = step_(arrays, row(start), 0, start);
  while (label >= 0 && owner[label] >= 0) {
    budget_.spend(step_work(stride_));
    const int node = owner[label];
    const Total distance = std::exchange(distance_[label], kUnreached);
    const Total base = distance - row(node)[label] - std::exchange(doubled_price_[label], -1);
    settled_.push_back({label, distance - 1});
    label = step_(arrays, row(node), base, node);
  }
  if (label < 0) return label;
  for (const Settled& near : settled_) price[near.label] += (distance_[label] - near.distance) / 2;
  return label;
}

}  // namespace ugm
