// A problem as one matrix of costs between binary variables, of which each *line* has one set.
//
// A variable is an assignment, or says that a label stays unused. Each node is a line, and so is
// each label.
#pragma once

#include <array>

#include "costs/costs.hpp"
#include "search/task.hpp"

namespace ugm::semidefinite {

inline constexpr int kNone = -1;

class Lifted {
 public:
  struct Variable {
    std::array<int, 2> lines;  // its node's and its label's; either may be kNone
    int state;                 // its place in `states`, or kNone if it has no node
  };

  // For a model with `dense_qap`, or with pair terms and the task's statistics.
  explicit Lifted(const Task& task);

  int size() const { return static_cast<int>(variables.size()); }
  int lines() const { return nodes + labels; }
  Assignment assignment(int variable) const;
  int variable(Assignment assignment) const;  // or kNone

  // What a variable costs with each other one, and by itself. `conflict` forbids.
  const Total* row(int variable) const {
    return &costs_[static_cast<std::size_t>(variable) * size()];
  }

  const int nodes, labels;
  const Total conflict;
  std::vector<Variable> variables;
  std::vector<int> first;                      // each node's variables begin here
  std::shared_ptr<const Costs<Total>> states;  // for linear assignments
  Total constant = 0;                          // that every matching pays
  int shift = 0;                               // bounds are worked out without so many low bits

 private:
  Total& cost(int one, int other) { return costs_[static_cast<std::size_t>(one) * size() + other]; }
  void list_variables(const Task& task);
  void forbid_shared_lines(Budget& budget);
  void centre(Budget& budget);
  void write_products(const Task& task);
  void write_terms(const Task& task);

  Buffer<Total> costs_;
};

}  // namespace ugm::semidefinite
