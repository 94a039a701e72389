#include "points/fitter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "points/soft_match.hpp"

namespace ugm::points {
namespace {

constexpr double kLeastFound = 0.05;  // of the smaller set
constexpr double kOvershoot = 1.5;    // soft matches hold a step back; from 2 it would diverge
constexpr double kMostTurn = 0.4;     // in a step, in radians: the linear model holds no further
constexpr double kTrust = 0.1;        // a learned noise counts as much as this share of the points
constexpr double kMostNoise = 1.5, kMostHeight = 10;  // in spacings
constexpr double kRound = 0.1, kRoundPoints = 10;  // noise is round by this share, and these points
constexpr double kRounding = 1e-12;  // of a curvature, which must not drown the prior unseen
constexpr double kAlike = 0.25;  // the bend's height along one axis counts this much for the others

// The Gaussian posterior of n unknowns whose prior is standard.
class Posterior {
 public:
  explicit Posterior(int n) : n_(n), matrix_(n * n), gradient_(n) {}

  // Three rows of slopes, of coordinates with this weight and these weighted offsets.
  void observe(const double* slopes, double weight, const Point& pull) {
    const double *x = slopes, *y = x + n_, *z = y + n_;
    for (int i = 0; i < n_; ++i) {
      const double a = weight * x[i], b = weight * y[i], c = weight * z[i];
      double* row = &matrix_[i * n_];
      for (int j = 0; j <= i; ++j) row[j] += a * x[j] + b * y[j] + c * z[j];
      gradient_[i] += pull[0] * x[i] + pull[1] * y[i] + pull[2] * z[i];
    }
  }

  // The prior's deviations are `units`, and the unknowns are now at `now` of those.
  void solve(const std::vector<double>& units, const std::vector<double>& now) {
    for (int i = 0; i < n_; ++i) {  // Cholesky's factor, in place
      double* row = &matrix_[i * n_];
      for (int j = 0; j <= i; ++j) row[j] *= units[i] * units[j];
      row[i] = (row[i] + 1) * (1 + kRounding);
      for (int j = 0; j <= i; ++j) {
        const double* other = &matrix_[j * n_];
        const double rest = row[j] - std::inner_product(row, row + j, other, 0.0);
        row[j] = j < i ? rest / other[j] : std::sqrt(std::max(rest, 1.0));
      }
      price += now[i] * now[i] / 2 + std::log(row[i]);
    }
    change.assign(n_, 0), settled.assign(n_, 1);
    std::vector<double> inverse(n_ * n_);  // of the factor
    for (int i = 0; i < n_; ++i) {
      double* row = &inverse[i * n_];
      row[i] = 1;
      for (int k = 0; k < i; ++k) {
        const double factor = matrix_[i * n_ + k];
        for (int j = 0; j <= k; ++j) row[j] -= factor * inverse[k * n_ + j];
      }
      double along = 0;
      for (int j = 0; j <= i; ++j)
        along += (row[j] /= matrix_[i * n_ + i]) * (gradient_[j] * units[j] - now[j]);
      for (int j = 0; j <= i; ++j)
        change[j] += row[j] * along * units[j], settled[j] -= row[j] * row[j];
    }
  }

  std::vector<double> change;   // to the most likely values
  std::vector<double> settled;  // the share of each prior variance that the data take away
  double price = 0;             // by Laplace's approximation

 private:
  int n_;
  std::vector<double> matrix_, gradient_;
};

// After a small turn or stretch and a shift. By Cayley's transform, a turn stays a turn.
void nudge(Fit& fit, const Matrix& turn, const Point& shift) {
  Matrix less = kIdentity, more = kIdentity;
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) less[a][b] -= turn[a][b] / 2, more[a][b] += turn[a][b] / 2;
    fit.shift[a] += times(shift, fit.linear)[a];
  }
  fit.linear = times(times(inverse(less), more), fit.linear);
}

// From the scatter of so many offsets, of at most `most`.
Matrix blur_of(const Fitter& fitter, const Matrix& scatter, double count, double most) {
  const int d = fitter.dimensions;
  const double even = std::min(kRound + kRoundPoints / count, 1.0);
  const double mean = (scatter[0][0] + scatter[1][1] + scatter[2][2]) / d;
  const double least = fitter.exact ? kLeastExactNoise : kLeastNoise;
  const double total =
      fitter.learned ? count + kTrust * most : std::max(count, mean / (kMostNoise * kMostNoise));
  Matrix blur = kIdentity;
  for (int a = 0; a < d; ++a) {
    for (int b = 0; b < d; ++b) blur[a][b] = (1 - even) * scatter[a][b] / total;
    blur[a][a] += even * mean / total + (fitter.learned ? kTrust * most / total : least * least);
  }
  return blur;
}

// Those of the greatest evidence (MacKay 1992), from how far the data settle each mode.
Point heights_of(const std::vector<double>& bend, const double* settled, int d) {
  Point squares{}, counts{}, heights{};
  for (std::size_t j = 0; j < bend.size(); ++j)
    for (int a = 0; a < d; ++a) {
      const double share = (static_cast<int>(j) % d == a) + kAlike / d;
      squares[a] += share * bend[j] * bend[j], counts[a] += share * settled[j];
    }
  for (int a = 0; a < d; ++a)
    heights[a] =
        std::clamp(std::sqrt(squares[a] / std::max(counts[a], 1e-9)), kLeastNoise, kMostHeight);
  return heights;
}

