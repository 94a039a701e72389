// What two networks cost when they are laid on each other.
#pragma once

#include "core/sum.hpp"
#include "model/network.hpp"

namespace ugm {

// What a flow f costs on a distance d. To align networks of weights a and b, f is -a and d is b.
enum class Score {
  kProduct,     // f * d
  kDifference,  // (f + d)^2
  kOverlap,     // max(f, -d)
};

struct Networks {
  Networks(Network flow, Network distance, Score score);

  double cost(double f, double d) const {
    if (score == Score::kProduct) return f * d;
    return score == Score::kDifference ? (f + d) * (f + d) : std::max(f, -d);
  }
  // The cost is the sum of what each entry costs alone, which is never negative, and of this. It is
  // 0 if either entry is, so it follows the links.
  double meeting(double f, double d) const {
    if (score != Score::kOverlap) return score == Score::kProduct ? f * d : 2 * f * d;
    return (f < 0) == (d < 0) ? 0 : -std::min(std::abs(f), std::abs(d));
  }

  // Energies and written-out terms both use these two costs. They must round alike, or a bound on
  // the terms could miss the energy by its last bit.
  double node_cost(int i, int s, double unary) const {
    double sum = score == Score::kProduct ? unary : 0;
    for (int k = 0; k < flow.layers; ++k) sum += cost(flow.loops(i)[k], distance.loops(s)[k]);
    return score == Score::kProduct ? sum
                                    : 0 - sum_rounded_down(-unary, -sum);  // up, for `Folding`
  }
  // Null stands for no link.
  double pair_cost(const double* flows, const double* distances) const {
    if (!flows) flows = zeros_.data();
    if (!distances) distances = zeros_.data();
    double sum = 0;
    for (int k = 0; k < 2 * flow.layers; k += 2)
      sum += cost(flows[k], distances[k]) + cost(flows[k + 1], distances[k + 1]);
    return sum;
  }

  // What a link of one of the two networks costs on no link.
  double lone_cost(const Network& side, std::size_t link) const {
    return &side == &flow ? pair_cost(flow.weights(link), nullptr)
                          : pair_cost(nullptr, distance.weights(link));
  }
  bool has_lone_costs(const Network& side) const { return lone_total(side).value() > 0; }
  // Of all its entries, loops too.
  const Sum& lone_total(const Network& side) const { return lone_totals_[&side != &flow]; }
  // No less than the sizes of all lone costs and meetings in a matching. 0 for products.
  double lone_size() const { return lone_size_; }

  // A cost's rounding is within this share of the sizes of its parts.
  double rounding_share() const { return (flow.layers + 3) * 0x1p-52; }

  const Network flow, distance;
  const Score score;

 private:
  std::vector<double> zeros_;
  Sum lone_totals_[2];
  double lone_size_ = 0;
};

// Where every node of a network is matched, its lone costs add up to a constant. With that folded
// out, fewer pairs of assignments have a cost.
class Folding {
 public:
  Folding(const Networks& networks, bool flows, bool distances);

  bool any() const { return flows_ || distances_; }
  // Whether the links of this network still cost something on no link.
  bool keeps(const Network& side) const {
    return networks_.has_lone_costs(side) && !(&side == &networks_.flow ? flows_ : distances_);
  }

  // As those of `Networks`, and the very same if nothing is folded.
  double node_cost(int i, int s, double unary) const;
  double pair_cost(const double* flows, const double* distances) const;

  Sum constant() const;
  // A matching's folded costs and the constant exceed its energy by at most this.
  double error() const;

 private:
  double cost(double f, double d) const;

  const Networks& networks_;
  bool flows_, distances_;
};

}  // namespace ugm
