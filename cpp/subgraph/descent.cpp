#include "subgraph/descent.hpp"

#include "subgraph/tuning.hpp"

namespace ugm::subgraph {

void Descent::start(Branch branch, int nodes, int labels) {
  root_ = std::move(branch);
  bound_ = root_.bound;
  path_.clear();
  label_of_.assign(nodes, kUnmatched);
  node_of_.assign(labels, kUnmatched);
  at_leaf_ = false;
  space_.reset();
  space_.work += 50 + nodes + labels;
  for (const auto* banned : {&rules_.banned, &std::as_const(root_.banned)}) {
    for (Assignment assignment : *banned) space_.ban(assignment);
    space_.work += 5 * static_cast<Work>(banned->size());
  }
  busy_ = load(rules_.taken) && load(root_.taken);
}

bool Descent::load(const std::vector<Assignment>& taken) {
  for (const auto& [node, label] : taken) {
    if (label_of_[node] == label) continue;
    if (label_of_[node] != kUnmatched || node_of_[label] != kUnmatched ||
        !space_.allows({node, label}))
      return false;
    node_of_[label_of_[node] = label] = node;
    space_.take({node, label});
  }
  return true;
}

inline Descent::Move Descent::descend(int best) {
  const Step step = bound_ > best ? space_.next(best) : kDeadEnd;
  space_.work += 10;
  if (step.bound <= best) return Move::kDeadEnd;
  bound_ = std::min(bound_, step.bound);
  const auto [node, label] = step.choice;
  if (node == Step::kLeaf) return Move::kLeaf;
  ++branches;
  path_.push_back({step.choice, bound_, Kind::kTaken, space_.work});
  node_of_[label_of_[node] = label] = node;
  space_.take(step.choice);
  return Move::kDown;
}

bool Descent::advance(int best, Work until) {
  if (std::exchange(at_leaf_, false)) backtrack();
  while (busy_ && space_.work < until) {
    const Move move = descend(best);
    if (move == Move::kLeaf) return at_leaf_ = true;
    if (move == Move::kDeadEnd) backtrack();
  }
  return false;
}

double Descent::probe(int best, int nodes, int labels, Random& random, Work work) {
  using namespace tuning::subgraph;
  double total = 0, paths = 1;  // that this one stands for
  const Work until = space_.work + work;
  for (Branch branch; total < kVastTree && space_.work < until;) {
    start(std::move(branch), nodes, labels);
    const Work begun = space_.work;
    double weights = 0, chosen = 0;
    for (int k = 0; k < kMostSiblings && busy_ && space_.work < until; ++k) {
      if (descend(best) != Move::kDown) break;
      const double room = bound_ - best, weight = room * room * room;
      if (random.uniform() * (weights += weight) <= weight)
        branch = before(path_.size()), chosen = weight;
      backtrack();
    }
    total += paths * static_cast<double>(space_.work - begun);
    if (chosen == 0) break;
    paths *= weights / chosen;
  }
  busy_ = false;
  return total;
}

template <class IsFree, class Visit>
void Descent::each_twin_image(Assignment assignment, IsFree is_free, Visit visit) const {
  if (!mirrors) return visit(assignment);
  int node = assignment.node, label = assignment.label;
  do {
    if (!is_free(0, node)) continue;
    do {
      if (is_free(1, label)) visit(Assignment{node, label});
    } while ((label = mirrors->next_twin[1][label]) != assignment.label);
  } while ((node = mirrors->next_twin[0][node]) != assignment.node);
}

std::vector<Assignment> Descent::orbit(Assignment assignment,
                                       const std::vector<Assignment>& taken) {
  Budget counter(kInfinity, kEndless, [] {});
  std::vector<Assignment> images = mirrors->symmetry->orbit(assignment, taken, counter).assignments;
  const Work work =
      2000 + 20 * static_cast<Work>(label_of_.size() + node_of_.size()) + counter.spent();
  space_.work += work;
  orbit_work_ = std::max(work, orbit_work_ - orbit_work_ / 8);
  return images;
}

void Descent::ban(Assignment assignment) {
  space_.work += 5;
  if (space_.ban(assignment)) path_.push_back({assignment, bound_, Kind::kBanned});
}

void Descent::backtrack() {
  while (!path_.empty()) {
    const Decision last = path_.back();
    path_.pop_back();
    if (last.kind == Kind::kBanned) continue;
    space_.undo();
    label_of_[last.assignment.node] = node_of_[last.assignment.label] = kUnmatched;
    if (last.kind == Kind::kOnlyTaken) continue;
    bound_ = last.bound;
    each_twin_image(
        last.assignment,
        [&](int side, int k) { return (side == 0 ? label_of_ : node_of_)[k] == kUnmatched; },
        [&](Assignment image) { ban(image); });
    if (mirrors && mirrors->symmetry &&
        space_.work - last.since > tuning::subgraph::kSearchPerSymmetry * orbit_work_) {
      std::vector<Assignment> taken;
      for (int node = 0; node < static_cast<int>(label_of_.size()); ++node)
        if (label_of_[node] != kUnmatched) taken.push_back({node, label_of_[node]});
      for (Assignment image : orbit(last.assignment, taken)) ban(image);
    }
    return;
  }
  busy_ = false;
}

Labeling Descent::leaf() const {
  Labeling labeling = label_of_;
  space_.complete(labeling);
  return labeling;
}

int Descent::bound() const {
  if (!busy_) return kDeadEnd.bound;
  for (const Decision& decision : path_)
    if (decision.kind == Kind::kTaken) return decision.bound;
  return bound_;
}

Branch Descent::before(std::size_t end) const {
  Branch branch = root_;
  for (std::size_t k = 0; k < end; ++k)
    (path_[k].kind == Kind::kBanned ? branch.banned : branch.taken).push_back(path_[k].assignment);
  return branch;
}

Branch Descent::alternative(std::size_t position) const {
  Branch branch = before(position);
  branch.bound = path_[position].bound;
  std::vector<char> used[2] = {std::vector<char>(label_of_.size()),
                               std::vector<char>(node_of_.size())};
  for (const auto& [node, label] : branch.taken) used[0][node] = used[1][label] = true;
  const auto moot = [&](Assignment a) { return used[0][a.node] || used[1][a.label]; };
  branch.banned.erase(std::remove_if(branch.banned.begin(), branch.banned.end(), moot),
                      branch.banned.end());
  each_twin_image(
      path_[position].assignment, [&](int side, int k) { return !used[side][k]; },
      [&](Assignment image) { branch.banned.push_back(image); });
  return branch;
}

void Descent::add_open(std::vector<Branch>& open) const {
  if (!busy_) return;
  for (std::size_t k = 0; k < path_.size(); ++k)
    if (path_[k].kind == Kind::kTaken) open.push_back(alternative(k));
  if (at_leaf_) return;
  open.push_back(before(path_.size()));
  open.back().bound = bound_;
}

std::optional<Branch> Descent::give_away(int best) {
  for (std::size_t k = 0; busy_ && k < path_.size(); ++k)
    if (path_[k].kind == Kind::kTaken && path_[k].bound > best) {
      path_[k].kind = Kind::kOnlyTaken;
      Branch branch = alternative(k);
      if (mirrors && mirrors->symmetry)
        for (Assignment image : orbit(path_[k].assignment, branch.taken))
          branch.banned.push_back(image);
      return branch;
    }
  return std::nullopt;
}

}  // namespace ugm::subgraph
