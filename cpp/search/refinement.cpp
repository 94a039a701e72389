#include "search/refinement.hpp"

#include <algorithm>

#include "core/message.hpp"
#include "core/tuning.hpp"
#include "search/linear.hpp"
#include "search/messages.hpp"
#include "search/two_sided.hpp"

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
std::optional<Model> without_high_prices(const Model& model, const Survey& survey,
                                         const LinearOutcome& linear, const Sum& energy) {
  const auto forced = [](double price) { return price == kInfinity; };
  const bool all_taken = model.nodes == model.labels &&
                         std::all_of(model.unmatched.begin(), model.unmatched.end(), forced);
  const double gap = std::min(energy, model.energy(linear.labeling)) - linear.bound;
  const auto high = [&](double price) { return price > tuning::grids::kShiftAbove * gap; };
  if (!(gap > 0) || std::none_of(linear.prices.begin(), linear.prices.end(), high)) return {};
  std::vector<double> shift = linear.prices;
  const double unit = survey.scale.error == 0 ? survey.scale.unit : 0;
  for (double& amount : shift) {
    if (!all_taken) amount = std::max(0.0, amount - 2 * gap);
    if (unit > 0) amount -= std::fmod(amount, unit);
  }
  return shifted(model, shift);
}

double blur_of(const Grid& grid) { return static_cast<double>(grid.blur()) * grid.step(); }

class Refinement {
 public:
  Refinement(const Options& options, Monitor& monitor, bool transposed,
             const ImproverFactory& specialist)
      : options_(options),
        monitor_(monitor),
        certificate_(monitor.certificate()),
        transposed_(transposed),
        specialist_(specialist) {}

  void solve(const Model& model) {
    try {
      if (!refine(model)) split(model);
    } catch (const Infeasible&) {
      if (!pruned_) throw;
      monitor_.raise_bound(kInfinity);  // of the matchings that were left, none is feasible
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
    double last_blur = kInfinity;
    for (int shifts = 0;;) {
      const bool first = last_blur == kInfinity && !in_cases();
      const Survey survey = survey_of(*model, first && shifts == 0 ? options_.tolerance : 0);
      if (first) monitor_.calibrate(survey.scale, survey.base);
      monitor_.raise_bound(survey.base);
      if (certificate_.closed()) return true;

      const Grid finest(survey, certificate_.wanted(), true);
      if (!(blur_of(finest) < last_blur / tuning::grids::kFiner)) return false;
      LinearOutcome linear = solve_linear_part({*model, finest, options_, monitor_}, survey);
      if (!linear.crowded.empty()) explain(*model, linear.crowded, transposed_);
      if (certificate_.closed()) return true;
      if (!in_cases() && shifts++ < kMostShifts)
        if (auto cheaper = without_high_prices(*model, survey, linear, certificate_.energy())) {
          model = &(changed = std::move(*cheaper));
          continue;
        }

      const bool two_sided = !in_cases() && starts_two_sided(*model, options_);
      const bool wide = !first || two_sided || survey.linear();
      const Grid grid = wide ? finest : Grid(survey, certificate_.wanted(), false);
      last_blur = blur_of(grid);
      const MessageTask task{
          {*model, grid, options_, monitor_}, survey, linear.prices, specialist_, !wide};
      const Outcome outcome = survey.linear() ? Outcome{false, std::move(linear.survivors)}
                              : two_sided     ? prove_two_sided(task, survey, specialist_)
                              : wide          ? pass_wide_messages(task)
                                              : pass_narrow_messages(task);
      if (certificate_.closed() || outcome.stalled) return true;
      if (!outcome.survivors) continue;
      pruned_ = true;
      if (outcome.survivors->within(*model, monitor_.best())) {
        monitor_.raise_bound(kInfinity);
        return true;
      }
      model = &(changed = restricted_to(*model, *outcome.survivors));
    }
  }

  // Even 64 bits cannot span both the huge costs that every matching pays and the small ones. So
  // this tries each label of the node with the widest range, which makes some of them constants.
  void split(const Model& model) {
    if (!certificate_.attainable() || !options_.branch) return;
    const int node = survey_of(model, 0).widest_node;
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
      const auto search = [&] { solve(restricted_to(model, agreeing(model, {{node, label}}))); };
      least = std::min(least, monitor_.bound_of_case(search));
    }
    monitor_.raise_bound(least);
  }

  Survey survey_of(const Model& model, double tolerance) const {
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
  const Certificate& certificate_;
  bool transposed_;
  const ImproverFactory& specialist_;
  Work case_deadline_ = 0;
  bool pruned_ = false;  // the model at hand has lost some matchings
};

}  // namespace

void solve_on_grids(const Model& model, const Options& options, Monitor& monitor, bool transposed,
                    const ImproverFactory& specialist) {
  Refinement(options, monitor, transposed, specialist).solve(model);
  if (monitor.certificate().infeasible())
    throw Infeasible("every matching includes assignments that an infinite cost forbids together");
}

}  // namespace ugm
