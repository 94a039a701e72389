#include "two_sided/row_duals.hpp"

#include <algorithm>
#include <functional>

namespace ugm::two_sided {
namespace {

class ShortestPaths {
 public:
  ShortestPaths(const Program& program, const std::uint8_t* alive, std::vector<Total>& dual,
                std::vector<Total>& reduced, Budget& budget)
      : program_(program),
        nodes_(program.assignments.nodes),
        alive_(alive),
        dual_(dual),
        cost_(reduced),
        budget_(budget),
        rows_(program.first_penalty_row()) {
    reached_.reserve(rows_.size());
    queue_.reserve(rows_.size());
  }

  std::optional<Choice> solve() {
    for (int i = 0; i < nodes_; ++i)
      if (!take_cheapest(i)) return std::nullopt;
    for (int row = 0; row < static_cast<int>(rows_.size()); ++row) {
      const bool wanting = row < nodes_ || dual_[row] + rows_[row].raise > 0;
      if (rows_[row].assignment == kNone && wanting && !augment(row)) return std::nullopt;
    }
    for (int a = 0; a < program_.assignments.size(); ++a)
      cost_[a] += rows_[program_.assignments.node[a]].raise + rows_[program_.label_row(a)].raise;
    for (std::size_t row = 0; row < rows_.size(); ++row) dual_[row] += rows_[row].raise;
    Choice choice(nodes_);
    for (int i = 0; i < nodes_; ++i) choice[i] = rows_[i].assignment;
    return choice;
  }

 private:
  static constexpr Total kFar = std::numeric_limits<Total>::max();

  struct Row {
    Total raise = 0, distance = kFar;
    int assignment = kNone, via = kNone;
  };

  int across(int row, int assignment) const {
    return row < nodes_ ? program_.label_row(assignment) : program_.assignments.node[assignment];
  }

  bool take_cheapest(int node) {
    int best = kNone;
    Total least = kFar;
    for (int a = program_.assignments.first[node]; a < program_.assignments.first[node + 1]; ++a)
      if (alive_[a] && cost_[a] <= least &&
          (cost_[a] < least || rows_[program_.label_row(best)].assignment != kNone))
        best = a, least = cost_[a];
    if (best == kNone) return false;
    rows_[node].raise = -least;
    Row& label = rows_[program_.label_row(best)];
    if (label.assignment == kNone) label.assignment = rows_[node].assignment = best;
    return true;
  }

  // A path ends at a free row across, or at a label on this side whose dual value falls to 0.
  void scan(int row, Total distance) {
    const Total base = distance + rows_[row].raise;
    if (row >= nodes_ && base + dual_[row] < nearest_) nearest_ = base + dual_[row], end_ = row;
    budget_.spend(20 + 2 * Work{program_.row_assignments[row].size()});
    for (int assignment : program_.row_assignments[row]) {
      const int other = across(row, assignment);
      Row& to = rows_[other];
      const Total length = base + cost_[assignment] + to.raise;
      if (length >= std::min(nearest_, to.distance) || !alive_[assignment]) continue;
      if (to.distance == kFar) reached_.push_back(other);
      to.distance = length, to.via = assignment;
      if (to.assignment == kNone) {
        nearest_ = length, end_ = other;
      } else {
        queue_.emplace_back(length, other);
        std::push_heap(queue_.begin(), queue_.end(), std::greater<>());
      }
    }
  }

  // Matches a node that is free, or a label that is free although its dual value is above 0.
  bool augment(int start) {
    nearest_ = kFar;
    queue_.clear();
    for (scan(start, 0); !queue_.empty() && queue_.front().first < nearest_;) {
      std::pop_heap(queue_.begin(), queue_.end(), std::greater<>());
      const auto [distance, row] = queue_.back();
      queue_.pop_back();
      if (distance == rows_[row].distance) scan(across(row, rows_[row].assignment), distance);
    }
    if (nearest_ == kFar) return false;
    rows_[start].raise -= nearest_;
    for (int row : reached_) {
      const Total raise = nearest_ - std::exchange(rows_[row].distance, kFar);
      if (raise <= 0) continue;
      rows_[row].raise += raise;
      rows_[across(row, rows_[row].assignment)].raise -= raise;
    }
    reached_.clear();
    if (end_ == start) return true;
    int row = end_;
    if (start >= nodes_) row = across(end_, std::exchange(rows_[end_].assignment, kNone));
    for (;;) {
      const int assignment = rows_[row].assignment = rows_[row].via, from = across(row, assignment);
      const int before = std::exchange(rows_[from].assignment, assignment);
      if (from == start) return true;
      row = across(from, before);
    }
  }

  const Program& program_;
  int nodes_;
  const std::uint8_t* alive_;
  std::vector<Total>&dual_, &cost_;
  Budget& budget_;
  std::vector<Row> rows_;
  std::vector<int> reached_;
  std::vector<std::pair<Total, int>> queue_;
  Total nearest_ = kFar;
  int end_ = kNone;
};

}  // namespace

std::optional<Choice> optimise_row_duals(const Program& program, const std::uint8_t* alive,
                                         std::vector<Total>& dual, std::vector<Total>& reduced,
                                         Budget& budget) {
  budget.spend(100 + 3 * Work{program.assignments.size()});
  return ShortestPaths(program, alive, dual, reduced, budget).solve();
}

}  // namespace ugm::two_sided
