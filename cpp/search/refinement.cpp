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

class Refinement {
 public:
  const Options& options;
  Monitor& monitor;
  bool transposed;
  const ImproverFactory& specialist;
  Work case_deadline = 0;  // 0 until there are cases

  // Each round finds the model smaller, its costs narrower, or the grid wider.
  void solve(const Model& given) {
    const Certificate& certificate = monitor.certificate();
    const Model* model = &given;
    Model changed;
    double last_blur = kInfinity;
    for (int shifts = 0;;) {
      for (int i = 0; i < model->nodes; ++i)
        if (model->count(i) == 0 && model->unmatched[i] == kInfinity)
          explain(*model, {i}, transposed);
      const bool first = model == &given && case_deadline == 0;
      const Survey survey(*model, monitor.budget, first ? options.tolerance : 0);
      if (last_blur == kInfinity && case_deadline == 0)
        monitor.calibrate(survey.scale, survey.base);
      monitor.raise_bound(survey.base);
      if (certificate.closed()) return;

      const Grid finest(survey, certificate.wanted(), true);
      if (!(blur(finest) < last_blur / tuning::grids::kFiner)) return split(*model, survey);
      LinearOutcome linear = solve_linear_part({*model, finest, options, monitor}, survey);
      if (!linear.crowded.empty()) explain(*model, linear.crowded, transposed);
      if (certificate.closed()) return;
      if (shifts++ < kMostShifts)
        if (auto cheaper = without_high_prices(*model, survey, linear, certificate.energy())) {
          model = &(changed = std::move(*cheaper));
          continue;
        }

      const bool two_sided = starts_two_sided(*model, options);
      const bool wide = survey.linear() || two_sided || last_blur < kInfinity || case_deadline > 0;
      const Grid grid = survey.linear() ? finest : Grid(survey, certificate.wanted(), wide);
      last_blur = blur(grid);
      Outcome outcome{false, std::move(linear.survivors)};
      if (!survey.linear() && two_sided) {
        outcome = prove_two_sided({*model, grid, options, monitor}, survey, specialist);
      } else if (!survey.linear()) {
        const MessageTask task{
            {*model, grid, options, monitor}, survey, linear.prices, specialist, !wide};
        outcome = wide ? pass_wide_messages(task) : pass_narrow_messages(task);
      }
      if (certificate.closed() || outcome.stalled) return;
      if (!outcome.survivors) continue;
      if (outcome.survivors->within(*model, monitor.best())) return monitor.raise_bound(kInfinity);
      monitor.budget.spend(
          3 * static_cast<Work>(model->pairs.terms.size() + model->triples.terms.size()));
      model = &(changed = restricted(*model, *outcome.survivors));
      pruned = true;
    }
  }

  bool pruned = false;

  // A model that has lost some of its matchings may have none left.
  void solve_part(const Model& model) {
    try {
      solve(model);
    } catch (const Infeasible&) {
      if (!pruned) throw;
      monitor.raise_bound(kInfinity);
    }
  }

 private:
  static constexpr int kMostShifts = 40;  // each gains some 40 bits, and doubles span 2,000

  static double blur(const Grid& grid) { return static_cast<double>(grid.blur()) * grid.step(); }

  // Even 64 bits cannot span both the huge costs that every matching pays and the small ones. So
  // this tries each label of the node with the widest range, which makes some of them constants.
  void split(const Model& model, const Survey& survey) {
    const Work spent = monitor.budget.spent();
    const int node = survey.widest_node;
    if (!monitor.certificate().attainable() || !options.branch || node < 0) return;
    if (case_deadline == 0) case_deadline = spent + std::max(spent, tuning::grids::kCaseWork);
    pruned = true;
    Labeling labels(&model.label[0] + model.first[node], &model.label[0] + model.first[node + 1]);
    if (model.unmatched[node] != kInfinity) labels.push_back(kUnmatched);
    Sum least = kInfinity;
    for (int label : labels) {
      if (monitor.budget.spent() > case_deadline) return;
      monitor.budget.spend(20'000 + 3 * static_cast<Work>(model.pairs.terms.size()));
      least = std::min(least, monitor.bound_of_case([&] {
        solve_part(restricted(model, agreeing(model, {{node, label}})));
      }));
    }
    monitor.raise_bound(least);
  }
};

}  // namespace

void solve_on_grids(const Model& model, const Options& options, Monitor& monitor, bool transposed,
                    const ImproverFactory& specialist) {
  Refinement{options, monitor, transposed, specialist}.solve_part(model);
  if (monitor.certificate().infeasible())
    throw Infeasible("every matching includes assignments that an infinite cost forbids together");
}

}  // namespace ugm
