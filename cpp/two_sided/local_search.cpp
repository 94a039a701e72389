#include "two_sided/local_search.hpp"

#include <algorithm>
#include <cassert>

namespace ugm::two_sided {

LocalSearch::LocalSearch(const Terms& terms, Budget& budget)
    : terms_(terms),
      assignments_(terms.assignments),
      budget_(budget),
      choice_(assignments_.nodes, kNone),
      holder_(assignments_.labels, kNone),
      cost_(assignments_.cost),
      joint_(assignments_.nodes),
      total_(terms.constant) {
  budget.spend(100 + assignments_.size() / 2);
}

void LocalSearch::take(int assignment) {
  assert(choice_[assignments_.node[assignment]] == kNone &&
         holder_[assignments_.label[assignment]] == kNone);
  budget_.spend(10 + terms_.partners[assignment].size());
  choice_[assignments_.node[assignment]] = assignment;
  holder_[assignments_.label[assignment]] = assignments_.node[assignment];
  total_ += cost_[assignment];
  for (const auto& [other, cost] : terms_.partners[assignment]) cost_[other] += cost;
}

void LocalSearch::release(int node) {
  const int assignment = std::exchange(choice_[node], kNone);
  budget_.spend(10 + terms_.partners[assignment].size());
  holder_[assignments_.label[assignment]] = kNone;
  total_ -= cost_[assignment];
  for (const auto& [other, cost] : terms_.partners[assignment]) cost_[other] -= cost;
}

void LocalSearch::force(int assignment) {
  if (choice_[assignments_.node[assignment]] != kNone) release(assignments_.node[assignment]);
  if (const int rival = holder_[assignments_.label[assignment]]; rival != kNone) release(rival);
  take(assignment);
}

bool LocalSearch::complete() {
  for (int i = 0; i < assignments_.nodes; ++i) {
    if (choice_[i] != kNone) continue;
    budget_.spend(10 + assignments_.first[i + 1] - assignments_.first[i]);
    int best = kNone;
    for (int a = assignments_.first[i]; a < assignments_.first[i + 1]; ++a)
      if (holder_[assignments_.label[a]] == kNone && (best == kNone || cost_[a] < cost_[best]))
        best = a;
    if (best != kNone) {
      take(best);
    } else if (!make_room(i)) {
      return false;
    }
  }
  return true;
}

// Shifts the nodes on a shortest path to a free label.
bool LocalSearch::make_room(int node) {
  budget_.spend(assignments_.nodes);
  std::vector<int> queue{node}, displaced_by(assignments_.nodes, kNone);
  for (std::size_t k = 0; k < queue.size(); ++k)
    for (int a = assignments_.first[queue[k]]; a < assignments_.first[queue[k] + 1]; ++a) {
      budget_.spend(3);
      const int holder = holder_[assignments_.label[a]];
      if (holder == kNone) {
        for (int assignment = a; assignment != kNone;
             assignment = displaced_by[assignments_.node[assignment]])
          force(assignment);
        return true;
      }
      if (displaced_by[holder] == kNone) displaced_by[holder] = a, queue.push_back(holder);
    }
  return false;
}

// A displaced node takes the label that is given up, or none.
LocalSearch::Move LocalSearch::best_move(int node) {
  const int old = choice_[node];
  budget_.spend(20 + 3 * Work{assignments_.first[node + 1] - assignments_.first[node]} +
                2 * terms_.partners[old].size());
  const auto set_joint = [&](bool on) {
    for (const auto& [other, cost] : terms_.partners[old])
      if (choice_[assignments_.node[other]] == other)
        joint_[assignments_.node[other]] = on ? cost : 0;
  };
  set_joint(true);
  Move best;
  for (int a = assignments_.first[node]; a < assignments_.first[node + 1]; ++a) {
    const int rival = holder_[assignments_.label[a]];
    const Total own = cost_[a] - cost_[old];
    if (rival == kNone && own < best.change) best = {a, kNone, own};
    // A swap of unlinked nodes that this one does not gain by is found from the other.
    if (rival == kNone || rival == node || (own >= 0 && joint_[rival] == 0)) continue;
    const Total rest = own - cost_[choice_[rival]] + joint_[rival];
    for (int label : {assignments_.label[old], terms_.model_labels + rival}) {
      const int answer = terms_.find(rival, label);
      if (answer == kNone) continue;
      Total change = rest + cost_[answer];
      if (label != assignments_.label[old]) change -= terms_.between(answer, old);
      // Two nodes seldom gain a term that they had not before.
      const Total hope = joint_[rival] == 0 ? 0 : terms_.lowest_term[answer];
      if (change + hope >= best.change) continue;
      budget_.spend(20);
      change += terms_.between(answer, a);
      if (change < best.change) best = {a, answer, change};
    }
  }
  set_joint(false);
  return best;
}

void LocalSearch::apply(const Move& move) {
  [[maybe_unused]] const Total expected = total_ + move.change;
  force(move.assignment);
  if (move.answer != kNone) take(move.answer);
  assert(total_ == expected);
}

bool LocalSearch::try_move(int assignment, Total allowed) {
  const int node = assignments_.node[assignment], old = choice_[node];
  const int rival = holder_[assignments_.label[assignment]];
  if (rival == node) return false;
  Move move{assignment, kNone, cost_[assignment] - cost_[old]};
  if (rival != kNone) {
    const int label = assignments_.label[old];
    if (label < terms_.model_labels) move.answer = terms_.find(rival, label);
    const bool swap = move.answer != kNone;
    if (!swap) move.answer = terms_.find(rival, terms_.model_labels + rival);
    if (move.answer == kNone) return false;
    move.change += cost_[move.answer] - cost_[choice_[rival]];
    if (move.change >= allowed) return false;  // the terms between the two seldom decide
    budget_.spend(30);
    move.change += terms_.between(old, choice_[rival]) + terms_.between(assignment, move.answer);
    if (!swap) move.change -= terms_.between(move.answer, old);
  }
  if (move.change >= allowed) return false;
  apply(move);
  return true;
}

void LocalSearch::descend() {
  for (int node = 0, idle = 0; idle < assignments_.nodes; node = (node + 1) % assignments_.nodes) {
    const Move move = best_move(node);
    idle = move.assignment == kNone ? idle + 1 : 0;
    if (move.assignment != kNone) apply(move);
  }
}

}  // namespace ugm::two_sided
