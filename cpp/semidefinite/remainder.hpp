// What is left of a lifted problem once some variables are taken and some are dead.
#pragma once

#include <optional>

#include "semidefinite/lifted.hpp"

namespace ugm::semidefinite {

class Remainder {
 public:
  explicit Remainder(std::shared_ptr<const Lifted> whole);

  const Lifted& lifted() const { return *whole_; }
  bool is_taken(int variable) const { return fate_[variable] == kTaken; }
  bool is_free(int variable) const { return fate_[variable] == kFree; }

  // The variable need not be free. `take_forced` must follow.
  void take(int variable);
  void kill(int variable);
  // Takes each variable that is the last of a line, and lists the free ones. Returns false if some
  // line has none.
  bool take_forced(Budget& budget);

  // From the lowest to the highest cost of two free variables.
  Total spread(Budget& budget) const;

  // The matching of least cost, given a cost for each free variable.
  struct Assigned {
    Total total;
    std::vector<int> variables;  // one for each node, the taken ones included
    std::vector<Total> reduced;  // for each free variable
  };
  std::optional<Assigned> assign(const std::vector<Total>& costs, Budget& budget) const;

  // The matrices have a row for the constant 1, and then one for each free variable.
  int rows() const { return static_cast<int>(free.size()) + 1; }
  // Writes a column from the diagonal down, of the matrix whose quadratic form is twice the total
  // beyond `constant`, without the lifted problem's low bits. Each entry is rounded down.
  template <class Number>
  void write_column(int column, Number conflict, Number* out) const {
    const int shift = whole_->shift;
    out[column] = 0;
    for (int k = 0; column == 0 && k + 1 < rows(); ++k)
      out[k + 1] = static_cast<Number>(unary_[free[k]] >> shift);
    if (column == 0) return;
    const Total *row = whole_->row(free[column - 1]), forbidden = whole_->conflict;
    for (int k = column, end = rows() - 1; k < end; ++k)
      out[k + 1] = row[free[k]] < forbidden ? static_cast<Number>(row[free[k]] >> shift) : conflict;
  }

  std::vector<int> free;
  // The lines that have free variables are numbered from 0, the nodes' first.
  std::vector<std::array<int, 2>> lines_of;  // of each free variable; either may be kNone
  int lines = 0, node_lines = 0;
  Total constant;  // with what the taken variables cost

 private:
  enum Fate : std::uint8_t { kFree, kTaken, kDead };

  std::shared_ptr<const Lifted> whole_;
  std::vector<Fate> fate_;
  std::vector<Total> unary_;  // with the taken variables
  std::vector<char> served_;  // for each line, whether one of its variables is taken
  bool empty_ = false;
};

}  // namespace ugm::semidefinite
