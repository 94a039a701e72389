#include "costs/scale.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/quantile.hpp"
#include "costs/statistics.hpp"

namespace ugm {
namespace {

// Calls visit(cost) for the finite costs of one factor; a table's unlisted 0 is among them.
template <class Visit>
void each_cost(const Model& model, int node, Visit visit) {
  for (int c = model.first[node], end = model.first[node + 1]; c < end; ++c) visit(model.cost[c]);
  if (model.unmatched[node] != kInfinity) visit(model.unmatched[node]);
}

template <int N, class Visit>
void each_cost(const Term<N>* term, std::size_t count, const Span& span, Visit visit) {
  for (const Term<N>* end = term + count; term != end; ++term)
    if (term->cost != kInfinity) visit(term->cost);
  if (span.unlisted) visit(0);
}

// Calls kind(spans, costs) for nodes, pairs and triples. costs(k, visit) lists factor k's costs,
// but only the `first` few of a table.
template <class Kind>
void each_kind(const Model& model, const CostStatistics& statistics, Budget& budget, Kind kind,
               std::size_t first = kMaxTerms) {
  kind(statistics.nodes, [&](std::size_t i, auto visit) {
    budget.spend(5 + 2 * Work{model.count(static_cast<int>(i))});
    each_cost(model, static_cast<int>(i), visit);
  });
  const auto tables = [&](const auto& set, const std::vector<Span>& spans) {
    kind(spans, [&](std::size_t g, auto visit) {
      const std::size_t count = std::min(first, set.groups[g].end - set.groups[g].begin);
      budget.spend(5 + 2 * static_cast<Work>(count));
      each_cost(set.terms.data() + set.groups[g].begin, count, spans[g], visit);
    });
  };
  tables(model.pairs, statistics.pairs);
  tables(model.triples, statistics.triples);
}

// A factor's lowest few costs. Those that differ only in their last bits count as one.
class Lowest {
 public:
  Lowest() { costs_.fill(kInfinity); }

  void add(double cost) {
    if (cost >= costs_.back()) return;
    double nearest = kInfinity;
    for (double known : costs_) nearest = std::min(nearest, std::abs(known - cost));
    if (nearest <= kLastBits * std::abs(cost)) return;
    for (double& known : costs_) {
      const double higher = std::max(known, cost);
      known = std::min(known, cost);
      cost = higher;
    }
  }

  bool full() const { return costs_.back() != kInfinity; }

  // Between neighbours, the least first, each with how much of it may be rounding.
  std::array<std::pair<double, double>, 3> differences() const {
    std::array<std::pair<double, double>, 3> found;
    found.fill({kInfinity, 0});
    for (std::size_t k = 1; k < costs_.size() && costs_[k] != kInfinity; ++k) {
      const double largest = std::max(std::abs(costs_[k]), std::abs(costs_[k - 1]));
      found[k - 1] = {costs_[k] - costs_[k - 1], 2 * kLastBits * largest};
    }
    for (const int k : {0, 1, 0})
      if (found[k + 1] < found[k]) std::swap(found[k], found[k + 1]);
    return found;
  }

 private:
  static constexpr double kLastBits = 0x1p-50;

  std::array<double, 4> costs_;
};

// Offering every cost to `Lowest` would make the processor guess wrong again and again. So its four
// are first sought among those up to the highest of four interleaved minima.
template <class Costs>
Lowest lowest_of(Costs costs) {
  constexpr int kMostNear = 31;
  double a = kInfinity, b = kInfinity, c = kInfinity, d = kInfinity;
  costs([&](double cost) {
    a = std::exchange(b, std::exchange(c, std::exchange(d, std::min(a, cost))));
  });
  const double limit = std::max({a, b, c, d});
  double near[kMostNear + 1];
  int count = 0;
  costs([&](double cost) { near[count & kMostNear] = cost, count += cost <= limit; });
  Lowest lowest;
  for (int k = 0; k < count && count <= kMostNear; ++k) lowest.add(near[k]);
  if (!lowest.full()) costs([&](double cost) { lowest.add(cost); });
  return lowest;
}

// Distinct differences, from the factors of one kind.
class Sample {
 public:
  Sample() { chosen_.reserve(kSize + 2), others_.reserve(kSize); }

