#include "solve/route.hpp"

#include "costs/exact_assignment.hpp"
#include "dense_qap/engine.hpp"
#include "message_passing/engine.hpp"
#include "model/networks.hpp"
#include "semidefinite/engine.hpp"
#include "subgraph/classes.hpp"
#include "subgraph/cliques.hpp"
#include "subgraph/growth.hpp"
#include "two_sided/engine.hpp"

namespace ugm {
namespace {

constexpr int kMostNodesForBranches = 16;
constexpr std::size_t kMostCostsForBranches = 2000;  // each pair has to round them all
constexpr Work kCellsPerCandidate = 8;  // with more, lists of candidates are searched faster

// The dense engine needs a grid whose rounding is at most this share of an ordinary difference.
constexpr double kMostRounding = 1.0 / 64;
// Below this share of all possible terms, written-out ones prove more. Rewards keep the whole
// two-sided bound that way.
constexpr double kSparseRewards = 0.25;
// Other costs only gain speed, below this share and from this many nodes.
constexpr double kSparseCosts = 0.02;
constexpr int kManyNodes = 64;
constexpr double kMostTerms = 3e7;  // the tables of more would take over a gigabyte

// Message passing keeps two rows per table. The two-sided bound is used for its smaller memory if
// they hold more than this many numbers in all,
constexpr double kManyMessages = 1e6;
constexpr double kMessagesPerTerm = 8;  // and this many for each listed term
// Else it gets a trial after this much work per term, which is about what the trial costs.
constexpr Work kTrialOfRewards = 1000;
constexpr Work kTrialOfPenalties = 40'000;  // where most terms are penalties, it seldom wins
// Its subproblems are dearer, so it takes over only if it leaves at most this share of the gap.
constexpr double kWinningGap = 0.7;
// A saved search has had its trial once its work is this multiple of what comes before the trial.
constexpr Work kPastTrial = 4;

// The semidefinite bound gets a trial where the search is thought to need at least this multiple of
// the trial's work. It is asked after each turn.
constexpr double kProofPerTrial = 2;
constexpr Work kTurnsPerTrial = 4;
// Its tree is thought to have the other's size to the power of the root of the share of the gap
// that it leaves. The sizes follow from the work of a subproblem.
constexpr double kSubproblemsPerTrial = 8, kWorkPerSubproblemAndPair = 1;
constexpr double kUnforeseen = 4;  // a large tree's work, as a multiple of its early forecast
// Early in its trial it is already the better bound, so the time left need only allow this share.
constexpr double kLeastTrial = 0.6, kSecondsPerWork = 1e-9;

// The clique search pays if at most this share of the pairs of edges match,
constexpr double kFewAlikeEdges = 0.3;
constexpr double kMostCliqueVertices = 8000;  // and if there are few pairs of matching nodes
// An overlay comes before the search for subgraphs from so many pairs of nodes, with this much work
// for each. Before the two-sided search, the same goes for terms.
constexpr double kPairsForOverlay = 11'000, kOverlayPerPair = 3000;
constexpr double kTermsForOverlay = 50'000, kOverlayPerTerm = 500;
constexpr double kMostOverlayWork = tuning::kDefaultWork / 2;
// The same for the heuristics before an edit distance. A term takes some seconds before it helps.
constexpr double kTermsForAlignment = 10'000, kAlignmentPerTerm = 500, kSecondsPerTerm = 2e-7;
constexpr double kMostAlignedCost = 1e100;
// The growth of a connected subgraph ends within this on most molecules. Without that rule it is
// weak. The two-sided search gets turns up to so many pairs of edges.
constexpr Work kConnectedGrowthAlone = 5'000'000, kFreeGrowthAlone = 200'000;
constexpr std::size_t kMostEdgePairs = 1'000'000;

// With no rule, no start and no file.
bool asks_only_for_the_best(const Options& options) {
  return options.fixed.empty() && options.forbidden.empty() && !options.matches && !options.rule &&
         !options.initial && !options.resume && !options.save;
}

double alike_pairs(const subgraph::Alike& alike, const std::vector<Graph::Tally>& side1,
                   const std::vector<Graph::Tally>& side2) {
  double count = 0;
  for (const Graph::Tally& one : side1)
    for (const Graph::Tally& two : side2)
      if (alike(one.kind, two.kind)) count += 1.0 * one.count * two.count;
  return count;
}

bool rewards_only(const DenseQap& costs) {
  const auto flow = std::minmax_element(costs.flow.begin(), costs.flow.end());
  const auto distance = std::minmax_element(costs.distance.begin(), costs.distance.end());
  return *flow.first * *distance.first <= 0 && *flow.second * *distance.second <= 0;
}

// The work that message passing gets before the two-sided bound's trial. kEndless if it has none.
Work before_trial(const Task& task) {
  const Options& options = task.options;
  if (options.method != Method::kAuto || !two_sided_covers(task.model) || options.turn > 0)
    return kEndless;
  const std::vector<Term<2>>& terms = task.model.pairs.terms;
  constexpr std::size_t kSample = 101;
  std::size_t rewards = 0;
  for (std::size_t k = 0; k < kSample; ++k) rewards += terms[k * terms.size() / kSample].cost < 0;
  const Work work = (2 * rewards > kSample ? kTrialOfRewards : kTrialOfPenalties) *
                    static_cast<Work>(terms.size());
  const Work done = options.resume ? options.resume->work : 0;
  return done > kPastTrial * work ? kEndless : std::max<Work>(0, work - done);
}

// Of the gap that a bound leaves, the share that the rival's root leaves.
double share_of_gap(const Attempt& rival, const Task& trial, const Sum& bound) {
  const Sum wanted = trial.monitor.bounds().wanted();
  return (wanted - trial.grid.energy(rival.root_bound())) / (wanted - bound);
}

Outcome to_the_end(Attempt& attempt, Monitor& monitor) {
  monitor.may_pause = true;
  monitor.outlook.expect(std::nullopt);
  monitor.outlook.await_trial(false);
  return *attempt.run(kEndless);
}

// The task for the semidefinite engine, which borrows its heuristics.
Task with_heuristics(const Task& task, const Options& options) {
  const ImproverFactory improvers = task.statistics ? two_sided_improvers(task) : task.specialist;
  return {task.model,      task.grid,   options,   task.monitor,
          task.statistics, task.prices, improvers, task.original};
}

// Its floats differ from one processor to the next, so only a solve with a time limit turns to it.
// Edit distances are given Method::kTwoSided in place of Method::kAuto.
bool may_try_semidefinite(const Task& task) {
  const Options& options = task.options;
  const bool free =
      options.method == Method::kAuto || (options.method == Method::kTwoSided && task.statistics);
  return free && options.time_limit && options.branch && options.turn == 0 && task.original &&
         semidefinite_covers(task.model);
}

// If its root leaves this share of the gap of a search that is thought to need this work.
bool semidefinite_pays(const Model& model, double share, double work_left) {
  const double size = static_cast<double>(model.label.size()), work = kUnforeseen * work_left;
  const double subproblems =
      std::pow(work / (kWorkPerSubproblemAndPair * size * size), std::sqrt(share));
  return share < kWinningGap &&
         subproblems * semidefinite_root_work(model) < kSubproblemsPerTrial * work;
}

// Goes on with a search on the two-sided bound, unless the semidefinite one promises to end sooner.
Outcome or_semidefinite(Attempt& first, const Task& task) {
  Monitor& monitor = task.monitor;
  if (!may_try_semidefinite(task)) return to_the_end(first, monitor);
  const Work trial_work = semidefinite_root_work(task.model);
  const std::optional<Forecast>& forecast = monitor.outlook.forecast();
  const auto far = [&] { return forecast && forecast->least > kProofPerTrial * trial_work; };
  const auto in_time = [&] {
    return monitor.budget.seconds_left() > kLeastTrial * kSecondsPerWork * trial_work;
  };
  monitor.may_pause = false;  // workers make no trial, so they wait for a few turns
  monitor.outlook.await_trial(false);
  for (int turn = 0; in_time() && (monitor.outlook.hunting() || !far()); ++turn) {
    if (task.options.workers && turn >= kTurnsPerTrial && !monitor.outlook.hunting()) break;
    if (std::optional<Outcome> outcome = first.run(trial_work / kTurnsPerTrial)) return *outcome;
  }
  const auto library = in_time() && far() ? prepare_semidefinite() : nullptr;
  if (!library) return to_the_end(first, monitor);

  double work_left = forecast->likely;
  Options afresh = task.options;
  afresh.resume.reset();  // a saved tree has far too many subproblems for it
  std::optional<Ledger::Entry> entry(std::in_place, monitor.ledger, kSemidefinite.name);
  const Task trial = with_heuristics(task, afresh);
  const std::unique_ptr<Attempt> rival = kSemidefinite.start(trial);
  if (std::optional<Outcome> outcome = rival->run(0)) return *outcome;
  const double share = share_of_gap(*rival, trial, task.grid.energy(first.root_bound()));
  while (!semidefinite_pays(task.model, share, work_left)) {  // a forecast may yet grow
    entry.reset();
    if (share >= kWinningGap || task.options.workers) return to_the_end(first, monitor);
    if (std::optional<Outcome> outcome = first.run(trial_work)) return *outcome;
    if (forecast) work_left = forecast->likely;
  }
  if (!entry) entry.emplace(monitor.ledger, kSemidefinite.name);
  return to_the_end(*rival, monitor);
}

// Goes on with message passing, unless the two-sided bound is much better at the root.
Outcome or_two_sided(Attempt& first, const Task& task) {
  Monitor& monitor = task.monitor;
  const Work work = before_trial(task);
  monitor.may_pause = work == kEndless;  // workers make no trial
  monitor.outlook.await_trial(work < kEndless);
  if (std::optional<Outcome> outcome = first.run(work)) return std::move(*outcome);
  {
    const Grid grid(*task.statistics, monitor.bounds().wanted(), true);
    const Task trial{task.model,      grid,        task.options,    monitor,
                     task.statistics, task.prices, task.specialist, task.original};
    const Ledger::Entry entry(monitor.ledger, kTwoSided.name);
    const std::unique_ptr<Attempt> rival = kTwoSided.start(trial);
    if (std::optional<Outcome> outcome = rival->run(0)) return std::move(*outcome);
    if (share_of_gap(*rival, trial, task.grid.energy(first.root_bound())) < kWinningGap)
      return or_semidefinite(*rival, trial);
  }
  return to_the_end(first, monitor);
}

bool wants_semidefinite(const Model& model, const Options& options) {
  const bool began = options.resume && options.resume->engine == kSemidefinite.name;
  return (options.method == Method::kSemidefinite || (began && !passes_messages(options.method))) &&
         semidefinite_covers(model);
}

}  // namespace

bool starts_by_branches(const EditProblem& problem, const Options& options) {
  const bool steered = options.method != Method::kAuto || !options.branch || options.max_iterations;
  const std::size_t costs =
      problem.node_costs().substitute.size() + problem.edge_costs().substitute.size();
  return !steered && asks_only_for_the_best(options) && costs <= kMostCostsForBranches &&
         std::max(problem.nodes(), problem.labels()) <= kMostNodesForBranches;
}

bool is_small_linear(const Model& model, const Options& options) {
  const Work cells = Work{model.nodes} * (model.labels + model.has_unmatched_costs() * model.nodes);
  return model.linear() && !model.objective && asks_only_for_the_best(options) &&
         cells <= kMostExactCells &&
         cells <= kCellsPerCandidate * static_cast<Work>(model.cost.size() + model.nodes);
}

const Engine* engine_for_networks(const Model& model, const Options& options,
                                  const Grid::Extent& extent) {
  const Method method = options.method;
  if (passes_messages(method) || !model.dense_qap) return nullptr;
  // Where huge costs drown the ordinary ones, only written-out terms can be cut off and refined.
  const double rounding = Grid(extent, true).step() * static_cast<double>(extent.factors);
  if (rounding > kMostRounding * std::max(extent.scale.ordinary, extent.scale.unit)) return nullptr;
  if (wants_semidefinite(model, options)) return &kSemidefinite;
  const Network &flow = model.networks->flow, &distance = model.networks->distance;
  const double density =
      static_cast<double>(flow.links() * distance.links()) / std::pow(model.nodes, 4);
  const bool dense = rewards_only(*model.dense_qap)
                         ? density >= kSparseRewards
                         : density >= kSparseCosts || model.nodes < kManyNodes;
  return dense ? &kDenseQap : nullptr;
}

bool worth_writing_out(const Model& model) { return expanded_size(model) <= kMostTerms; }

const Engine& engine_for_terms(const Model& model, const Options& options,
                               std::string_view before) {
  if (!two_sided_covers(model)) return kMessagePassing;
  if (wants_semidefinite(model, options)) return kSemidefinite;
  if (options.method != Method::kAuto)
    return passes_messages(options.method) ? kMessagePassing : kTwoSided;
  if (before == kTwoSided.name) return kTwoSided;
  double messages = 0;
  for (const Group<2>& group : model.pairs.groups)
    messages += model.count(group.node[0]) + model.count(group.node[1]);
  const auto listed = static_cast<double>(model.pairs.terms.size() + model.label.size());
  return messages > kManyMessages && messages > kMessagesPerTerm * listed ? kTwoSided
                                                                          : kMessagePassing;
}

const Engine& engine_for_cases() { return kMessagePassing; }

bool needs_wide_grid(const Engine& engine) { return &engine != &kMessagePassing; }

Outcome attempt(const Engine& engine, const Task& task) {
  const Ledger::Entry entry(task.monitor.ledger, engine.name);
  if (&engine == &kSemidefinite) {
    const Task own = with_heuristics(task, task.options);
    return to_the_end(*engine.start(own), task.monitor);
  }
  return (&engine == &kMessagePassing ? or_two_sided : or_semidefinite)(*engine.start(task), task);
}

subgraph::Spaces spaces_for(const subgraph::Instance& instance, Budget& budget) {
  const auto& [one, two, nodes, edges, embedding, induced, connected, rings] = instance.question();
  if (!induced) return subgraph::growth(instance, budget);
  const bool by_cliques =
      !rings && alike_pairs(nodes, one.node_tallies, two.node_tallies) <= kMostCliqueVertices &&
      alike_pairs(edges, one.edge_tallies, two.edge_tallies) <
          kFewAlikeEdges * static_cast<double>(one.edges.size() * two.edges.size());
  return by_cliques ? subgraph::cliques(instance, budget) : subgraph::classes(instance, budget);
}

Work before_free_shapes(const subgraph::Instance& instance) {
  const subgraph::Question& asked = instance.question();
  if (asked.induced || asked.one.edges.size() * asked.two.edges.size() > kMostEdgePairs)
    return kEndless;
  return asked.connected ? kConnectedGrowthAlone : kFreeGrowthAlone;
}

Work alignment_before_edits(const EditProblem& problem, const Options& options, double seconds) {
  if (problem.terms() < kTermsForAlignment || options.method != Method::kAuto || options.matches ||
      options.resume || !(problem.rounding() < kMostAlignedCost))
    return 0;
  if (problem.terms() * kSecondsPerTerm > seconds) return kEndless;
  return static_cast<Work>(std::min(kAlignmentPerTerm * problem.terms(), kMostOverlayWork));
}

Work overlay_before_subgraphs(const subgraph::Pair& pair) {
  const double pairs = 1.0 * pair.one.size() * pair.two.size();
  if (pairs < kPairsForOverlay) return 0;
  return static_cast<Work>(std::min(kOverlayPerPair * pairs, kMostOverlayWork));
}

Work overlay_before_two_sided(const subgraph::Pair& pair) {
  const double alike_nodes =
      alike_pairs(pair.nodes, pair.one->node_tallies, pair.two->node_tallies) /
      std::max(1.0, 1.0 * pair.one.size() * pair.two.size());
  const double terms = alike_pairs(pair.edges, pair.one->edge_tallies, pair.two->edge_tallies) *
                       alike_nodes * alike_nodes;
  if (terms < kTermsForOverlay) return 0;
  return static_cast<Work>(std::min(kOverlayPerTerm * terms, kMostOverlayWork));
}

}  // namespace ugm
