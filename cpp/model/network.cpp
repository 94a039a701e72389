#include "model/network.hpp"

#include <numeric>

#include "core/message.hpp"
#include "model/model.hpp"
#include "model/pace.hpp"

namespace ugm {
namespace {

constexpr double kMaxFactor = 1e140;  // products of two stay below kMaxCost

template <class Visit>
void each_given(const Entries& matrix, int size, Visit visit) {
  const double* value = matrix.value;
  for (std::int64_t k = 0; k < matrix.count; ++k) {
    Pace::step(k, 20);
    if (value[k] != 0)
      visit(static_cast<int>(matrix.row[k]), static_cast<int>(matrix.column[k]), value[k]);
  }
  for (int i = 0; i < size && matrix.count < 0; ++i) {
    Pace::spend(10 * Work{size});
    for (int j = 0; j < size; ++j, ++value)
      if (*value != 0) visit(i, j, *value);
  }
}

void check_count(const std::vector<Entries>& matrices, std::size_t count, const char* what) {
  if (count * matrices.size() > kMaxTerms)
    reject(matrices[0].name, ": ", count, " ", what, " in ", matrices.size(),
           " layer(s) are too many: the limit for their product is ", kMaxTerms);
}

}  // namespace

Network::Network(int size, const std::vector<Entries>& matrices)
    : size(size), layers(static_cast<int>(matrices.size())), symmetric(layers, true) {
  check_count(matrices, size, "nodes");
  connect(matrices);
  check_count(matrices, links(), "links");
  weights_ = paced_zeros<double>(links() * 2 * layers);
  loops_.resize(std::size_t{1} * size * layers);
  for (int layer = 0; layer < layers; ++layer)
    each_given(matrices[layer], size, [&](int i, int j, double value) {
      double& entry = i == j ? loops_[std::size_t{1} * i * layers + layer]
                             : weights_[find(i, j) - weights_.data() + 2 * layer];
      const double sign = matrices[layer].sign;
      if (!(std::abs(entry += sign * value) <= kMaxFactor))
        reject(std::isnan(entry) ? "NaN" : text(sign * entry), " in ", matrices[layer].name, "[", i,
               ", ", j, "]: entries must be finite and at most 1e140 in size");
    });

  std::vector<std::size_t> back = first;  // each node's links, in the order that they are met
  for (std::size_t link = 0; link < links(); ++link) {
    Pace::step(link, 20 * Work{layers});
    const double* reverse = weights(back[neighbour[link]]++);
    double* own = &weights_[link * 2 * layers];
    for (int layer = 0; layer < layers; ++layer) {
      own[2 * layer + 1] = reverse[2 * layer];
      if (own[2 * layer] != reverse[2 * layer]) symmetric[layer] = false;
    }
  }
}

// Lists each entry at both of its ends. Transposing those lists sorts them.
void Network::connect(const std::vector<Entries>& matrices) {
  const auto each_end = [&](auto visit) {
    for (const Entries& matrix : matrices)
      each_given(matrix, size, [&](int i, int j, double) {
        if (i != j) visit(i, j), visit(j, i);
      });
  };
  std::vector<std::size_t> start(size + 2);
  each_end([&](int i, int) { ++start[i + 2]; });
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<int> ends = paced_zeros<int>(start.back());
  each_end([&](int i, int j) { ends[start[i + 1]++] = j; });

  const auto each_distinct = [&](auto visit) {
    std::vector<int> last(size, -1);
    for (int i = 0; i < size; ++i)
      for (std::size_t k = start[i]; k < start[i + 1]; ++k) {
        Pace::step(k, 10);
        if (std::exchange(last[ends[k]], i) != i) visit(i, ends[k]);
      }
  };
  first.assign(size + 2, 0);
  each_distinct([&](int i, int) { ++first[i + 2]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  neighbour = paced_zeros<int>(first.back());
  each_distinct([&](int i, int j) { neighbour[first[j + 1]++] = i; });
  first.pop_back();
}

bool Network::has_integer_entries() const {
  std::size_t seen = 0;
  const auto whole = [&](double entry) {
    Pace::step(seen++, 2);
    return entry == std::floor(entry);
  };
  return std::all_of(weights_.begin(), weights_.end(), whole) &&
         std::all_of(loops_.begin(), loops_.end(), whole);
}

std::vector<double> Network::dense(int layer) const {
  const std::size_t n = size;
  std::vector<double> matrix = paced_zeros<double>(n * n);
  each_entry(layer, [&](int i, int j, double entry) { matrix[i * n + j] = entry; });
  return matrix;
}

}  // namespace ugm
