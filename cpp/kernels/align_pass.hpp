// What the kernels for network alignment read and write; docs/searches.md has the formulas. Like
// kernels.hpp, this header must define no functions.
#pragma once

#include <cstddef>

namespace ugm {

inline constexpr int kPanel = 32;  // columns; with 10,000 rows, they still fit the cache
inline constexpr int kTraits = 4;

template <class V>
struct SparseRows {
  const int *first, *column;
  const V* value;
};

// Nodes are i and j, labels are s and t. Both counts are padded to a multiple of kPanel.
struct SoftPass {
  std::size_t rows, stride;
  float* score;         // [i, s]: the running mean of the rewards
  float* weight;        // [i, s]
  float* carried;       // [s / kPanel, j, s % kPanel]: weight times distance
  const float* price;   // [s]
  const float* scale;   // [s]: Sinkhorn's factors; 0 for padding
  const float* traits;  // [kTraits, s]
};

// score <- keep * score + linear_share * linear + own_share * weight + noise_share * noise
//          - trait_share * the distance between the traits
struct SoftBlend {
  float keep, linear_share, own_share, noise_share, trait_share;
};

struct AlignKernels {
  // Sets a row's weights to about 2^(sharpness * (score - price)), with the largest at 1.
  void (*weigh)(const SoftPass& pass, int i, float sharpness);
  // Returns the factor that gives a scaled row this mass, and adds the row times it to `sums`.
  float (*balance)(const SoftPass& pass, int i, float mass, float* sums);
  // Multiplies a row's weights by its factor and the scales, and blends its scores.
  void (*blend)(const SoftPass& pass, int i, float factor, SoftBlend blend, const float* linear,
                const float* noise, const float* traits);
  // Fills `carried` for kPanel nodes from j. `scratch` holds kPanel rows.
  void (*carry)(const SoftPass& pass, int j, SparseRows<float> distance, float* scratch);
  // Adds share * flow * carried to the scores of kPanel labels from s.
  void (*collect)(const SoftPass& pass, int s, SparseRows<float> flow, float share);
  // The first label with the row's largest scaled weight.
  int (*heaviest)(const SoftPass& pass, int i);

  // For the tabu search. Rows hold `stride` numbers, a multiple of kPad, and `a` and `b` hold
  // `count` of them.
  // table[i, s] += the sum over p of a[p, i] * b[p, s]
  void (*add_products)(double* table, int rows, int stride, const double* a, const double* b,
                       int count);
  // From the diagonal's block on, table[i, j] -= the sum of (a[p, i] - a[p, j]) * (b[p, i] -
  // b[p, j]). `highest` gets the highest of each row.
  void (*update_swaps)(double* table, int rows, int stride, const double* a, const double* b,
                       int count, double* highest);
};

}  // namespace ugm
