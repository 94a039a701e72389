#include "points/soft_match.hpp"

#include <algorithm>
#include <cmath>

namespace ugm::points {
namespace {

constexpr int kRounds = 6;     // the fit around it changes more from step to step than more would
constexpr double kReach = 40;  // a squared distance at which the density has fallen 5,000 times
constexpr double kPi = 3.141592653589793;

}  // namespace

double marginalise(Candidates& candidates, int targets, int rounds) {
  auto& [first, target, weight] = candidates;
  std::vector<double> claim(weight.size()), room(weight.size(), 1), claimed(targets);
  const auto row_total = [&candidates, &room](std::size_t row) {
    double total = 1;
    for (int k = candidates.first[row]; k < candidates.first[row + 1]; ++k)
      total += candidates.weight[k] * room[k];
    return total;
  };
  for (int round = 0; round < rounds; ++round) {
    std::fill(claimed.begin(), claimed.end(), 1);
    for (std::size_t row = 0; row + 1 < first.size(); ++row) {
      const double total = row_total(row);
      for (int k = first[row]; k < first[row + 1]; ++k)
        claimed[target[k]] += claim[k] = weight[k] / std::max(1.0, total - weight[k] * room[k]);
    }
    for (std::size_t k = 0; k < weight.size(); ++k)
      room[k] = 1 / std::max(1.0, claimed[target[k]] - claim[k]);
  }
  double log_total = 0;
  for (double total : claimed)
    if (total > 1) log_total += std::log(total);
  for (std::size_t row = 0; row + 1 < first.size(); ++row) {
    const double total = row_total(row);
    double share = total;
    for (int k = first[row]; k < first[row + 1]; ++k) {
      share /= 1 + claim[k] * room[k];
      weight[k] *= room[k] / total;
    }
    log_total += std::log(share);
  }
  return log_total;
}

SoftMatch soft_match(const std::vector<Source>& sources, const Tree& targets, const double* clutter,
                     int dimensions, int count) {
  const double freedom = 2 * kTailPower - dimensions;
  const double peak =
      std::tgamma(kTailPower) / std::tgamma(freedom / 2) / std::pow(freedom * kPi, dimensions / 2.);
  Candidates candidates;
  std::vector<double> closeness;
  std::vector<Neighbour> found(count);
  closeness.reserve(sources.size() * count);
  candidates.target.reserve(sources.size() * count);
  candidates.weight.reserve(sources.size() * count);
  for (const Source& source : sources) {
    const int length = targets.nearest(source.centre, source.metric, count, found.data(), kReach);
    for (int k = 0; k < length; ++k) {
      closeness.push_back(freedom / (freedom + found[k].square));
      double weight = peak * source.odds * source.metric.determinant / clutter[found[k].index];
      for (int power = 0; power < kTailPower; ++power) weight *= closeness.back();
      candidates.target.push_back(found[k].index);
      candidates.weight.push_back(weight);
    }
    candidates.first.push_back(static_cast<int>(closeness.size()));
  }

  SoftMatch match{std::vector<double>(sources.size()), std::vector<Point>(sources.size()),
                  std::vector<double>(targets.size())};
  match.log_total = marginalise(candidates, targets.size(), kRounds);
  for (std::size_t i = 0; i < sources.size(); ++i)
    for (int k = candidates.first[i]; k < candidates.first[i + 1]; ++k) {
      const int target = candidates.target[k];
      const Point offset = sources[i].metric.whitened(sources[i].centre, targets[target]);
      const double weight = candidates.weight[k] * closeness[k] * 2 * kTailPower / freedom;
      match.taken[target] += candidates.weight[k];
      match.weight[i] += weight;
      for (int a = 0; a < 3; ++a) {
        match.pull[i][a] += weight * offset[a];
        for (int b = 0; b < 3; ++b) match.scatter[a][b] += weight * offset[a] * offset[b];
      }
    }
  return match;
}

}  // namespace ugm::points
