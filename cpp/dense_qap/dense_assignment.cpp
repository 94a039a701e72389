#include "dense_qap/dense_assignment.hpp"

namespace ugm::dense_qap {

Total assign(const Remainder& rest, std::vector<Total>& cost, std::vector<int>& label_of,
             Budget& budget) {
  const int size = rest.size, stride = rest.stride;
  Total price[kMaxQapSize], distance[kMaxQapSize];
  int owner[kMaxQapSize], via[kMaxQapSize], order[kMaxQapSize];
  std::copy_n(rest.price.begin(), size, price);
  std::fill_n(owner, size, -1);
  label_of.assign(size, kUnmatched);
  const auto each_label = [&](int i, auto visit) {
    const std::uint8_t* live = &rest.live[i * stride];
    for (int k = 0, count = rest.live_count[i]; k < count; ++k) visit(live[k]);
  };

  for (int start = 0; start < size; ++start) {
    for (int s = 0; s < size; ++s) distance[s] = kNoMatching, order[s] = s;
    int reached = 0, label;  // the labels order[0 .. reached - 1] have their final distance
    Total base = 0;
    for (int i = start;;
         i = owner[label], base = distance[label] - cost[i * stride + label] + price[label]) {
      each_label(i, [&](int s) {
        const Total to = base + cost[i * stride + s] - price[s];
        via[s] = to < distance[s] ? i : via[s];
        distance[s] = std::min(to, distance[s]);
      });
      int nearest = reached;
      Total least = kNoMatching;
      for (int k = reached; k < size; ++k) {
        nearest = distance[order[k]] < least ? k : nearest;
        least = std::min(least, distance[order[k]]);
      }
      if (least == kNoMatching) return kNoMatching;
      std::swap(order[reached], order[nearest]);
      label = order[reached++];
      if (owner[label] < 0) break;
    }
    budget.spend(3 * Work{size} * (reached + 2));
    for (int k = 0; k + 1 < reached; ++k) price[order[k]] += distance[order[k]] - distance[label];
    while (label != kUnmatched) {
      owner[label] = via[label];
      label = std::exchange(label_of[via[label]], label);
    }
  }

  Total sum = 0;
  for (int i = 0; i < size; ++i) {
    Total* row = &cost[i * stride];
    const Total own = row[label_of[i]] - price[label_of[i]];
    sum += row[label_of[i]];
    each_label(i, [&](int s) { row[s] -= own + price[s]; });
  }
  return sum;
}

}  // namespace ugm::dense_qap
