#include "dense_qap/side.hpp"

#include "core/quantile.hpp"
#include "core/sum.hpp"
#include "kernels/qap_pass.hpp"

namespace ugm::dense_qap {

void Side::gather(const std::vector<double>* whole, int count, std::size_t size, int stride) {
  constexpr double kNegligible = 0x1p-40;  // products of smaller floats would be slow
  const int k = static_cast<int>(members.size());
  double low = kInfinity, high = -kInfinity;
  float rows[2][kMaxQapSize] = {}, sum = 0;
  for (int p = 0; p < count; ++p) {
    matrix[p] = Buffer<float>(k * stride, 0);
    for (int a = 0; a < k; ++a)
      for (int b = 0; b < k; ++b) {
        if (a == b) continue;
        const double value = whole[p][members[a] * size + members[b]], rest = value - centre;
        low = std::min(low, value), high = std::max(high, value);
        rows[p][a] += matrix[p][a * stride + b] =
            std::abs(rest) < kNegligible ? 0 : static_cast<float>(rest);
      }
  }
  range = k < 2 ? 0 : high - low;
  for (int a = 0; a < k; ++a) sum += rows[0][a];

  const auto others = static_cast<float>(std::max(1, k - 1));
  const float mean = sum / (others * (others + 1)), part = 1 / std::max(1.f, others - 1);
  float squares = 0;
  interaction.assign(k, 0);
  for (int p = 0; p < count; ++p)
    for (int a = 0; a < k; ++a)
      for (int b = 0; b < k; ++b) {
        if (a == b) continue;
        const float value = matrix[p][a * stride + b];
        const float rest = value - (rows[p][a] + rows[count - 1 - p][b] - sum / others) * part;
        squares += (value - mean) * (value - mean);
        interaction[a] += rest * rest;
      }
  for (float& length : interaction) length = std::sqrt(length);
  deviation = std::sqrt(squares / (others * (others + 1) * static_cast<float>(count)));
}

// The median keeps most entries small, whatever offset or outliers there are. Two products could
// cancel, which the kernels' margin does not cover, so their entries are made non-negative.
void Side::recentre(const std::vector<double>& whole, int count, std::size_t size) {
  std::vector<double> entries;
  for (int a : members)
    for (int b : members)
      if (a != b) entries.push_back(whole[a * size + b]);
  if (entries.empty()) return;
  centre = count == 1 ? median(entries) : kth_smallest(entries, 0);
}

}  // namespace ugm::dense_qap
