#include "costs/entries.hpp"

#include "costs/statistics.hpp"
#include "model/builder.hpp"

namespace ugm {

Scale scale_of_entries(const Network& network, int layer, double tolerance, Budget& budget) {
  const auto entries = static_cast<std::int64_t>(network.links()) + network.size;
  Builder builder(network.size, network.size, std::min(entries, kMaxCandidates));
  network.each_entry(layer, [&](int i, int, double entry) {
    budget.spend(5);
    builder.add_candidate(i, builder.model().first[i + 1], entry);
  });
  builder.close_candidates(std::vector<double>(network.size));
  return CostStatistics(builder.finish(), budget, tolerance).scale;
}

}  // namespace ugm