  bool full() const { return chosen_.size() >= kSize; }

  // A factor gives its least difference. The others count only by what tells them from like ones,
  // which may be all that is ordinary where every cost is huge.
  void add(const Lowest& lowest) {
    const auto differences = lowest.differences();
    noise_ = std::max(noise_, differences[0].second);
    choose(differences[0].first, noise_);
    for (const auto& [difference, noise] : {differences[1], differences[2]}) {
      const double rest = beyond(others_, difference, noise);
      if (rest < difference)
        choose(rest, std::max(noise_, noise));
      else if (rest != kInfinity && others_.size() < kSize)
        others_.push_back(rest);
    }
  }

  double ordinary() { return chosen_.empty() ? kInfinity : lower_quartile(chosen_); }

 private:
  static constexpr std::size_t kSize = 16;

  // A difference that is nearly a known one gives way to what tells the two apart, as between the
  // nodes' unmatched costs 1e9 + 1 and 1e9 + 3. It is infinite if only rounding does.
  static double beyond(const std::vector<double>& known, double difference, double noise) {
    for (double each : known) {
      if (!(std::abs(each - difference) < 0x1p-10 * each)) continue;
      difference = std::abs(each - difference);
      if (difference <= noise) return kInfinity;
    }
    return difference;
  }

  void choose(double difference, double noise) {
    const double rest = beyond(chosen_, difference, noise);
    if (rest != kInfinity) chosen_.push_back(rest);
  }

