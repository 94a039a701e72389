#include "solve/refinement.hpp"

#include <algorithm>

#include "core/message.hpp"
#include "solve/linear.hpp"
#include "solve/route.hpp"
#include "solve/tuning.hpp"

namespace ugm {
namespace {

// "3", "3 and 5", "3, 5 and 8", or the first few of many.
std::string listed(std::vector<int> items) {
  constexpr std::size_t kShown = 8;
  std::sort(items.begin(), items.end());
  std::string out = text(items[0]);
  for (std::size_t k = 1; k < std::min(items.size(), kShown); ++k)
    out += text(k + 1 == items.size() ? " and " : ", ", items[k]);
  return items.size() > kShown ? text(out, " and ", items.size() - kShown, " more") : out;
}

[[noreturn]] void explain(const Model& model, const std::vector<int>& crowded, bool transposed) {
  const char *node = transposed ? "label" : "node", *label = transposed ? "node" : "label";
  if (crowded.size() == 1) throw Infeasible(text(node, " ", crowded[0], " has no allowed ", label));
  const std::string who = text(node, "s ", listed(crowded), " share ");
  if (crowded.size() > 2) throw Infeasible(text(who, crowded.size() - 1, " allowed ", label, "s"));
  const int contested = model.label[model.first[crowded[0]]];
  throw Infeasible(text(who, "one allowed ", label, ": ", label, " ", contested, " fixed twice"));
}

// Takes prices that dwarf the gap out of the costs, so that a grid need not span them. A label with
// such a price is taken in every matching of interest, and stays so while it keeps twice the gap.
// Where every label is taken anyway, it keeps nothing.
std::optional<Model> without_high_prices(const Model& model, const CostStatistics& statistics,
                                         const LinearOutcome& linear, const Sum& energy) {
  const auto forced = [](double price) { return price == kInfinity; };
  const bool all_taken = model.nodes == model.labels &&
                         std::all_of(model.unmatched.begin(), model.unmatched.end(), forced);
  const double gap = std::min(energy, model.energy(linear.labeling)) - linear.bound;
  const auto high = [&](double price) { return price > tuning::grids::kShiftAbove * gap; };
  if (!(gap > 0) || std::none_of(linear.prices.begin(), linear.prices.end(), high)) return {};
  std::vector<double> shift = linear.prices;
  const double unit = statistics.scale.error == 0 ? statistics.scale.unit : 0;
  for (double& amount : shift) {
    if (!all_taken) amount = std::max(0.0, amount - 2 * gap);
    if (unit > 0) amount -= std::fmod(amount, unit);
  }
  return shifted(model, shift);
}

class Refinement {
 public:
  Refinement(const Options& options, Monitor& monitor, bool transposed,
             const ImproverFactory& specialist, bool original)
      : options_(options),
        monitor_(monitor),
        bounds_(monitor.bounds()),
        transposed_(transposed),
        specialist_(specialist),
        original_(original) {}

  void solve(const Model& model) {
    try {
      if (!refine(model)) split(model);
    } catch (const Infeasible&) {
      if (!pruned_) throw;
      monitor_.raise_bound(kInfinity,
                           "");  // of the matchings that were left, none is feasible
    }
  }

 private:
  static constexpr int kMostShifts = 40;  // each gains some 50 bits, and doubles span 2,000

  bool in_cases() const { return case_deadline_ > 0; }

