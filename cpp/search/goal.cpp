#include "search/goal.hpp"

namespace ugm {

void Ties::add(Total bound, const std::vector<Assignment>& assignments) {
  bound_ = std::min(bound_, bound);
  assignments_.insert(assignments_.end(), assignments.begin(), assignments.end());
  if (assignments_.size() <= 2 * distinct_) return;
  const auto key = [](Assignment assignment) {
    return std::pair(assignment.node, assignment.label);
  };
  std::sort(assignments_.begin(), assignments_.end(),
            [&](Assignment a, Assignment b) { return key(a) < key(b); });
  const auto same = [&](Assignment a, Assignment b) { return key(a) == key(b); };
  assignments_.erase(std::unique(assignments_.begin(), assignments_.end(), same),
                     assignments_.end());
  distinct_ = assignments_.size();
}

void Ties::keep_below(Total limit) {
  if (bound_ >= limit) *this = {};
}

}  // namespace ugm
