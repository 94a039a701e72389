#include "two_sided/rounding.hpp"

#include <algorithm>

namespace ugm::two_sided {

std::vector<int> likeliest_assignments(const Subprogram& subprogram, Random* random,
                                       Budget& budget) {
  constexpr std::size_t kScanPerPop = 16;  // entries that can be sifted in the time of one pop
  const Program& program = *subprogram.program;
  const Point& point = subprogram.point;
  std::vector<int> chosen = program.fixed;
  chosen.reserve(chosen.size() + program.assignments.nodes);

  const auto noisy = [&](float value) {
    return random ? value * static_cast<float>(1 + tuning::kRoundingNoise * random->uniform())
                  : value;
  };
  std::vector<float> score(program.assignments.size());
  std::vector<std::pair<float, int>> queue;
  queue.reserve(score.size());
  for (int a = 0; a < program.assignments.size(); ++a)
    if (point.assignment_alive[a] && point.x[a] > tuning::kLeastPrimal)
      queue.emplace_back(score[a] = noisy(point.x[a]), a);
  budget.spend(100 + 2 * Work{program.assignments.size()});
  std::make_heap(queue.begin(), queue.end());

  std::vector<std::uint8_t> taken(program.first_penalty_row());
  const auto is_free = [&](int a) {
    return !taken[program.assignments.node[a]] && !taken[program.label_row(a)];
  };
  for (std::size_t misses = 0; !queue.empty();) {
    budget.spend(40);
    std::pop_heap(queue.begin(), queue.end());
    const int a = queue.back().second;
    queue.pop_back();
    if (!is_free(a)) {
      if (++misses * kScanPerPop < queue.size()) continue;
      misses = 0;
      const auto gone = [&](const auto& entry) { return !is_free(entry.second); };
      queue.erase(std::remove_if(queue.begin(), queue.end(), gone), queue.end());
      std::make_heap(queue.begin(), queue.end());
      continue;
    }
    taken[program.assignments.node[a]] = taken[program.label_row(a)] = true;
    budget.spend(15 * Work{program.first_linking[a + 1] - program.first_linking[a]});
    chosen.push_back(program.origin[a]);
    for (int linking = program.first_linking[a]; linking < program.first_linking[a + 1]; ++linking)
      for (int e : program.linking_rewards[linking]) {
        const Reward& reward = program.rewards[e];
        const int end = reward.assignment[1] == a, b = reward.assignment[1 - end];
        const bool once = linking == reward.linking_of(end);
        if (!once || point.y[e] <= tuning::kLeastPrimal || !point.assignment_alive[b] ||
            !is_free(b))
          continue;
        score[b] += noisy(point.y[e] / std::max(point.x[a], point.y[e]));
        queue.emplace_back(score[b], b);
        std::push_heap(queue.begin(), queue.end());
      }
  }
  return chosen;
}

}  // namespace ugm::two_sided
