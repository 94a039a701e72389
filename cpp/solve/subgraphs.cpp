#include "solve/subgraphs.hpp"

#include "core/out_of_memory.hpp"
#include "solve/overlay.hpp"
#include "solve/route.hpp"
#include "solve/solve.hpp"
#include "subgraph/domains.hpp"
#include "subgraph/engine.hpp"
#include "subgraph/filters.hpp"
#include "subgraph/tuning.hpp"
#include "subgraph/walk.hpp"

namespace ugm {
namespace {

constexpr const char* kSubgraphEngine = "subgraph search";

// The walk comes first, for as long as the filters would take. A listing stays with it while it
// keeps finding embeddings, and then hands over what is left.
void search_embeddings(subgraph::Context& context) {
  using namespace subgraph;
  using namespace tuning::subgraph;
  Monitor& monitor = context.monitor;
  const Pair& pair = context.instance.pair();
  monitor.raise_bound(has_room(pair) ? 0 : kInfinity, "degrees");
  if (monitor.bounds().closed()) return;
  std::vector<Branch> open = open_branches(context);
  const bool walk_alone = filters_bytes(pair) > kMostFilterBytes;
  if (!walk_alone && !monitor.has_branched()) {
    Rounds walk(context, walks(pair, context.rules, monitor.budget), open);
    for (Work work = static_cast<Work>(kWalkBeforeFilters * filters_work(pair)); work > 0;) {
      const std::size_t before = context.listed.size();
      if (walk.run(work)) return;
      work = static_cast<Work>(context.listed.size() - before) * kWalkPerNode * pair.one.size();
    }
    if (!context.listed.empty()) open = walk.open();
  }
  const auto rounds = std::make_shared<Rounds>(
      context,
      walk_alone ? walks(pair, context.rules, monitor.budget) : domains(pair, monitor.budget),
      std::move(open));
  rounds->let_monitor_track();
  rounds->run(kEndless);
}

EditCosts costs_of(const subgraph::Alike& alike, double loss) {
  std::vector<double> substitutions;
  for (char cell : alike.cells) substitutions.push_back(cell ? 0 : kInfinity);
  return {std::vector(alike.rows, loss), std::vector(alike.columns, 0.0), std::move(substitutions)};
}

void offer_trimmed(subgraph::Context& context, Labeling labeling, const char* method) {
  for (const auto& [node, label] : context.options.fixed) labeling[node] = label;
  context.monitor.offer(context.instance.trimmed(std::move(labeling), context.rules.taken), method);
}

// The most common edges of any shape are a bound, and often have the wanted shape. That search and
// the growth take longer and longer turns, until it has ended.
void take_turns_with_free_shapes(subgraph::Context& context, subgraph::Rounds& rounds) {
  constexpr Work kFirstTurn = 20'000'000, kLonger = 4;
  Monitor& monitor = context.monitor;
  const Work alone = monitor.is_share() ? kEndless : before_free_shapes(context.instance);
  if (alone < kEndless) rounds.rival.reset();
  if (rounds.run(alone)) return;
  const subgraph::Pair& pair = context.instance.pair();
  const EditCosts nodes = costs_of(pair.nodes, 0), edges = costs_of(pair.edges, 1);
  const EditProblem problem(*pair.one, *pair.two, nodes, edges);
  Options options = inner_options(context.options);
  options.method = method_for_edit_distances(options.method);
  const Model model = problem.model(options, monitor.budget);
  for (Work work = kFirstTurn;; work *= kLonger) {
    const Sum wanted = monitor.bounds().wanted() + -problem.constant().value();
    const InnerResult found = solve_inside(model, options, wanted, monitor, work);
    if (found.labeling) offer_trimmed(context, *found.labeling, "free shapes");
    monitor.raise_bound(problem.constant() + found.bound, "free shapes");
    rounds.rival = found.finished() ? Forecast::never() : found.forecast;
    if (found.finished() || rounds.run(work / 2)) return;
  }
}

void search_common_subgraph(subgraph::Context& context) {
  Monitor& monitor = context.monitor;
  const subgraph::Instance& instance = context.instance;
  const Options& options = context.options;
  const subgraph::Pair& pair = instance.pair();
  if (options.initial) offer_trimmed(context, *options.initial, "initial");
  offer_trimmed(context, Labeling(pair.one.size(), kUnmatched), "first matching");
  const int others =
      instance.question().induced ? pair.two.size() : static_cast<int>(pair.two->edges.size());
  monitor.raise_bound(std::max(0, instance.total() - others), "counting");

  if (const Work work = overlay_before_subgraphs(pair); work > 0 && !monitor.resumed() &&
                                                        !monitor.bounds().closed() &&
                                                        monitor.iterations_left() > 0) {
    Options own = inner_options(options);
    own.time_limit = monitor.budget.seconds_left() / 2;
    if (own.max_iterations) *own.max_iterations /= 2;
    own.interrupted = [&] { return monitor.poll(), false; };
    const Result laid = overlay(pair, own, work);
    monitor.charge(laid);
    offer_trimmed(context, laid.labels, "overlay");
    if (laid.status == Status::kStopped) throw Halt{laid.status};
  }
  if (monitor.bounds().closed()) return;
  const auto rounds = std::make_shared<subgraph::Rounds>(
      context, spaces_for(instance, monitor.budget), subgraph::open_branches(context));
  rounds->let_monitor_track();
  take_turns_with_free_shapes(context, *rounds);
  rounds->run(kEndless);
  if (monitor.bounds().infeasible())
    throw Infeasible("no common subgraph of this sort has the fixed nodes");
}

}  // namespace

void search_subgraphs(const Model& model, const Options& options, Monitor& monitor) {
  const Ledger::Entry entry(monitor.ledger, kSubgraphEngine);
  subgraph::Context context(subgraph::instance_of(model), options, monitor);
  monitor.calibrate({1, 1, 0}, 0);
  (context.instance.question().embedding ? search_embeddings : search_common_subgraph)(context);
}

Embeddings list_embeddings(const Model& model, const Options& options, std::size_t limit) {
  Monitor monitor(model, options);
  subgraph::Context context(subgraph::instance_of(model), options, monitor);
  context.limit = limit;
  const auto answer = [&](Status status) {
    return Embeddings{std::move(context.listed), status, monitor.ledger.close()};
  };
  try {
    const Ledger::Entry entry(monitor.ledger, kSubgraphEngine);
    monitor.calibrate({1, 1, 0}, 0);
    search_embeddings(context);
  } catch (const Halt& halt) {
    return answer(halt.status);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(answer(Status::kStopped));
  }
  return answer(Status::kOptimal);
}

}  // namespace ugm
