#include "costs/products.hpp"

#include <numeric>

#include "costs/entries.hpp"
#include "model/networks.hpp"

namespace ugm {
namespace {

using Matrix = std::vector<double>;

// Multipliers may be this many times the largest cost, and their sums still fit a Total.
constexpr double kHeadroom = 16;

double largest(const Matrix& matrix) {
  double most = 0;
  for (double value : matrix) most = std::max(most, std::abs(value));
  return most;
}

bool symmetric(const Matrix& matrix, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t j = 0; j < i; ++j)
      if (matrix[i * n + j] != matrix[j * n + i]) return false;
  return true;
}

bool hollow(const Matrix& matrix, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i)
    if (matrix[i * n + i] != 0) return false;
  return true;
}

// Against a symmetric matrix, only sums of mirrored entries count. Returns how many units divide
// them all, and the diagonal if that counts.
double mirrored_units(const Matrix& matrix, std::size_t n, double unit, bool diagonal) {
  if (!(largest(matrix) < unit * 0x1p50)) return 1;
  const auto units = [&](std::size_t i, std::size_t j) {
    return std::llround(matrix[i * n + j] / unit);
  };
  long long divisor = 0;
  for (std::size_t i = 0; i < n && divisor != 1; ++i) {
    if (diagonal) divisor = std::gcd(divisor, units(i, i));
    for (std::size_t j = 0; j < i; ++j) divisor = std::gcd(divisor, units(i, j) + units(j, i));
  }
  return static_cast<double>(std::max(divisor, 1LL));
}

Scale scale_of_products(const Model& model, double factors, double tolerance, Budget& budget) {
  const auto& [flow, distance] = *model.dense_qap;
  const std::size_t n = model.nodes;
  Scale f = scale_of_entries(model.networks->flow, 0, tolerance, budget);
  for (double* part : {&f.ordinary, &f.unit, &f.error}) *part *= model.networks->meeting(1, 1);
  const Scale d = scale_of_entries(model.networks->distance, 0, tolerance, budget);
  Scale scale{f.ordinary * d.ordinary, f.unit * d.unit};
  if (!(scale.unit > 0x1p-900)) return {scale.ordinary};
  if (symmetric(distance, n))
    scale.unit *= mirrored_units(flow, n, f.unit, !hollow(distance, n));
  else if (symmetric(flow, n))
    scale.unit *= mirrored_units(distance, n, d.unit, !hollow(flow, n));

  const double most_flow = largest(flow), most_distance = largest(distance);
  const double most = 4 * most_flow * most_distance;
  const bool exact_entries = f.error == 0 && d.error == 0;
  if (exact_entries && most < binary_unit(f.unit) * binary_unit(d.unit) * 0x1p52) return scale;
  // An entry is within twice its matrix's error of a multiple, and a factor has two products.
  scale.error = factors * (4 * (f.error * most_distance + d.error * most_flow) + most * 0x1p-51);
  if (4 * scale.error <= std::min(tolerance * scale.ordinary, scale.unit * kUnitMargin))
    return scale;
  const bool integers = exact_entries && binary_unit(f.unit) >= 1 && binary_unit(d.unit) >= 1;
  return {scale.ordinary, integers ? 1.0 : 0.0};
}

double lowest_cost(const DenseQap& costs, double unit) {
  const double most = 2 * largest(costs.flow) * largest(costs.distance);
  return unit > 0 ? -unit * std::ceil(most / unit) : -most;
}

// A mix of the matrix and its transpose, in units that make its largest entry `target`.
Matrix mapped(const Matrix& matrix, std::size_t n, double own, double mirror, double target) {
  const double norm = largest(matrix);
  Matrix out(n * n);
  for (std::size_t i = 0; i < n && norm > 0; ++i)
    for (std::size_t j = 0; j < n; ++j)
      out[i * n + j] = (own * matrix[i * n + j] + mirror * matrix[j * n + i]) / norm * target;
  return out;
}

}  // namespace

Grid::Extent extent_of_products(const Model& model, double tolerance, Budget& budget) {
  const std::size_t n = model.nodes, factors = n * (n + 1) / 2;
  const auto count = static_cast<double>(factors);
  const Folding folding = full_folding(model);
  Scale scale = scale_of_products(model, count, tolerance, budget);
  if (folding.error() > 0) scale = {scale.ordinary};
  const double low = lowest_cost(*model.dense_qap, scale.unit);
  const Sum base = Sum::product(count, low) + folding.constant() + -folding.error();
  return {base, -2 * low * count, -2 * low * kHeadroom, factors, scale};
}

Products::Products(const Model& model, const Grid& given)
    : grid(given),
      size(model.nodes),
      // A step is lost to the grid, and a dozen roundings of doubles are each far less than one.
      error(4 + grid.steps_in(2 * grid.scale().error)),
      costs_(*model.dense_qap),
      low_(lowest_cost(costs_, grid.scale().unit)) {
  // Both matrices get about half of the grid's bits, which keeps floats far from their limits.
  constexpr double kDistances = 0x1p26;
  const double flows = largest(costs_.flow) * largest(costs_.distance) / grid.step() / kDistances;
  const bool merge_flows = symmetric(costs_.distance, size);
  const bool merge_distances = !merge_flows && symmetric(costs_.flow, size);
  flow[0] = mapped(costs_.flow, size, 1, merge_flows, flows);
  distance[0] = mapped(costs_.distance, size, 1, merge_distances, kDistances);
  if (merge_flows || merge_distances) {
    count = 1;
  } else {
    flow[1] = mapped(costs_.flow, size, 0, 1, flows);
    distance[1] = mapped(costs_.distance, size, 0, 1, kDistances);
  }
}

}  // namespace ugm
