#include "dense_qap/multipliers.hpp"

#include "dense_qap/tuning.hpp"

namespace ugm::dense_qap {
namespace {

using namespace tuning::dense_qap;

Work visit_work(const QapPass& pass) {
  Work assignments = 0;
  for (int i = 0; i < pass.size; ++i) assignments += pass.live_count[i];
  return 100 + (assignments * (3 + pass.products) / 4 + 6 * pass.size) * pass.stride / 5;
}

// Less the prices and each node's least, so that floats keep the digits that matter.
Buffer<float> small_unary(const Remainder& rest) {
  const auto priced = [&](int s, int place) { return rest.unary[place] - rest.price[s]; };
  Total low[kMaxQapSize];
  std::fill_n(low, rest.size, kNoMatching);
  rest.each_alive([&](int i, int s, int place) { low[i] = std::min(low[i], priced(s, place)); });
  Buffer<float> unary(rest.unary.size(), 0);
  rest.each_alive([&](int i, int s, int place) {
    unary[place] = static_cast<float>(priced(s, place) - low[i]);
  });
  return unary;
}

}  // namespace

void smooth_sweeps(Remainder& rest, const QapKernels& kernels, float temperature,
                   std::vector<float>& excess, Budget& budget) {
  const Buffer<float> unary = small_unary(rest);
  Buffer<float> scratch;
  const QapPass pass = rest.pass(scratch);
  const QapStep step{temperature, kOvershoot, kSharpness, kMostExcess * temperature};
  const Work work = visit_work(pass);
  for (int sweep = 0; sweep < kSweeps; ++sweep)
    for (int i = 0; i < rest.size; ++i) {
      kernels.smooth(pass, i, &unary[i * rest.stride], step, &excess[i * rest.stride]);
      budget.spend(work);
    }
}

// Exact minima would undo the smoothing, so they work on a copy, unless there is nothing to undo.
std::vector<Total> settled_costs(Remainder& rest, const QapKernels& kernels, Budget& budget) {
  std::vector<Total> costs = rest.unary;
  if (rest.linear()) return costs;
  Buffer<float> scratch, by_node, by_label, paid(costs.size());
  QapPass pass = rest.pass(scratch);
  if (!std::exchange(rest.fresh, false)) {
    pass.by_node = (by_node = rest.by_node).data();
    pass.by_label = (by_label = rest.by_label).data();
  }
  const Work work = visit_work(pass);
  for (int i = 0; i < rest.size; ++i) {
    kernels.settle(pass, i, kFirstShare, &paid[i * rest.stride]);
    budget.spend(work);
  }

  const float most = rest.most_cost();
  bool in_range = true;
  rest.each_alive([&](int, int, int place) {
    in_range &= paid[place] > -most;
    if (in_range) costs[place] += static_cast<Total>(std::min(paid[place], most)) - 1;
  });
  if (in_range) return costs;
  rest.start_afresh();
  return settled_costs(rest, kernels, budget);
}

}  // namespace ugm::dense_qap