  // Each round finds the model smaller, its costs narrower, or the grid wider. Returns false if
  // the finest grid is too coarse.
  bool refine(const Model& given) {
    const Model* model = &given;
    Model changed;
    double last_loss = kInfinity;
    for (int shifts = 0;;) {
      const bool first = last_loss == kInfinity && !in_cases();
      const CostStatistics statistics =
          statistics_of(*model, first && shifts == 0 ? options_.tolerance : 0);
      if (first) monitor_.calibrate(statistics.scale, statistics.base);
      monitor_.raise_bound(statistics.base, "lowest costs");
      if (bounds_.closed()) return true;

      const Grid finest(statistics, bounds_.wanted(), true);
      if (!(finest.rounding_loss() < last_loss / tuning::grids::kFiner)) return false;
      LinearOutcome linear = solve_linear_part({*model, finest, options_, monitor_}, statistics);
      if (!linear.crowded.empty()) explain(*model, linear.crowded, transposed_);
      if (bounds_.closed()) return true;
      if (!in_cases() && shifts++ < kMostShifts)
        if (auto cheaper = without_high_prices(*model, statistics, linear, bounds_.energy())) {
          model = &(changed = std::move(*cheaper));
          original_ = false;
          continue;
        }

      const Engine& engine =
          in_cases()
              ? engine_for_cases()
              : engine_for_terms(*model, options_, options_.resume ? options_.resume->engine : "");
      const Grid narrow(statistics, bounds_.wanted(), false);
      // A tree can be saved only if it leaves nothing to a finer grid.
      const bool wide = !first || needs_wide_grid(engine) || statistics.linear() ||
                        (monitor_.saved() && !narrow.exact());
      const Grid& grid = wide ? finest : narrow;
      last_loss = grid.rounding_loss();
      monitor_.ledger.finishing &= statistics.linear();
      const Outcome outcome =
          statistics.linear()
              ? Outcome{false, std::move(linear.survivors)}
              : attempt(engine, {*model, grid, options_, monitor_, &statistics, &linear.prices,
                                 specialist_, original_ && !pruned_});
      if (bounds_.closed() || outcome.stalled) return true;
      monitor_.ledger.finishing = true;
      if (!outcome.survivors) continue;
      pruned_ = true;
      if (outcome.survivors->within(*model, monitor_.incumbent())) {
        monitor_.raise_bound(kInfinity, "");
        return true;
      }
      model = &(changed = restricted_to(*model, *outcome.survivors));
    }
  }

  // Even 64 bits cannot span both the huge costs that every matching pays and the small ones. So
  // this tries each label of the node with the widest range, which makes some of them constants.
  void split(const Model& model) {
    if (!bounds_.attainable() || !options_.branch) return;
    const int node = statistics_of(model, 0).widest_node;
    if (node < 0) return;
    const Work spent = monitor_.budget.spent();
    if (!in_cases()) case_deadline_ = spent + std::max(spent, tuning::grids::kCaseWork);
    pruned_ = true;
    Labeling labels(model.label.begin() + model.first[node],
                    model.label.begin() + model.first[node + 1]);
    if (model.unmatched[node] != kInfinity) labels.push_back(kUnmatched);
    Sum least = kInfinity;
    for (int label : labels) {
      if (monitor_.budget.spent() > case_deadline_) return;
      const auto search = [&] { solve(restricted_to(model, agreeing(model, {{{node, label}}}))); };
      least = std::min(least, monitor_.bound_of_case(search));
    }
    monitor_.raise_bound(least, "cases");
  }

  CostStatistics statistics_of(const Model& model, double tolerance) const {
    for (int i = 0; i < model.nodes; ++i)
      if (model.count(i) == 0 && model.unmatched[i] == kInfinity) explain(model, {i}, transposed_);
    return {model, monitor_.budget, tolerance};
  }

  Model restricted_to(const Model& model, const Selection& keep) const {
    const auto terms = static_cast<Work>(model.pairs.terms.size() + model.triples.terms.size());
    monitor_.budget.spend(10'000 + 3 * terms);
    return restricted(model, keep);
  }

  const Options& options_;
  Monitor& monitor_;
  const Bounds& bounds_;
  bool transposed_;
  const ImproverFactory& specialist_;
  bool original_;
  Work case_deadline_ = 0;
  bool pruned_ = false;  // the model at hand has lost some matchings
};

}  // namespace

void solve_on_grids(const Model& model, const Options& options, Monitor& monitor, bool transposed,
                    const ImproverFactory& specialist, bool original) {
  Refinement(options, monitor, transposed, specialist, original).solve(model);
  if (monitor.bounds().infeasible())
    throw Infeasible("every matching includes assignments that an infinite cost forbids together");
}

}  // namespace ugm
