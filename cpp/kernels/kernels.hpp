// The inner loops, compiled once per instruction set and chosen at run time.
//
// They work on integers, so every set gives the same numbers and bounds carry no rounding error.
// With `top` as the cost that forbids, these ranges hold throughout, and 16 * top fits the type:
//   tables and what triplets take from them  [-top, top]
//   messages into nodes, bids and prices     at most 2 * top
//   beliefs                                  cut off at 4 * top, which only weakens a bound
//
// This header is included by code built with wider instructions. It must define no functions, or
// the linker could choose such a copy for everyone.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/qap_pass.hpp"
#include "kernels/saddle.hpp"

namespace ugm {

inline constexpr int kPad = 8;   // rows are padded to a multiple of this
inline constexpr int kDead = 5;  // times top: the unary cost of padding and of pruned states

// The costs between the states of two nodes, seen from the node that indexes the rows. States with
// the same label cost `top`; a sparse table does not list them.
template <class V>
struct Table {
  const V* dense;  // padded rows, or null
  const int* row;  // row r lists row[r] .. row[r + 1] - 1; null if nothing is listed
  const int* column;
  const V* value;
  V fill;     // the cost of what is not listed
  bool dips;  // some listed value is below `fill`
};

// One direction of an edge of the factor graph.
struct Arc {
  int to, edge;
  int table;                // index of the oriented table; table ^ 1 is its transpose
  std::int64_t working;     // where a dense copy that triplets have changed is, or -1
  std::int64_t own, other;  // where the messages into this node and into `to` are
};

// What a pass over the nodes reads and writes. Dual describes the arrays.
template <class V>
struct Pass {
  const int *first, *count, *label;
  const int *first_arc, *first_later_arc;
  const Arc* arcs;
  const Table<V>* tables;
  const V* working;
  V *unary, *message, *reduced, *share, *bid, *rival, *price, *edge_minimum;
  int* live;
  V* scratch;  // 2 rows of the widest node
  int* list;   // likewise
  V top;
  V gap;         // states with at least this reduced cost are pruned
  float keep;    // the weight of the uniqueness factors, against 1 for a table
  bool bidding;  // label factors move the prices
  bool forward;
  std::int64_t total;  // grows by the minimum of each factor visited
};

// A dense table's reparametrised costs are table[s, t] + row_term[s] + column_term[t].
template <class V>
struct Side {
  V *table, *taken;  // `taken` is what one triplet holds of it
  const V *row_term, *column_term;
  const V *row_unary, *column_unary;
  int rows, stride;
  V top;
};

// A search for the nearest label. Each array is a padded row.
struct PathSearch {
  const std::int64_t* price;  // added to each cost of a label; negative once the label is settled
  std::int64_t *distance, *via;
  int stride;
};

inline constexpr std::int64_t kUnreached = INT64_MAX;

// Lowers the distances to base + row + price, through `node`, where neither is negative. Returns
// the first of the nearest labels, or -1.
using PathStep = int (*)(const PathSearch& search, const std::int64_t* row, std::int64_t base,
                         int node);

template <class V>
struct Kernels {
  // Collects a node's messages, prunes, bids, and sends messages to the nodes still to come.
  void (*visit)(Pass<V>& pass, int node);
  void (*prefetch)(const Pass<V>& pass, int node);
  // out[r, c] = min over the listed k of left[r * row_step + k * k_step] + right[k, c]
  void (*min_plus)(const V* left, int row_step, int k_step, const V* right, const int* ks,
                   int k_count, int rows, int stride, V* out);
  // Moves the table's reparametrised costs into the triplet.
  void (*absorb)(const Side<V>& side);
  // The least taken + others over the live entries.
  V (*lowest)(const Side<V>& side, const V* others);
  // Moves `fraction` of taken + others - minimum back to the table.
  void (*release)(const Side<V>& side, const V* others, V minimum, float fraction);
  // Writes padded rows of one value.
  void (*fill)(V* out, int rows, int columns, V value, V padding);
  // Writes columns 0 .. columns - 1 as padded rows.
  void (*transpose)(const V* in, int rows, int columns, V padding, V* out);
  // now += fraction * (now - last), kept within [0, highest]; `last` becomes the old `now`.
  void (*extrapolate)(V* now, V* last, std::size_t size, float fraction, V highest);
  // gain += plus - minus
  void (*exchange_rows)(std::int64_t* gain, const V* plus, const V* minus, int stride);
  PathStep path_step;
};

struct AlignKernels;

struct KernelSet {
  const char* name;
  Kernels<std::int32_t> narrow;
  Kernels<std::int64_t> wide;
  SaddleKernels saddle;
  QapKernels qap;
  const AlignKernels& align;
};

extern const KernelSet kPortableKernels, kAvx2Kernels, kAvx512Kernels;

}  // namespace ugm
