#include "solve/count_pricing.hpp"

#include "alignment/arithmetic.hpp"
#include "alignment/bounds.hpp"
#include "core/message.hpp"
#include "solve/crossover.hpp"
#include "solve/subproblem_solver.hpp"
#include "solve/tuning.hpp"

namespace ugm {
namespace {

// A linear problem that has only the model's options, and counts the matched or the unmatched.
Model counting(const Model& model, const std::vector<double>& unmatched, bool most) {
  Model linear;
  linear.nodes = model.nodes;
  linear.labels = model.labels;
  linear.first = model.first;
  linear.label = model.label;
  linear.cost.assign(model.label.size(), !most);
  for (double price : unmatched) linear.unmatched.push_back(price == kInfinity ? kInfinity : most);
  return linear;
}

}  // namespace

CountPricing::CountPricing(const Model& model, const Options& options, Monitor& monitor)
    : options_(inner_options(options)),
      monitor_(monitor),
      model_(model.cover_labels ? with_free_nodes(model)
             : model.networks   ? listed(model, {})
                                : model),
      unmatched_(model_.unmatched),
      constant_(model.constant) {
  using namespace tuning::counts;
  options_.matches.reset();
  options_.rule = {};
  options_.tolerance /= 2;  // the other half is for rounding the prices
  std::tie(least_, most_) =
      options.matches.value_or(std::pair(model.cover_labels ? model.labels : 0, model.nodes));
  const auto size = static_cast<Work>(model.pairs.terms.size() + model.triples.terms.size() +
                                      model_.label.size());
  least_work_ = std::max(kLeastWork, kWorkPerTerm * size);

  const Subproblem rules = subproblem_of(options);
  agreeing(model_, rules);  // checks them
  const std::optional<Point> few = extreme({}, false), many = extreme({}, true);
  if (!few || !many) throw Infeasible("the nodes that must be matched have too few allowed labels");
  if (many->count < least_)
    throw Infeasible(
        text("at most ", many->count, " nodes can be matched, but ", least_, " must be"));
  if (few->count > most_)
    throw Infeasible(
        text("at least ", few->count, " nodes must be matched, but at most ", most_, " may be"));
  if (model.networks) {
    const auto [scale, reference] = align::lattice_of_networks(model_, monitor.budget);
    monitor.calibrate(scale, reference);
    monitor.raise_bound(align::bound_by_extremes(model_), "extreme entries");
  } else {
    const CostStatistics statistics(model_, monitor.budget, options.tolerance);
    range_ = 1.001 * statistics.total_range;
    highest_ = statistics.base + range_;
    monitor.calibrate(statistics.scale, statistics.base);
    monitor.raise_bound(statistics.base, "lowest costs");
  }
  cross(*few, *many, std::max(least_, few->count));
}

// Whatever the price is just now.
CountPricing::Point CountPricing::point_of(Labeling labeling) const {
  monitor_.budget.owe(monitor_.energy_work());
  Sum energy = model_.energy(labeling).less(model_.constant) + constant_;
  for (int i = 0; i < model_.nodes && energy.value() < kInfinity; ++i)
    if (labeling[i] == kUnmatched) energy = energy + -model_.unmatched[i] + unmatched_[i];
  const int count = count_matched(labeling);
  return {std::move(labeling), energy, count};
}

// The count at which a price changes no energy. At every other count in range, it lowers them.
int CountPricing::target(double price, int count) const {
  return price > 0 ? least_ : price < 0 ? most_ : std::clamp(count, least_, most_);
}

void CountPricing::set_price(double price) {
  price_ = price;
  for (int i = 0; i < model_.nodes; ++i)
    model_.unmatched[i] =
        unmatched_[i] == kInfinity ? kInfinity : sum_rounded_down(unmatched_[i], price);
  model_.constant = constant_ + Sum::product(-price, model_.nodes - target(price, 0));
}

InnerResult CountPricing::solve_priced(const Subproblem& subproblem, const Labeling* start) {
  Options options = options_;
  impose(subproblem, options);
  if (start) options.initial = *start;
  const auto share = static_cast<Work>(tuning::counts::kShareOfSpent *
                                       static_cast<double>(monitor_.budget.spent()));
  InnerResult inner = solve_inside(model_, std::move(options), monitor_.bounds().wanted(), monitor_,
                                   std::max(least_work_, share));
  monitor_.outlook.expect(inner.forecast);
  return inner;
}

// A matching with the most matches, or the fewest. Nothing if there is no matching.
std::optional<CountPricing::Point> CountPricing::extreme(const Subproblem& subproblem, bool most) {
  Options options;
  options.fixed = options_.fixed;
  options.forbidden = options_.forbidden;
  options.kernels = options_.kernels;
  impose(subproblem, options);
  InnerResult found =
      solve_inside(counting(model_, unmatched_, most), options, kInfinity, monitor_, kEndless);
  if (!found.finished()) throw Halt{found.status};
  return found.labeling ? std::optional(point_of(std::move(*found.labeling))) : std::nullopt;
}

// Offers a matching with this count, and returns the price that it suggests.
double CountPricing::cross(const Point& from, const Point& to, int count) {
  const Crossover found = crossover(model_, from.labeling, to.labeling, count, monitor_.budget);
  monitor_.offer(found.labeling, "crossover");
  return found.price + price_;
}

// The best matching of the incumbent's matched nodes.
void CountPricing::polish() {
  const Bounds& bounds = monitor_.bounds();
  if (!(bounds.energy() < polished_) || bounds.closed()) return;
  const Labeling start = monitor_.incumbent();
  Subproblem same;
  for (int i = 0; i < model_.nodes; ++i)
    (start[i] == kUnmatched ? same.taken : same.banned).push_back({i, kUnmatched});
  set_price(0);
  if (const InnerResult found = solve_priced(same, &start); found.labeling)
    monitor_.offer(*found.labeling, "priced solve");
  polished_ = bounds.energy();
}

// One that may still be matched and may still stay unmatched.
std::optional<int> CountPricing::undecided_node(const Subproblem& subproblem) const {
  std::vector<char> decided(model_.nodes);
  for (const Subproblem& rules : {subproblem, subproblem_of(options_)}) {
    for (const auto& [node, label] : rules.taken) decided[node] = true;
    for (const auto& [node, label] : rules.banned) decided[node] |= label == kUnmatched;
  }
  for (int i = 0; i < model_.nodes; ++i)
    if (!decided[i] && unmatched_[i] != kInfinity && model_.count(i) > 0) return i;
  return std::nullopt;
}

// The nearest multiple of the costs' unit, or else of a part of it, that lies between two prices.
double CountPricing::on_unit(double price, double low, double high) const {
  const Scale& scale = monitor_.bounds().scale();
  if (scale.unit == 0 || scale.error > 0) return price;
  const double whole = scale.unit * std::round(price / scale.unit),
               step = scale.unit * tuning::counts::kPriceStep;
  return low < whole && whole < high ? whole : step * std::round(price / step);
}

CountPricing::Verdict CountPricing::bound(const Subproblem& subproblem, const Sum& known,
                                          double price) {
  using namespace tuning::counts;
  const Bounds& bounds = monitor_.bounds();
  const bool whole = subproblem.taken.empty() && subproblem.banned.empty() && !monitor_.is_share();
  Verdict verdict{known, price};
  std::optional<Point> few, many;  // too few matches at the price `low`, and too many at `high`
  double low = -kInfinity, high = kInfinity;
  Sum best = -kInfinity;
  for (int solves = 0; solves < kMostPrices; ++solves) {
    monitor_.budget.check();
    set_price(price);
    InnerResult found = solve_priced(subproblem, nullptr);
    if (best < found.bound) best = found.bound, verdict.price = price;
    verdict.bound = highest_ < best ? kInfinity : std::max(known, best);
    verdict.unfinished = !found.finished();
    if (found.labeling) monitor_.offer(*found.labeling, "priced solve");
    if (whole) monitor_.raise_bound(verdict.bound, "priced solve");
    if (!found.labeling || bounds.closed_by(verdict.bound)) return verdict;

    Point point = point_of(std::move(*found.labeling));
    const int count = target(price, point.count);
    if (point.count == count) {
      if (found.status != Status::kOptimal) return verdict;
      verdict.best = std::move(point.labeling);
      // If the gap is still open, adding the price has rounded the costs. With every node's fate
      // decided, no price is needed.
      if (price == 0 || (verdict.torn = undecided_node(subproblem))) return verdict;
      price = 0;
      continue;
    }
    const bool rise = point.count < count;
    std::optional<Point>&near = rise ? few : many, &far = rise ? many : few;
    const bool news = !near || near->count != point.count;
    near = std::move(point);
    (rise ? low : high) = price;
    if (least_ < most_ && (rise ? price < 0 && high > 0 : price > 0 && low < 0)) {
      price = 0;  // beyond it, the other end of the range counts
      continue;
    }
    if (!far || (rise ? far->count < count : far->count > count)) far = extreme(subproblem, rise);
    if (!far || (rise ? far->count < count : far->count > count)) return {kInfinity};

    const double suggested = cross(*near, *far, count);
    if (std::isfinite(high - low)) cross(*far, *near, count);
    // Where the two matchings' priced energies meet. No price gives a higher bound than that.
    const double rise_in_energy = many->energy - few->energy, steps = many->count - few->count;
    const double chord =
        std::isfinite(rise_in_energy) ? rise_in_energy / steps : (rise ? 2 : -2) * range_ + price;
    const double in_reach = few->energy + chord * (count - few->count) - verdict.bound;
    if (in_reach <= kPriceGain * (bounds.wanted() - verdict.bound) &&
        std::isfinite(rise_in_energy) && bounds.has_matching() &&
        !bounds.closed_by(verdict.bound + in_reach))
      break;
    const bool before_chord = rise ? suggested < chord : suggested > chord;
    const bool guess =
        news && low < suggested && suggested < high && (std::isfinite(high - low) || before_chord);
    price = on_unit(guess ? suggested : chord, low, high);
    if (guess && !(low < price && price < high)) price = on_unit(chord, low, high);
    if (!(low < price && price < high) || (!news && !guess && in_reach <= bounds.allowed_gap() / 4))
      break;
  }
  if (whole) polish();
  for (int i = 0; few && many && i < model_.nodes; ++i)
    if ((few->labeling[i] == kUnmatched) != (many->labeling[i] == kUnmatched) && !verdict.torn)
      verdict.torn = i;
  return verdict;
}

void CountPricing::prune(double price) {
  if (model_.networks) return;
  set_price(price);
  const Sum wanted = monitor_.bounds().wanted();
  Subproblem rest;
  {
    SubproblemSolver solver(model_, options_, monitor_, wanted);
    SubproblemSolver::Scope scope = solver.whole();
    solver.tighten(scope, wanted);
    rest = solver.survivors(scope);
  }
  set_price(0);
  model_ = restricted(model_, agreeing(model_, rest));
  unmatched_ = model_.unmatched;
}

}  // namespace ugm
