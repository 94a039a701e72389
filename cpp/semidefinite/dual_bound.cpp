#include "semidefinite/dual_bound.hpp"

#include <cmath>

namespace ugm::semidefinite {
namespace {

// Of a multiplier, of a row of the factor times itself, and of a unary cost. Six of them add up
// exactly, and so does the difference of two such sums.
constexpr double kMostEntry = 0x1p48;
constexpr double kMostValue = 0x1p50;  // of a variable; those of all nodes add up in a Total
constexpr double kNoEntry = 1e300;     // for a conflict

double whole(double number, double most) {
  return std::abs(number) < most
             ? static_cast<double>(static_cast<Total>(number + std::copysign(0.5, number)))
             : 0;
}

// No row is longer than the root of kMostEntry. So every partial sum of the product of two rows is
// an integer below that, and the product is exact in whatever order it is added up.
std::vector<double> whole_factor(View factor) {
  std::vector<double> rounded(factor.size()), square(factor.rows);
  for (std::size_t at = 0; at < factor.size();)
    for (int a = 0; a < factor.rows; ++a, ++at) {
      const double entry = whole(factor.data[at], 0x1p24);
      if (square[a] + entry * entry > kMostEntry) continue;
      square[a] += entry * entry;
      rounded[at] = entry;
    }
  return rounded;
}

// The whole symmetric matrix of the costs less the factor's product.
Buffer<double> residual_costs(View factor, const Remainder& rest, const Algebra& algebra) {
  const std::size_t n = rest.rows();
  Buffer<double> matrix(n * n);
  for (std::size_t a = 0; a < n; ++a)
    rest.write_column(static_cast<int>(a), kNoEntry, &matrix[a * n]);
  algebra.budget.spend(static_cast<Work>(2 * n * n + 4 * factor.size()));
  algebra.subtract_outer(whole_factor(factor).data(), factor.rows, factor.columns, matrix.data());
  constexpr std::size_t kBand = 16;
  for (std::size_t first = 0; first < n; first += kBand)
    for (std::size_t b = first + 1; b < n; ++b)
      for (std::size_t a = first; a < std::min(b, first + kBand); ++a)
        matrix[b * n + a] = matrix[a * n + b];
  return matrix;
}

// Adds each line's equation, times each variable and its multiplier. That changes no matching's
// total. Then a variable pays at least the least entry of its row in each line.
class RowValues {
 public:
  RowValues(View multipliers, const Remainder& rest)
      : rest_(rest),
        rows_(rest.rows()),
        by_line_(static_cast<std::size_t>(rest.lines + 1) * rows_),
        own_(rest.lines + 1),
        least_(rest.lines + 1) {
    for (std::size_t at = 0; at < multipliers.size(); ++at) {
      by_line_[at] = whole(multipliers.data[at], kMostEntry);
    }
    for (std::vector<int>& lines : line_) lines.push_back(rest.lines);  // which stands for none
    for (const std::array<int, 2>& lines : rest.lines_of)
      for (int side : {0, 1})
        line_[side].push_back(lines[side] == kNone ? rest.lines : lines[side]);
  }

  Total of_constant(const double* row) const { return static_cast<Total>(row[0]) - 2 * sum_of(0); }

  // kNoMatching if the variable conflicts with a whole line. It overwrites the row.
  Total of_variable(int a, double* row) {
    const double *by_node = column(line_[0][a]), *by_label = column(line_[1][a]);
    const int *node = line_[0].data(), *label = line_[1].data();
    for (int line = 0; line < rest_.lines; ++line) own_[line] = column(line)[a];
    Total value = 2 * (static_cast<Total>(row[0] + by_node[0] + by_label[0]) - sum_of(a));
    // The variable is the only entry of its own lines, so their minima count it.
    std::fill(least_.begin(), least_.end(), kNoEntry);
    for (int b = 1; b < rows_;) {
      const int line = node[b];
      double least = kNoEntry;
      for (; b < rows_ && node[b] == line; ++b) {
        row[b] += (by_node[b] + by_label[b]) + (own_[line] + own_[label[b]]);
        least = std::min(least, row[b]);
      }
      least_[line] = least;
    }
    least_.back() = 0;
    for (int b = 1; b < rows_; ++b)
      if (label[b] < rest_.lines)
        least_[label[b]] = std::min(least_[label[b]], row[b] - least_[node[b]]);
    for (int line = 0; line < rest_.lines; ++line) {
      if (least_[line] > kNoEntry / 2) return kNoMatching;
      value += static_cast<Total>(least_[line]);
    }
    return value;
  }

 private:
  const double* column(int line) const { return &by_line_[static_cast<std::size_t>(line) * rows_]; }
  Total sum_of(int a) const {
    Total sum = 0;
    for (int line = 0; line < rest_.lines; ++line) sum += static_cast<Total>(column(line)[a]);
    return sum;
  }

  const Remainder& rest_;
  int rows_;
  std::vector<double> by_line_, own_, least_;
  std::vector<int> line_[2];  // of each row
};

}  // namespace

DualBound bound_from(const Dual& dual, const Remainder& rest, const Algebra& algebra) {
  const std::size_t n = rest.rows();
  DualBound bound{kNoBound, std::vector<Total>(n - 1)};
  Buffer<double> matrix = residual_costs(dual.factor, rest, algebra);
  RowValues rows(dual.multipliers, rest);
  std::vector<Total> values;
  const auto most = static_cast<Total>(kMostValue);
  for (std::size_t a = 1; a < n; ++a) {
    algebra.budget.spend(static_cast<Work>(5 * n));
    const Total value = rows.of_variable(static_cast<int>(a), &matrix[a * n]);
    if (value < -most) return bound;
    values.push_back(std::min(value, most));
  }
  const std::optional<Remainder::Assigned> assigned = rest.assign(values, algebra.budget);
  if (!assigned) return {kNoMatching, {}};
  const Total twice = rows.of_constant(matrix.data()) + assigned->total;
  const int shift = rest.lifted().shift;
  const Total far = kNoMatching / 2 >> shift;
  if (twice < -far) return bound;
  const auto in_steps = [&](Total doubled) {
    return std::min(doubled, far) * (Total{1} << shift) >> 1;
  };
  bound.total = rest.constant + in_steps(twice);
  std::transform(assigned->reduced.begin(), assigned->reduced.end(), bound.reduced.begin(),
                 in_steps);
  return bound;
}

}  // namespace ugm::semidefinite
