#include "dense_qap/branching.hpp"

#include <numeric>

#include "dense_qap/tuning.hpp"

namespace ugm::dense_qap {
namespace {

float mean(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), 0.f) / static_cast<float>(values.size());
}

// Near exp(-x), and the same with every maths library.
float decay(float x) {
  const float root = 1 + x / 4, square = root * root;
  return 1 / (square * square);
}

}  // namespace

Assignment choose_assignment(const Remainder& rest, const std::vector<Total>& reduced,
                             const std::vector<float>& excess, Total gap) {
  const int size = rest.size;
  const float usual = mean(rest.nodes.interaction) * mean(rest.labels.interaction);
  const float per_interaction = usual > 1 ? tuning::dense_qap::kInteractionWeight / usual : 0;
  const float per_cost = 1 / static_cast<float>(std::max<Total>(1, gap));
  float effort[2 * kMaxQapSize] = {};  // of the nodes, and then of the labels
  rest.each_alive([&](int i, int s, int place) {
    const float left = std::max(0.f, 1 - static_cast<float>(reduced[place]) * per_cost);
    const float estimate =
        left * decay(per_interaction * rest.nodes.interaction[i] * rest.labels.interaction[s]);
    effort[i] += estimate;
    effort[size + s] += estimate;
  });

  const auto easiest = std::min_element(effort, effort + 2 * size) - effort;
  const auto rank = [&](int place) { return std::pair(excess[place], reduced[place]); };
  int chosen = -1;
  rest.each_alive([&](int i, int s, int place) {
    if ((i == easiest || size + s == easiest) && (chosen < 0 || rank(place) < rank(chosen)))
      chosen = place;
  });
  return rest.assignment(chosen / rest.stride, chosen % rest.stride);
}

}  // namespace ugm::dense_qap