  std::vector<double> chosen_, others_;
  double noise_ = 0;
};

// Each kind of factor gives the lower quartile of a sample of its distinct differences, so that a
// penalty counts once however many factors have it. The least kind decides.
double ordinary_difference(const Model& model, const CostStatistics& statistics, Budget& budget) {
  constexpr std::size_t kStride = 1'000'000'007;  // a prime above any count
  double ordinary = kInfinity;
  each_kind(model, statistics, budget, [&](const std::vector<Span>& spans, auto costs) {
    if (spans.empty()) return;
    Sample sample;
    for (std::uint64_t k = 0; k < spans.size() && !sample.full(); ++k) {
      const std::size_t factor = k * kStride % spans.size();
      Lowest lowest = lowest_of([&](auto visit) { costs(factor, visit); });
      if (!spans[factor].constant())
        lowest.add(0);  // a cost may be ordinary, with no like one near
      sample.add(lowest);
    }
    ordinary = std::min(ordinary, sample.ordinary());
  });
  return ordinary == kInfinity ? 0 : ordinary;
}

// For numbers below 2^51. Unlike std::rint, it is no library call on plain x86-64.
double nearest_whole(double value) { return value + 0x1.8p52 - 0x1.8p52; }

// The unit that divides all differences exactly. One that is far below an ordinary difference is
// only the last bit of real numbers, unless it is an integer.
double exact_unit(const Model& model, const CostStatistics& statistics, double ordinary,
                  Budget& budget) {
  double unit = 0, inverse = 0, safe = 0;  // below `safe`, multiples of the unit are not rounded
  bool lost = false;
  const auto include = [&](double value) {
    value = std::abs(value);
    if (lost || (value <= safe && nearest_whole(value * inverse) * unit == value)) return;
    unit = common_unit(value, unit);
    const bool integer = unit == std::floor(unit) && unit < 0x1p53;
    lost = !integer && (unit < ordinary * 0x1p-20 || unit < 0x1p-1000);
    inverse = 1 / unit;
    safe = common_unit(unit, std::ldexp(1, std::ilogb(unit))) * 0x1p51;
  };
  each_kind(model, statistics, budget, [&](const std::vector<Span>& spans, auto costs) {
    for (std::size_t k = 0; k < spans.size() && !lost; ++k)
      costs(k, [&, low = spans[k].low](double cost) {
        if (rounding_error(cost, -low, cost - low) == 0) return include(cost - low);
        include(cost);
        include(low);
      });
  });
  return lost ? 0 : unit;
}

// The least whole number whose product with `ratio` is nearly whole, by continued fractions.
double denominator(double ratio, double slack, double most) {
  double last = 0, now = 1;
  for (double rest = ratio - std::floor(ratio); now <= most;) {
    if (std::abs(now * ratio - nearest_whole(now * ratio)) <= slack) return now;
    const double whole = std::floor(1 / rest);
    rest = 1 / rest - whole;
    last = std::exchange(now, whole * now + last);
  }
  return kInfinity;
}

// A unit such as 0.1, whose multiples doubles can only approximate. It is guessed from the `first`
// costs of each table, and its error is that of all.
Scale approximate_unit(const Model& model, const CostStatistics& statistics, double ordinary,
                       std::size_t first, Budget& budget) {
  constexpr double kSlack = 0x1p-18, kMostParts = 0x1p20;
  double parts = 1, inverse = 1 / ordinary;
  // The unit is sharpened by each difference that is far larger than those before it.
  double reference = ordinary, multiple = 1;
  const auto include = [&](double excess) {
    const double ratio = excess * inverse;
    if (parts > kMostParts) return;
    if (std::abs(ratio - nearest_whole(ratio)) <= kSlack && ratio < 4 * multiple) return;
    const double finer = ratio < 0x1p30 ? denominator(ratio, kSlack, kMostParts) : kInfinity;
    parts *= finer;
    if (parts > kMostParts) return;
    multiple *= finer;
    if (excess > reference) reference = excess, multiple = nearest_whole(ratio * finer);
    inverse = multiple / reference;
  };
  const auto guess = [&](const std::vector<Span>& spans, auto costs) {
    for (std::size_t k = 0; k < spans.size() && parts <= kMostParts; ++k) {
      costs(k, [&, low = spans[k].low](double cost) { include(cost - low); });
      include(spans[k].high - spans[k].low);
    }
  };
  each_kind(model, statistics, budget, guess, first);
  if (parts > kMostParts) return {ordinary};

  Scale scale{ordinary, reference / multiple};
  each_kind(model, statistics, budget, [&](const std::vector<Span>& spans, auto costs) {
    for (std::size_t k = 0; k < spans.size(); ++k) {
      double worst = 0;
      costs(k, [&worst, inverse, unit = scale.unit, low = spans[k].low](double cost) {
        const double excess = cost - low;
        worst = std::max(worst, std::abs(excess - nearest_whole(excess * inverse) * unit));
      });
      scale.error += worst + (spans[k].high - spans[k].low) * 0x1p-51;  // that sum's own rounding
    }
  });
  return scale;
}

}  // namespace

double common_unit(double a, double b) {
  while (b != 0) a = std::exchange(b, std::fmod(a, b));
  return std::abs(a);
}

Scale scale_of(const Model& model, const CostStatistics& statistics, double tolerance,
               Budget& budget) {
  const double ordinary = ordinary_difference(model, statistics, budget);
  if (const double unit = exact_unit(model, statistics, ordinary, budget); unit > 0)
    return {ordinary, unit};
  if (!(ordinary > 0x1p-900 && tolerance > 0)) return {ordinary};
  constexpr std::size_t kSample = 4;
  for (const std::size_t first : {kSample, std::size_t{kMaxTerms}}) {
    const Scale scale = approximate_unit(model, statistics, ordinary, first, budget);
    if (4 * scale.error <= std::min(tolerance * ordinary, scale.unit * kUnitMargin)) return scale;
  }
  return {ordinary};
}

}  // namespace ugm
