#include "subgraph/probes.hpp"

#include "subgraph/tuning.hpp"

namespace ugm::subgraph {

std::optional<double> Probes::estimate(int best, const Mirrors* mirrors, Work searched,
                                       Budget& budget) {
  using namespace tuning::subgraph;
  if (std::exchange(best_, best) != best) count_ = 0, sum_ = 0;
  descent_.mirrors = mirrors;
  for (; space_->work < searched / kSearchPerProbing && sum_ < kVastTree; ++count_) {
    const Work before = space_->work, most = std::min(searched / kSearchPerProbe, kLongestProbe);
    sum_ += descent_.probe(best, pair_.one.size(), pair_.two.size(), random_, most);
    budget.spend(space_->work - before);
  }
  if (count_ < kLeastProbes && sum_ < kVastTree) return std::nullopt;
  return sum_ / count_;
}

}  // namespace ugm::subgraph
