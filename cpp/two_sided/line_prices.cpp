#include "two_sided/line_prices.hpp"

#include <algorithm>
#include <functional>

namespace ugm::two_sided {
namespace {

class ShortestPaths {
 public:
  ShortestPaths(const Program& program, const std::uint8_t* alive, std::vector<Total>& price,
                std::vector<Total>& reduced, Budget& budget)
      : program_(program),
        nodes_(program.assignments.nodes),
        alive_(alive),
        price_(price),
        cost_(reduced),
        budget_(budget),
        lines_(program.first_penalty_line()) {
    reached_.reserve(lines_.size());
    queue_.reserve(lines_.size());
  }

  std::optional<Choice> solve() {
    for (int i = 0; i < nodes_; ++i)
      if (!take_cheapest(i)) return std::nullopt;
    for (int line = 0; line < static_cast<int>(lines_.size()); ++line) {
      const bool wanting = line < nodes_ || price_[line] + lines_[line].raise > 0;
      if (lines_[line].assignment == kNone && wanting && !augment(line)) return std::nullopt;
    }
    for (int a = 0; a < program_.assignments.size(); ++a)
      cost_[a] += lines_[program_.assignments.node[a]].raise + lines_[program_.label_line(a)].raise;
    for (std::size_t line = 0; line < lines_.size(); ++line) price_[line] += lines_[line].raise;
    Choice choice(nodes_);
    for (int i = 0; i < nodes_; ++i) choice[i] = lines_[i].assignment;
    return choice;
  }

 private:
  static constexpr Total kFar = std::numeric_limits<Total>::max();

  struct Line {
    Total raise = 0, distance = kFar;
    int assignment = kNone, via = kNone;
  };

  int across(int line, int assignment) const {
    return line < nodes_ ? program_.label_line(assignment) : program_.assignments.node[assignment];
  }

  bool take_cheapest(int node) {
    int best = kNone;
    Total least = kFar;
    for (int a = program_.assignments.first[node]; a < program_.assignments.first[node + 1]; ++a)
      if (alive_[a] && cost_[a] <= least &&
          (cost_[a] < least || lines_[program_.label_line(best)].assignment != kNone))
        best = a, least = cost_[a];
    if (best == kNone) return false;
    lines_[node].raise = -least;
    Line& label = lines_[program_.label_line(best)];
    if (label.assignment == kNone) label.assignment = lines_[node].assignment = best;
    return true;
  }

  // A path ends at a free line across, or at a label on this side whose price has come down to 0.
  void scan(int line, Total distance) {
    const Total base = distance + lines_[line].raise;
    if (line >= nodes_ && base + price_[line] < nearest_)
      nearest_ = base + price_[line], end_ = line;
    budget_.spend(20 + 2 * Work{program_.line_assignments[line].size()});
    for (int assignment : program_.line_assignments[line]) {
      const int other = across(line, assignment);
      Line& to = lines_[other];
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

  // Finds an assignment for a node that has none, or for a label with a price but no assignment.
  bool augment(int start) {
    nearest_ = kFar;
    queue_.clear();
    for (scan(start, 0); !queue_.empty() && queue_.front().first < nearest_;) {
      std::pop_heap(queue_.begin(), queue_.end(), std::greater<>());
      const auto [distance, line] = queue_.back();
      queue_.pop_back();
      if (distance == lines_[line].distance) scan(across(line, lines_[line].assignment), distance);
    }
    if (nearest_ == kFar) return false;
    lines_[start].raise -= nearest_;
    for (int line : reached_) {
      const Total raise = nearest_ - std::exchange(lines_[line].distance, kFar);
      if (raise <= 0) continue;
      lines_[line].raise += raise;
      lines_[across(line, lines_[line].assignment)].raise -= raise;
    }
    reached_.clear();
    if (end_ == start) return true;
    int line = end_;
    if (start >= nodes_) line = across(end_, std::exchange(lines_[end_].assignment, kNone));
    for (;;) {
      const int assignment = lines_[line].assignment = lines_[line].via,
                from = across(line, assignment);
      const int before = std::exchange(lines_[from].assignment, assignment);
      if (from == start) return true;
      line = across(from, before);
    }
  }

  const Program& program_;
  int nodes_;
  const std::uint8_t* alive_;
  std::vector<Total>&price_, &cost_;
  Budget& budget_;
  std::vector<Line> lines_;
  std::vector<int> reached_;
  std::vector<std::pair<Total, int>> queue_;
  Total nearest_ = kFar;
  int end_ = kNone;
};

}  // namespace

std::optional<Choice> optimise_line_prices(const Program& program, const std::uint8_t* alive,
                                           std::vector<Total>& price, std::vector<Total>& reduced,
                                           Budget& budget) {
  budget.spend(100 + 3 * Work{program.assignments.size()});
  return ShortestPaths(program, alive, price, reduced, budget).solve();
}

}  // namespace ugm::two_sided