// Of the unknowns: the pose's change, and then the bend.
Posterior posterior_of(const Fitter& fitter, const Fit& fit, const std::vector<Point>& shape,
                       const Matrix& sharpen, const SoftMatch& match) {
  const int d = fitter.dimensions, modes = fitter.mode_count, block = (d + 1) * d;
  const int free = static_cast<int>(fitter.generators.size()) / block, n = free + modes;
  Posterior posterior(n);
  std::vector<double> moves(3 * n), slopes(3 * n);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (match.weight[i] == 0) continue;
    for (int a = 0; a < d; ++a) {
      for (int j = 0; j < free; ++j) {
        const double* column = &fitter.generators[j * block + a];
        moves[a * n + j] = shape[i][0] * column[0] + shape[i][1] * column[d] +
                           shape[i][2] * column[2 * d] + column[d * d];
      }
      std::copy_n(fitter.modes.data() + (i * d + a) * modes, modes, moves.data() + a * n + free);
    }
    const Matrix whiten = times(fitter.whiteners[i], sharpen);
    for (int b = 0; b < d; ++b)
      for (int j = 0; j < n; ++j)
        slopes[b * n + j] =
            whiten[0][b] * moves[j] + whiten[1][b] * moves[n + j] + whiten[2][b] * moves[2 * n + j];
    posterior.observe(slopes.data(), match.weight[i], match.pull[i]);
  }

  // A pose may be anywhere: shifted by the targets' radius, and turned or stretched by a radian.
  const double scale = std::pow(std::abs(determinant(fit.linear)), 1.0 / d);
  std::vector<double> units(n, 1), now(n);
  for (int j = 0; j < free; ++j)
    for (int a = 0; a < d; ++a)
      if (fitter.generators[j * block + d * d + a] != 0) units[j] = fitter.radius / scale;
  for (int j = 0; j < modes; ++j)
    units[free + j] = fit.heights[j % d], now[free + j] = fit.bend[j] / units[free + j];
  posterior.solve(units, now);
  return posterior;
}

}  // namespace

void Fitter::step(Fit& fit, const Tree& targets, const double* clutter) const {
  const int d = dimensions, points = static_cast<int>(presence.size()), block = (d + 1) * d;
  const int free = static_cast<int>(generators.size()) / block;
  const double most = std::min(points, targets.size());
  const double spurious = 1 - fit.found * most / targets.size();
  const double usual = fit.found * most / std::accumulate(presence.begin(), presence.end(), 0.0);
  const Matrix root = cholesky(fit.blur), sharpen = transposed(inverse(root));
  const Matrix back = inverse(fit.linear);
  fit.bend.resize(mode_count);

  std::vector<Point> shape(points);
  std::vector<Source> sources;
  sources.reserve(points);
  double expected = targets.size() * (std::log(spurious) + 1 - spurious);
  for (int i = 0; i < points; ++i) {
    for (int a = 0; a < d; ++a)
      shape[i][a] = std::inner_product(fit.bend.begin(), fit.bend.end(),
                                       modes.data() + (i * d + a) * mode_count, mean[i * d + a]);
    Point centre = times(shape[i], fit.linear);
    for (int a = 0; a < d; ++a) centre[a] += fit.shift[a];
    const double there = std::min(presence[i] * usual, kMostFound);
    expected += std::log(1 - there);
    sources.push_back({centre, Metric(times(back, times(whiteners[i], sharpen))),
                       there / (1 - there) / spurious});
  }
  const SoftMatch match = soft_match(sources, targets, clutter, d, kCandidates);
  const Posterior posterior = posterior_of(*this, fit, shape, sharpen, match);
  fit.price = posterior.price, fit.evidence = match.log_total + expected - fit.price;

  Matrix turn{};
  Point shift{};
  for (int j = 0; j < free; ++j)
    for (int a = 0; a <= d; ++a)
      for (int b = 0; b < d; ++b)
        (a < d ? turn[a] : shift)[b] += posterior.change[j] * generators[j * block + a * d + b];
  const double angle =
      std::sqrt(dot(turn[0], turn[0]) + dot(turn[1], turn[1]) + dot(turn[2], turn[2]));
  const double stride = kMostTurn / std::max(kMostTurn / kOvershoot, angle);
  for (int a = 0; a < d; ++a) {
    shift[a] *= stride;
    for (double& entry : turn[a]) entry *= stride;
  }
  nudge(fit, turn, shift);
  for (int j = 0; j < mode_count; ++j) fit.bend[j] += stride * posterior.change[free + j];

  const auto& settled = posterior.settled;
  const double matches = std::accumulate(match.taken.begin(), match.taken.end(), 0.0);
  const double spent = std::accumulate(settled.begin(), settled.end(), 0.0) / d;
  fit.found =
      std::clamp(matches / most, exact ? std::min(kLeastFound, 1 / most) : kLeastFound, kMostFound);
  fit.blur = blur_of(*this, times(times(root, match.scatter), transposed(root)),
                     std::max(matches - spent, 1.0), most);
  if (mode_count > 0 && !learned) fit.heights = heights_of(fit.bend, settled.data() + free, d);
}

}  // namespace ugm::points
