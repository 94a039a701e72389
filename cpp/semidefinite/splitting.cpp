#include "semidefinite/splitting.hpp"

#include <cmath>

#include "semidefinite/tuning.hpp"

namespace ugm::semidefinite {

using namespace tuning::semidefinite;

// Puts the factor and the leading vectors in place, beside the remainder's equations.
void Splitting::lay_out(const Remainder& rest, View factor, View leading) {
  Matrix equations(rows(), rest.lines, 0);
  for (int line = 0; line < rest.lines; ++line) equations[line][0] = -1 / scale_[0];
  for (int a = 1; a < rows(); ++a)
    for (int line : rest.lines_of[a - 1])
      if (line != kNone) equations[line][a] = 1 / scale_[a];
  to_normals_ = algebra_.orthonormaliser(equations);
  Matrix blocks(rows(), factor.columns + leading.columns + rest.lines, 0);
  std::copy_n(leading.data, leading.size(), std::copy_n(factor.data, factor.size(), blocks.data));
  rank_ = factor.columns;
  leads_ = leading.columns;
  blocks_ = std::move(blocks);
  algebra_.add_product(1, equations, to_normals_, normals());
}

void Splitting::write_costs() {
  const int n = rows();
  costs_ = Matrix(n, n);
  std::vector<float> inverse(n);
  for (int a = 0; a < n; ++a) inverse[a] = 1 / scale_[a];
  for (int a = 0; a < n; ++a) {
    float* column = costs_[a];
    rest_.write_column(a, std::numeric_limits<float>::infinity(), column);
    const float own = inverse[a] / penalty_;
    for (int b = a; b < n; ++b) column[b] *= own * inverse[b];
  }
  algebra_.budget.spend(Work{2} * n * n);
}

// Onto the vectors that keep the equations.
void Splitting::project(View vectors) const {
  algebra_.add_product(-1, normals(), algebra_.inner(normals(), vectors), vectors);
}

// S is G G', less the part of T that breaks the equations.
void Splitting::write_slack(View t_normals) {
  mu_ = Matrix(t_normals);
  algebra_.add_product(-0.5f, normals(), algebra_.inner(normals(), t_normals), mu_);
  if (slack_.rows != rows()) slack_ = Matrix(rows(), rows());
  algebra_.outer(factor(), slack_);
  algebra_.subtract_both_ways(normals(), mu_, slack_);
}

void Splitting::write_slack() {
  const Matrix t_normals(rows(), normals().columns);
  algebra_.symmetric_times(t_, normals(), t_normals);
  write_slack(t_normals);
}

// One step of subspace iteration on R = T + G G'. The damping becomes about the largest eigenvalue
// that is not tracked. Returns V such that R - V V' has none above that.
Matrix Splitting::follow_leading(View t_leading) {
  algebra_.add_product(1, factor(), algebra_.inner(factor(), leading()), t_leading);
  project(t_leading);
  Matrix ritz = algebra_.inner(leading(), t_leading);
  const std::vector<float> values = algebra_.diagonalise(ritz);
  // R may have large negative eigenvalues for a while, and Ritz values would cancel.
  const float untracked =
      std::sqrt(std::max(0.f, algebra_.diagonalise(algebra_.gram(t_leading))[leads_ * 3 / 4]));
  damping_ = std::max({untracked, kDampingKept * damping_, kLeastDamping * std::max(1.f, values[0]),
                       -values.back()});
  for (int k = 0; k < leads_; ++k) {
    const float root = values[k] > damping_ ? std::sqrt(values[k] - damping_) / values[k] : 0;
    for (int l = 0; l < leads_; ++l) ritz[k][l] *= root;
  }
  Matrix excess = algebra_.product(t_leading, ritz);
  const Matrix next = algebra_.product(t_leading, algebra_.orthonormaliser(t_leading));
  std::copy_n(next.data, next.size(), leading().data);
  return excess;
}

// One damped Gauss-Newton step, which brings G G' nearer to T's negative part. It overwrites T G.
bool Splitting::follow_negative_part(View t_factor, View excess) {
  const View g = factor(), pull = t_factor;
  const float damping = kDampingShare * damping_;
  for (std::size_t at = 0; at < pull.size(); ++at)
    pull.data[at] = damping * g.data[at] - pull.data[at];
  algebra_.add_product(1, excess, algebra_.inner(excess, g), pull);
  project(pull);
  const Matrix inverse = algebra_.gram(g);
  float trace = 0;
  for (int k = 0; k < rank_; ++k) trace += inverse[k][k] += damping;
  if (!(trace < kAstray) || !algebra_.invert(inverse)) return false;
  const Matrix move(g), within(rank_, rank_);
  algebra_.times_symmetric(pull, inverse, -1, move);
  // Within G's own span, a move changes G G' twice over.
  algebra_.symmetric_times(inverse, algebra_.inner(g, move), within);
  algebra_.add_product(-0.5f, g, within, move);
  for (std::size_t at = 0; at < g.size(); ++at) g.data[at] += move.data[at];
  return true;
}

// Y has each variable's marginal both on the diagonal and beside the constant, and a node's
// marginals add up to 1. The other constraints imply that, but only in the limit.
void Splitting::move_marginals() {
  const int n = rows();
  std::vector<float> wish(n), give(n);  // its distance from the wish costs the square over `give`
  for (int a = 1; a < n; ++a) {
    const float own = scale_[a] * scale_[a], both = scale_[0] * scale_[a];
    give[a] = 1 / (own * own + 2 * both * both);
    wish[a] = give[a] * (own * (t_[a][a] + 2 * slack_[a][a]) +
                         2 * both * (t_[0][a] + 2 * slack_[0][a] - costs_[0][a]));
  }
  for (int first = 1, end = 1; first < n; first = end) {
    const int node = rest_.lines_of[first - 1][0];
    while (end < n && rest_.lines_of[end - 1][0] == node) ++end;
    float price = node == kNone ? 0 : -std::numeric_limits<float>::infinity();
    for (bool rising = price < 0; rising;) {
      float excess = -1, gives = 0;
      for (int a = first; a < end; ++a)
        if (wish[a] > price * give[a]) excess += wish[a], gives += give[a];
      rising = excess / gives > price;
      if (rising) price = excess / gives;
    }
    for (int a = first; a < end; ++a) {
      const float y = std::max(0.f, wish[a] - price * give[a]) * scale_[a];
      t_[a][a] += kRelaxation * (y * scale_[a] - t_[a][a] - slack_[a][a]);
      t_[0][a] += kRelaxation * (y * scale_[0] - t_[0][a] - slack_[0][a]);
    }
  }
  algebra_.budget.spend(Work{40} * n);
}

bool Splitting::step() {
  const int n = rows();
  const Matrix products(n, blocks_.columns);
  algebra_.symmetric_times(t_, blocks_, products);

  if (!follow_negative_part(products.part(0, rank_), follow_leading(products.part(rank_, leads_))))
    return false;
  write_slack(products.part(rank_ + leads_, normals().columns));

  // With R = T + S, this moves T by Y - R, where Y is nearest to R + S - L in the polyhedron.
  const float corner = scale_[0] * scale_[0] - slack_[0][0] - t_[0][0];
  t_[0][0] += kRelaxation * corner;
  move_marginals();
  for (int a = 1; a < n; ++a) {
    float* t = t_[a];
    const float *s = slack_[a], *l = costs_[a];
    for (int b = a + 1; b < n; ++b) t[b] += kRelaxation * std::max(s[b] - l[b], -t[b] - s[b]);
  }
  algebra_.budget.spend(Work{n} * n / 2);
  ++age_;
  return std::abs(corner) < kAstray;
}

Dual Splitting::dual() const {
  Dual dual{Matrix(factor()), algebra_.times_transpose(mu_, to_normals_)};
  const auto unscale = [&](View matrix, float factor) {
    for (int k = 0; k < matrix.columns; ++k)
      for (int a = 0; a < rows(); ++a) matrix[k][a] *= factor * scale_[a];
  };
  unscale(dual.factor, std::sqrt(penalty_));
  unscale(dual.multipliers, penalty_);
  return dual;
}

std::vector<float> Splitting::marginals() const {
  std::vector<float> taken;
  for (int a = 1; a < rows(); ++a)
    taken.push_back(
        std::min(1.f, std::max(0.f, (t_[0][a] + slack_[0][a]) / (scale_[0] * scale_[a]))));
  return taken;
}

std::vector<float> Splitting::curvatures() const {
  std::vector<float> squares(rows() - 1);
  for (int k = 0; k < rank_; ++k)
    for (int a = 1; a < rows(); ++a) squares[a - 1] += factor()[k][a] * factor()[k][a];
  for (int a = 1; a < rows(); ++a) squares[a - 1] *= penalty_ * scale_[a] * scale_[a];
  return squares;
}

Iterate Splitting::iterate() const {
  const std::size_t n = rows();
  Buffer<float> packed(n * (n + 1) / 2);
  float* next = packed.data();
  for (int a = 0; a < rows(); ++a) next = std::copy(t_[a] + a, t_[a + 1], next);
  return {std::move(packed), Matrix(factor()), Matrix(leading()), scale_, penalty_, damping_, age_};
}

}  // namespace ugm::semidefinite
