#include "costs/scale.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "costs/survey.hpp"

namespace ugm {
namespace {

// Calls visit(cost) for the finite costs of one factor; a table's unlisted 0 is among them.
template <class Visit>
void each_cost(const Model& model, int node, Visit visit) {
  for (int c = model.first[node]; c < model.first[node + 1]; ++c) visit(model.cost[c]);
  if (model.unmatched[node] != kInfinity) visit(model.unmatched[node]);
}

template <int N, class Visit>
void each_cost(const TermSet<N>& set, std::size_t g, const Span& span, Visit visit) {
  for (std::size_t k = set.groups[g].begin; k < set.groups[g].end; ++k)
    if (set.terms[k].cost != kInfinity) visit(set.terms[k].cost);
  if (span.unlisted) visit(0);
}

// Calls kind(spans, costs) for nodes, pairs and triples. costs(k, visit) lists factor k's costs.
template <class Kind>
void each_kind(const Model& model, const Survey& survey, Budget& budget, Kind kind) {
  kind(survey.nodes, [&](std::size_t i, auto visit) {
    budget.spend(5 + 2 * Work{model.count(static_cast<int>(i))});
    each_cost(model, static_cast<int>(i), visit);
  });
  const auto tables = [&](const auto& set, const std::vector<Span>& spans) {
    kind(spans, [&](std::size_t g, auto visit) {
      budget.spend(5 + 2 * static_cast<Work>(set.groups[g].end - set.groups[g].begin));
      each_cost(set, g, spans[g], visit);
    });
  };
  tables(model.pairs, survey.pairs);
  tables(model.triples, survey.triples);
}

// A factor's lowest few costs. Those that differ only in their last bits count as one.
class Lowest {
 public:
  Lowest() { costs_.fill(kInfinity); }

  void add(double cost) {
    if (cost >= costs_.back()) return;
    for (double known : costs_)
      if (std::abs(known - cost) <= kLastBits * std::abs(cost)) return;
    for (double& known : costs_)
      if (cost < known) std::swap(cost, known);
  }

  // And how much of it may be rounding.
  std::pair<double, double> least_difference() const {
    std::pair<double, double> least{kInfinity, 0};
    for (std::size_t k = 1; k < costs_.size() && costs_[k] != kInfinity; ++k)
      least = std::min(least, {costs_[k] - costs_[k - 1], 2 * kLastBits * std::abs(costs_[k])});
    return least;
  }

 private:
  static constexpr double kLastBits = 0x1p-50;

  std::array<double, 4> costs_;
};

// A factor's difference joins the sample, unless it is nearly a known one. Then what tells the two
// apart does, as between the nodes' prices 1e9 + 1 and 1e9 + 3.
void add_to_sample(std::vector<double>& sample, double difference, double noise) {
  for (double known : sample) {
    if (!(std::abs(known - difference) < 0x1p-10 * known)) continue;
    difference = std::abs(known - difference);
    if (difference <= noise) return;
  }
  if (difference != kInfinity) sample.push_back(difference);
}

// Each kind of factor gives the lower quartile of a sample of its distinct differences, so that a
// penalty counts once however many factors have it. The least kind decides.
double ordinary_difference(const Model& model, const Survey& survey, Budget& budget) {
  constexpr std::size_t kSample = 16, kStride = 1'000'000'007;  // a prime above any count
  double ordinary = kInfinity;
  each_kind(model, survey, budget, [&](const std::vector<Span>& spans, auto costs) {
    std::vector<double> sample;
    double noise = 0;
    for (std::uint64_t k = 0; k < spans.size() && sample.size() < kSample; ++k) {
      const std::size_t factor = k * kStride % spans.size();
      Lowest lowest;
      costs(factor, [&](double cost) { lowest.add(cost); });
      if (!spans[factor].constant())
        lowest.add(0);  // a cost may be ordinary, with no like one near
      const auto [difference, rounding] = lowest.least_difference();
      noise = std::max(noise, rounding);
      add_to_sample(sample, difference, noise);
    }
    std::sort(sample.begin(), sample.end());
    if (!sample.empty()) ordinary = std::min(ordinary, sample[(sample.size() - 1) / 4]);
  });
  return ordinary == kInfinity ? 0 : ordinary;
}

// For numbers below 2^51. Unlike std::rint, it is no library call on plain x86-64.
double nearest_whole(double value) { return value + 0x1.8p52 - 0x1.8p52; }

// The unit that divides all differences exactly. One that is far below an ordinary difference is
// only the last bit of real numbers, unless it is an integer.
double exact_unit(const Model& model, const Survey& survey, double ordinary, Budget& budget) {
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
  each_kind(model, survey, budget, [&](const std::vector<Span>& spans, auto costs) {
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

// A unit such as 0.1, whose multiples doubles can only approximate.
Scale approximate_unit(const Model& model, const Survey& survey, double ordinary, Budget& budget) {
  constexpr double kSlack = 0x1p-18, kMostParts = 0x1p20;
  double parts = 1, inverse = 1 / ordinary;
  // The unit is sharpened by each difference that is far larger than those before it.
  double reference = ordinary, multiple = 1;
  each_kind(model, survey, budget, [&](const std::vector<Span>& spans, auto costs) {
    for (std::size_t k = 0; k < spans.size() && parts <= kMostParts; ++k)
      costs(k, [&, low = spans[k].low](double cost) {
        const double ratio = (cost - low) * inverse;
        if (std::abs(ratio - nearest_whole(ratio)) <= kSlack && ratio < 4 * multiple) return;
        const double finer = ratio < 0x1p30 ? denominator(ratio, kSlack, kMostParts) : kInfinity;
        parts *= finer;
        if (parts > kMostParts) return;
        multiple *= finer;
        if (cost - low > reference) reference = cost - low, multiple = nearest_whole(ratio * finer);
        inverse = multiple / reference;
      });
  });
  if (parts > kMostParts) return {ordinary};

  Scale scale{ordinary, reference / multiple};
  each_kind(model, survey, budget, [&](const std::vector<Span>& spans, auto costs) {
    for (std::size_t k = 0; k < spans.size(); ++k) {
      double worst = 0;
      costs(k, [&, low = spans[k].low](double cost) {
        const double excess = cost - low;
        worst = std::max(worst, std::abs(excess - nearest_whole(excess * inverse) * scale.unit));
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

Scale scale_of(const Model& model, const Survey& survey, double tolerance, Budget& budget) {
  const double ordinary = ordinary_difference(model, survey, budget);
  if (const double unit = exact_unit(model, survey, ordinary, budget); unit > 0)
    return {ordinary, unit};
  if (!(ordinary > 0x1p-900 && tolerance > 0)) return {ordinary};
  const Scale scale = approximate_unit(model, survey, ordinary, budget);
  const bool sharp = 4 * scale.error <= std::min(tolerance * ordinary, scale.unit * kUnitMargin);
  return sharp ? scale : Scale{ordinary};
}

}  // namespace ugm
