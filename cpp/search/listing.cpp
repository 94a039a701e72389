// Between a tree's frontier and plain subproblems.
#include "search/tree.hpp"

namespace ugm {
namespace {

// Takes the assignments of those nodes that have only one among them.
void take_agreed(std::vector<Assignment> assignments, const std::vector<Assignment>& more,
                 Subproblem& subproblem) {
  assignments.insert(assignments.end(), more.begin(), more.end());
  std::sort(assignments.begin(), assignments.end());
  for (auto first = assignments.begin(), end = first; first != assignments.end(); first = end) {
    end =
        std::find_if(first, assignments.end(), [&](Assignment a) { return a.node != first->node; });
    if (first->label == (end - 1)->label) subproblem.taken.push_back(*first);
  }
}

}  // namespace

void Tree::start_from(const std::vector<Subproblem>& subproblems, const Grid& grid) {
  const OpenSubproblem root = std::move(frontier_[0]);
  frontier_.clear();
  for (const Subproblem& given : subproblems) {
    const Total bound = goal.precision.round_up(grid.at_most(given.bound));
    OpenSubproblem open{{}, std::max(root.bound, bound), root.symmetric && given.symmetric};
    open.inherited = open.reached = open.bound;
    for (Assignment assignment : given.taken) open.path.push_back({assignment, true});
    for (Assignment assignment : given.banned) open.path.push_back({assignment, false});
    frontier_.push_back(std::move(open));
  }
}

Tree::Listing Tree::list() const {
  Listing listing;
  for (const OpenSubproblem& subproblem : frontier_) list(subproblem, listing);
  listing.insert(listing.end(), dealt_.begin(), dealt_.end());
  return listing;
}

// Solved parts become taken assignments. The tree of an unsolved part is kept only if it is the
// last: else each of its subproblems would have to solve the other parts again.
void Tree::list(const OpenSubproblem& subproblem, Listing& listing) {
  Subproblem whole{{}, {}, -kInfinity, subproblem.symmetric};
  for (const auto& [assignment, take] : subproblem.path)
    (take ? whole.taken : whole.banned).push_back(assignment);
  const OpenSubproblem::Warm* warm = subproblem.warm.get();
  if (warm) take_agreed(warm->solved.assignments, warm->ties.assignments(), whole);
  if (!warm || warm->relaxation || warm->parts.size() != 1) {
    listing.emplace_back(std::move(whole), subproblem.bound);
    return;
  }
  const Tree& part = *warm->parts[0];
  Listing inner = part.list();
  if (const Goal& goal = part.goal; goal.best || !goal.ties.assignments().empty()) {
    inner.emplace_back(Subproblem{}, goal.bound());
    take_agreed(goal.best.value_or(Matching{}).assignments, goal.ties.assignments(),
                inner.back().first);
  }
  for (const auto& [own, bound] : inner) {
    Subproblem both = whole;
    both.taken.insert(both.taken.end(), own.taken.begin(), own.taken.end());
    both.banned.insert(both.banned.end(), own.banned.begin(), own.banned.end());
    listing.emplace_back(std::move(both),
                         std::max(subproblem.bound, warm->solved.total - warm->unproven + bound));
  }
}

}  // namespace ugm
