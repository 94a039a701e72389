// A matching that is built and changed one assignment at a time, with what each other would cost in
// it. A move reads only the listed terms. The descent of message passing reads whole rows of
// tables, which takes two to five times as long on graphs.
#pragma once

#include "two_sided/terms.hpp"

namespace ugm::two_sided {

class LocalSearch {
 public:
  LocalSearch(const Terms& terms, Budget& budget);

  const Choice& choice() const { return choice_; }
  Total total() const { return total_; }

  // Its node and its label must be free.
  void take(int assignment);
  // Takes an assignment in place of those on its node and on its label.
  void force(int assignment);

  // The node takes this assignment, and one that it displaces takes its label or none, if that
  // changes the total by less than `allowed`. Returns whether it did. It reports no work if not.
  bool try_move(int assignment, Total allowed);

  // Gives every node without an assignment one. Returns false if that is impossible.
  bool complete();

  // Moves and swaps, until none lowers the total. The matching must be complete.
  void descend();

 private:
  // A node takes `assignment`. If that displaces another node, that one takes `answer`.
  struct Move {
    int assignment = kNone, answer = kNone;
    Total change = 0;
  };

  void release(int node);
  Move best_move(int node);
  void apply(const Move& move);
  bool make_room(int node);

  const Terms& terms_;
  const Assignments& assignments_;
  Budget& budget_;
  Choice choice_;
  std::vector<int> holder_;  // the node on each label
  std::vector<Total> cost_;  // of each assignment, with its terms to the assignments that are taken
  std::vector<Total> joint_;  // per node: its term with the node that is about to move
  Total total_;
};

}  // namespace ugm::two_sided
