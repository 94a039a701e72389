#include "search/goal.hpp"

namespace ugm {

void Ties::add(Total bound, const std::vector<Pick>& picks) {
  bound_ = std::min(bound_, bound);
  picks_.insert(picks_.end(), picks.begin(), picks.end());
  if (picks_.size() <= 2 * distinct_) return;
  const auto key = [](Pick pick) { return std::pair(pick.node, pick.label); };
  std::sort(picks_.begin(), picks_.end(), [&](Pick a, Pick b) { return key(a) < key(b); });
  const auto same = [&](Pick a, Pick b) { return key(a) == key(b); };
  picks_.erase(std::unique(picks_.begin(), picks_.end(), same), picks_.end());
  distinct_ = picks_.size();
}

void Ties::keep_below(Total limit) {
  if (bound_ >= limit) *this = {};
}

}  // namespace ugm
