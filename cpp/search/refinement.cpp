#include "search/refinement.hpp"

#include <algorithm>

#include "core/message.hpp"
#include "search/attempt.hpp"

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

// About how much of a matching's energy is lost by rounding to the grid.
double blur(const Survey& survey, const Grid& grid) {
  double factors = 0;
  for (const std::vector<Span>* kind : {&survey.nodes, &survey.pairs, &survey.triples})
    for (const Span& span : *kind) factors += !span.constant();
  return factors * grid.step();
}

}  // namespace

void solve_on_grids(const Model& given, const Options& options, Monitor& monitor, bool transposed,
                    const std::function<void()>& specialist) {
  for (int i = 0; i < given.nodes; ++i)
    if (given.count(i) == 0 && given.unmatched[i] == kInfinity) explain(given, {i}, transposed);
  const Model* model = &given;
  Model pruned;
  bool wide = given.linear();  // one exact solve is quicker than a rough one and a second
  double last_blur = kInfinity;
  Labeling anchor;
  for (bool solved = false;;) {
    Survey survey(*model, monitor.budget);
    monitor.set_trivial_bound(survey.floor);
    if (monitor.closed()) return;
    // 32 bits get another turn for each new best matching, if they can tell it from its rivals.
    const double step = Grid(survey, monitor.energy(), false).step();
    if (last_blur < kInfinity && (monitor.best() == anchor || 2 * step > monitor.allowed_gap()))
      wide = true;
    if (last_blur < kInfinity && !wide) survey.anchor(*model, anchor = monitor.best(), step);
    const Grid grid(survey, monitor.energy(), wide);
    const bool finer = blur(survey, grid) < last_blur / 4;
    if (solved && wide && !finer) return;
    last_blur = blur(survey, grid);

    // 64 bits get finer only through a better matching or pruning; ask for that once per gain.
    const bool may_refine = wide ? finer : anchor.empty();
    const Task task{*model, survey, grid, options, monitor, may_refine, specialist};
    Outcome outcome = wide ? attempt_wide(task) : attempt_narrow(task);
    if (!outcome.crowded.empty()) explain(*model, outcome.crowded, transposed);
    if (monitor.closed() || outcome.end == Outcome::kStalled) return;
    if (!monitor.has_matching())
      throw Infeasible(
          "every matching includes assignments that an infinite cost forbids together");
    solved = outcome.end == Outcome::kSolved;
    if (solved && wide && monitor.within(options.tolerance * 1e-3)) return;
    if (!outcome.survivors) continue;
    for (int i = 0; i < model->nodes; ++i) outcome.survivors->insert(*model, i, monitor.best()[i]);
    monitor.budget.spend(
        3 * static_cast<Work>(model->pairs.terms.size() + model->triples.terms.size()));
    pruned = restricted(*model, *outcome.survivors);
    model = &pruned;
  }
}

}  // namespace ugm
