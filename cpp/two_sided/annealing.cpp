#include "two_sided/annealing.hpp"

#include <algorithm>

#include "core/rough.hpp"

namespace ugm::two_sided {

Annealing::Annealing(const Terms& terms, Choice start, double typical_reward, Work length,
                     std::uint64_t seed)
    : terms_(terms),
      random_(seed),
      current_(std::move(start)),
      best_(current_),
      best_total_(terms.total(best_)),
      temperature_(tuning::kFirstHeat * typical_reward),
      length_(length) {}

bool Annealing::advance(Work work, Budget& budget) {
  using namespace tuning;
  const Work start = budget.spent();
  LocalSearch search(terms_, budget);
  for (int assignment : current_) search.take(assignment);
  const int nodes = terms_.assignments.nodes;
  Work spent = 0;
  do {
    const double phase = static_cast<double>(done_ + spent) / static_cast<double>(length_);
    const double wanted = kStageMoves * (kHotUphill + phase * (kColdUphill - kHotUphill)) / nodes;
    const double excess = std::min(2.0, stage(search) / wanted) - 1;
    temperature_ = std::min(temperature_ * (1 - kHeatStep * excess), 0x1p52);
    // The more nodes, the more of a move is waiting for memory.
    budget.spend(kStageMoves * Work{24 + std::min(nodes, 200) / 8});
    spent = budget.spent() - start;
  } while (spent < std::min(work, length_ - done_));
  current_ = search.choice();
  return (done_ += spent) < length_;
}

// Most moves offer an assignment that has a term with one that is taken. Returns how many went well
// uphill.
int Annealing::stage(LocalSearch& search) {
  const Assignments& assignments = terms_.assignments;
  const auto steep = static_cast<Total>(tuning::kSteep * temperature_);
  int uphill = 0;
  for (int k = 0; k < tuning::kStageMoves; ++k) {
    const auto partners = terms_.partners[search.choice()[random_.below(assignments.nodes)]];
    const int assignment = partners.size() == 0 || k % tuning::kBlindEvery == 0
                               ? random_.below(assignments.size())
                               : partners.begin()[random_.below(partners.size())].assignment;
    const double luck = -rough_log2(static_cast<float>(1 - random_.uniform()));
    const Total before = search.total();
    if (!search.try_move(assignment, 1 + static_cast<Total>(luck * temperature_))) continue;
    uphill += search.total() - before > steep;
    if (search.total() < best_total_) best_ = search.choice(), best_total_ = search.total();
  }
  return uphill;
}

}  // namespace ugm::two_sided
