// Where the splitting starts: from nothing, from a larger subproblem, or under new scales.
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "semidefinite/splitting.hpp"
#include "semidefinite/tuning.hpp"

namespace ugm::semidefinite {

using namespace tuning::semidefinite;

namespace {

int rank_for(int rows) {
  return kLeastRank + static_cast<int>(kRankShare * static_cast<float>(rows));
}

// Gives each column about this much more length, at random. A column of zeros would stay one.
void stir(View vectors, float length, std::uint64_t seed) {
  Random random(seed);
  const double width = length * std::sqrt(12.0 / vectors.rows);
  for (std::size_t at = 0; at < vectors.size(); ++at)
    vectors.data[at] += static_cast<float>(width * (random.uniform() - 0.5));
}

// Of a symmetric matrix with these entries in its lower triangle.
template <class Entry>
float norm_of(int rows, Entry entry) {
  double sum = 0;
  for (int a = 0; a < rows; ++a)
    for (int b = a; b < rows; ++b) {
      const double value = entry(a, b);
      sum += (a == b ? 1 : 2) * value * value;
    }
  return static_cast<float>(std::sqrt(sum));
}

}  // namespace

// R starts as x x' for the shortest x that keeps the equations. S starts with the part of the costs
// that is constant or linear around x.
Splitting::Splitting(const Remainder& rest, const Algebra& algebra)
    : rest_(rest), algebra_(algebra), scale_(rest.rows(), 1) {
  const int n = rows();
  scale_[0] = kConstantScale;
  lay_out(rest, Matrix(n, rank_for(n), 0), Matrix(n, kLeading, 0));
  Matrix x(n, 1, 0);
  x[0][0] = 1;
  project(x);
  const float length = std::sqrt(std::max(x[0][0], 1e-12f));
  Matrix basis(n, 1 + rest.lines);
  for (int a = 0; a < n; ++a) basis[0][a] = x[0][a] / length;
  std::copy_n(normals().data, normals().size(), basis[1]);

  write_costs();
  for (int a = 1; a < n; ++a)
    std::replace(costs_[a] + a, costs_[a + 1], std::numeric_limits<float>::infinity(), 0.f);
  const Matrix mu(n, basis.columns);
  algebra.symmetric_times(costs_, basis, mu);
  algebra.add_product(-0.5f, basis, algebra.inner(basis, mu), mu);
  t_ = Matrix(n, n, 0);
  algebra.subtract_both_ways(basis, mu, t_);
  const float curved = norm_of(n, [&](int a, int b) { return costs_[a][b] + t_[a][b]; });
  const float all = norm_of(n, [&](int a, int b) { return costs_[a][b]; });
  penalty_ = kFirstPenalty * std::max({curved, kLeastCurved * all, 1.f}) /
             static_cast<float>(rest.node_lines);
  const float to_one = scale_[0] / (length * length);
  for (int a = 0; a < n; ++a)
    for (int b = a; b < n; ++b)
      t_[a][b] = t_[a][b] / penalty_ + to_one * x[0][a] * to_one * x[0][b];
  algebra.budget.spend(Work{6} * n * n);
  stir(factor(), kFirstStir, 1);
  stir(leading(), 1, 2);
  settle_in();
  write_costs();
}

Splitting::Splitting(const Remainder& rest, const Algebra& algebra, const Iterate& from,
                     const Remainder& before)
    : rest_(rest),
      algebra_(algebra),
      t_(before.rows(), before.rows()),
      age_(from.age),
      scale_(from.scale),
      penalty_(from.penalty),
      damping_(from.damping) {
  const float* next = from.t.data();
  for (int a = 0; a < rows(); next += rows() - a++) std::copy_n(next, rows() - a, t_[a] + a);
  algebra.budget.spend(static_cast<Work>(from.t.size()));
  lay_out(before, from.factor, from.leading);
  if (before.free != rest.free) carry_over(before.free);
  write_costs();
}

// R loses the rows of all variables that are no longer free. S does too, but a taken variable
// equals the constant, so its row is first added to the constant's.
void Splitting::carry_over(const std::vector<int>& free) {
  std::vector<int> kept{0}, taken;
  for (int a = 1; a < rows(); ++a) {
    if (rest_.is_free(free[a - 1])) kept.push_back(a);
    if (rest_.is_taken(free[a - 1])) taken.push_back(a);
  }
  if (!taken.empty()) write_slack();
  for (int a : taken) {
    const float weight = scale_[a] / scale_[0];
    const auto slack = [&](int b) { return slack_[std::min(a, b)][std::max(a, b)]; };
    const float corner = weight * (2 * slack(0) + weight * slack(a));
    for (int b = 0; b < rows(); ++b) {
      const float change = b == 0 ? corner : weight * slack(b);
      t_[0][b] -= change;
      slack_[0][b] += change;
    }
    for (int k = 0; k < rank_; ++k) factor()[k][0] += weight * factor()[k][a];
  }

  const int n = static_cast<int>(kept.size());
  const auto gathered = [&](View old, int columns) {
    Matrix part(n, columns);
    for (int k = 0; k < columns; ++k)
      for (int a = 0; a < n; ++a) part[k][a] = old[k][kept[a]];
    return part;
  };
  Matrix t(n, n);
  for (int a = 0; a < n; ++a) {
    scale_[a] = scale_[kept[a]];
    const float* old = t_[kept[a]];
    for (int b = a; b < n; ++b) t[a][b] = old[kept[b]];
  }
  algebra_.budget.spend(Work{n} * n);
  t_ = std::move(t);
  scale_.resize(n);
  lay_out(rest_, gathered(factor(), std::min(rank_, rank_for(n))), gathered(leading(), leads_));
  if (!taken.empty()) age_ = 0;
  settle_in();
}

// After a change of the equations or the scales.
void Splitting::settle_in() {
  stir(factor(), kStir * std::sqrt(damping_), 3);
  stir(leading(), kStir, 4);
  project(blocks_.part(0, rank_ + leads_));
  const Matrix t_leading = algebra_.product(leading(), algebra_.orthonormaliser(leading()));
  std::copy_n(t_leading.data, t_leading.size(), leading().data);
  for (int k = 0; k < kSettlingSteps; ++k) {
    algebra_.symmetric_times(t_, leading(), t_leading);
    follow_leading(t_leading);
  }
}

// The scales even out the diagonals of R and of G G', and the penalty their norms. G's columns are
// turned so that the longest come first, since a smaller subproblem keeps only those.
void Splitting::rescale() {
  const int n = rows();
  const std::vector<float> curvature = curvatures(), marginal = marginals();
  const float count = static_cast<float>(n - 1);
  const float usual = std::accumulate(curvature.begin(), curvature.end(), 0.f) / count;
  const float share = static_cast<float>(rest_.node_lines) / count;
  std::vector<float> ratio(n, 1);
  double logarithms = 0;
  for (int a = 1; a < n && usual > 0; ++a) {
    ratio[a] = std::pow(
        (curvature[a - 1] / usual + kLeastCurvature) / (marginal[a - 1] / share + kLeastMarginal),
        kScalePower);
    logarithms += std::log(ratio[a]);
  }
  const auto mean = static_cast<float>(std::exp(logarithms / count));
  for (int a = 1; a < n; ++a)
    ratio[a] = std::clamp(ratio[a] / mean / scale_[a], 1 / kMostRescaling, kMostRescaling);

  for (int k = 0; k < rank_ + leads_; ++k)
    for (int a = 0; a < n; ++a) blocks_[k][a] *= k < rank_ ? 1 / ratio[a] : ratio[a];
  Matrix turn = algebra_.gram(factor());
  const std::vector<float> values = algebra_.diagonalise(turn);
  const float dual =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.f));
  const float primal =
      norm_of(n, [&](int a, int b) { return (t_[a][b] + slack_[a][b]) * ratio[a] * ratio[b]; });
  const float change =
      std::clamp(kBalance * dual / primal, 1 / kMostPenaltyChange, kMostPenaltyChange);
  if (!(change > 0)) return;
  for (std::size_t at = 0; at < turn.size(); ++at) turn.data[at] /= std::sqrt(change);
  for (int a = 0; a < n; ++a) {
    for (int b = a; b < n; ++b) {
      const float both = ratio[a] * ratio[b];
      t_[a][b] = (t_[a][b] + slack_[a][b]) * both - slack_[a][b] / (both * change);
    }
    scale_[a] *= ratio[a];
  }
  algebra_.budget.spend(Work{3} * n * n);
  penalty_ *= change;
  lay_out(rest_, algebra_.product(factor(), turn), leading());
  age_ = 0;
  settle_in();
}

}  // namespace ugm::semidefinite
