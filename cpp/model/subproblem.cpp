#include "model/subproblem.hpp"

namespace ugm {

Subproblem subproblem_of(const Options& options) {
  Subproblem subproblem;
  for (const auto& [node, label] : options.fixed) subproblem.taken.push_back({node, label});
  for (const auto& [node, label] : options.forbidden) subproblem.banned.push_back({node, label});
  return subproblem;
}

void impose(const Subproblem& subproblem, Options& options) {
  for (const auto& [node, label] : subproblem.taken) options.fixed.emplace_back(node, label);
  for (const auto& [node, label] : subproblem.banned) options.forbidden.emplace_back(node, label);
  std::sort(options.fixed.begin(), options.fixed.end());
  options.fixed.erase(std::unique(options.fixed.begin(), options.fixed.end()), options.fixed.end());
}

Subproblem transposed(Subproblem subproblem) {
  for (std::vector<Assignment>* list : {&subproblem.taken, &subproblem.banned}) {
    const auto unmatched = [](Assignment a) { return a.label == kUnmatched; };
    list->erase(std::remove_if(list->begin(), list->end(), unmatched), list->end());
    for (Assignment& a : *list) std::swap(a.node, a.label);
  }
  return subproblem;
}

Allowed::Allowed(const Subproblem& subproblem)
    : taken_(subproblem.taken), banned_(subproblem.banned) {
  std::sort(taken_.begin(), taken_.end());
  std::sort(banned_.begin(), banned_.end());
}

bool Allowed::operator()(Assignment assignment) const {
  const auto taken =
      std::lower_bound(taken_.begin(), taken_.end(), Assignment{assignment.node, kUnmatched});
  if (taken != taken_.end() && taken->node == assignment.node && taken->label != assignment.label)
    return false;
  return !std::binary_search(banned_.begin(), banned_.end(), assignment);
}

bool Allowed::operator()(const Labeling& labeling) const {
  const auto holds = [&](Assignment a) { return labeling[a.node] == a.label; };
  return std::all_of(taken_.begin(), taken_.end(), holds) &&
         std::none_of(banned_.begin(), banned_.end(), holds);
}

bool keeps_coupling_rules(const Labeling& labeling, const Options& options) {
  if (options.matches) {
    const int count = count_matched(labeling);
    if (count < options.matches->first || count > options.matches->second) return false;
  }
  return !options.rule || options.rule(labeling);
}

int count_matched(const Labeling& labeling) {
  return static_cast<int>(labeling.size() -
                          std::count(labeling.begin(), labeling.end(), kUnmatched));
}

}  // namespace ugm
