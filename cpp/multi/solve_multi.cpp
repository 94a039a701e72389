#include "multi/solve_multi.hpp"

#include "core/out_of_memory.hpp"
#include "core/poller.hpp"
#include "multi/moves.hpp"
#include "multi/pair_solves.hpp"
#include "multi/spanning_forest.hpp"
#include "multi/tuning.hpp"

namespace ugm::multi {
namespace {

using namespace tuning::multi;

class Schedule {
 public:
  Schedule(const MultiProblem& graphs, const Options& options)
      : graphs_(graphs),
        options_(options),
        budget_(options.time_limit.value_or(kInfinity), kEndless, [this] { poll(); }),
        projection_(graphs),
        best_(graphs),
        alone_(graphs, options, budget_),
        moves_(graphs, alone_.matchings(), options, budget_,
               [this](const Partition& state) { keep(state); }) {}

  MultiResult run() {
    Status status = Status::kStalled;
    try {
      if (solve_pairs()) search();
    } catch (const Halt& halt) {
      status = halt.status;
    } catch (const std::bad_alloc&) {
      throw OutOfMemory(result(Status::kStopped));
    }
    if (status == Status::kStalled && alone_.short_of_time()) status = Status::kTimeLimit;
    if (options_.interrupted()) status = Status::kStopped;
    return result(status);
  }

 private:
  MultiResult result(Status status) {
    complete_best();
    const double energy = complete(best_) ? best_.energy().value() : kInfinity;
    return {best_.cliques(), energy, alone_.lower_bound(), status, overruled()};
  }

  // A forest's pairs come first, because they are enough for an answer. Returns whether there are
  // others, without which nothing is left to search for.
  bool solve_pairs() {
    const SpanningForest forest(graphs_, numbers(graphs_.graphs()));
    std::vector<int> others = numbers(graphs_.pairs());
    for (int p : forest.pairs) others[p] = -1;
    others.erase(std::remove(others.begin(), others.end(), -1), others.end());

    const double start = budget_.elapsed();
    const double limit = std::max(options_.time_limit.value_or(kInfinity), kGraceSeconds);
    alone_.solve(forest.pairs, budget_.seconds_left() * (others.empty() ? 1 : kForestShare), limit);
    const double taken = budget_.elapsed() - start;
    best_.offer(forest.cliques(graphs_, alone_.matchings()), numbers(graphs_.pairs()), projection_);
    complete_best();
    if (!others.empty()) {
      const double expected = taken * others.size() / forest.pairs.size();
      if (expected > kPairsShare * budget_.seconds_left()) improve_in_a_hurry(forest);
      const double seconds = kPairsShare * budget_.seconds_left();
      alone_.solve(others, seconds, budget_.elapsed() + seconds);
    }
    alone_.bound_the_unsolved();
    check_proof();
    return !others.empty();
  }

  // Moves gain more in the time than the other pairs' own solves would.
  void improve_in_a_hurry(const SpanningForest& forest) {
    alone_.bound_the_unsolved();
    moves_.rebuilt(best_, forest.order, 0, 0);
    Partition state = best_;
    moves_.descend(state, kNarrowBreadth);
  }

  void search() {
    budget_.check();
    if (!options_.time_limit) work_limit_ = budget_.spent() + std::max(kSearchWork, alone_.work());
    try_starts();
    Partition state = best_;
    do moves_.descend(state, kWideBreadth);
    while (moves_.move_groups(state, kNarrowBreadth));
  }

  // Descends from one start after another, until enough of them agree on the best. Every other
  // start keeps half of the best. None begins once half of the time or work has gone.
  void try_starts() {
    const double last_second = budget_.elapsed() + budget_.seconds_left() / 2;
    const Work last_work = (budget_.spent() + work_limit_) / 2;
    Partition state = best_;
    moves_.descend(state, kNarrowBreadth);
    const int enough = kAgreeingStarts + graphs_.graphs() / kGraphsPerAgreeingStart;
    for (int start = 1, agreeing = 1; start < kMostStarts && agreeing < enough; ++start) {
      if (budget_.elapsed() > last_second || budget_.spent() > last_work) return;
      const double best = best_.energy().value();
      const std::vector<int> order = SpanningForest(graphs_, moves_.shuffled_graphs()).order;
      const bool afresh = start % 2 == 1;
      state = moves_.rebuilt(best_, order, afresh ? 0 : order.size() / 2, kNarrowBreadth);
      if (state.energy().value() != best) moves_.descend(state, kNarrowBreadth);
      if (state.energy().value() < best) agreeing = 1;
      if (state.energy().value() == best && afresh) ++agreeing;
    }
  }

  void keep(const Partition& state) {
    if (!(state.energy() < best_.energy()) || (!complete(state) && complete(best_))) return;
    best_ = state;
    check_proof();
  }

  bool complete(const Partition& state) {
    return is_complete(graphs_, state.cliques(), projection_);
  }

  // It stays as it is only if that would take a forbidden match.
  void complete_best() {
    if (complete(best_)) return;
    Partition full(graphs_);
    if (full.offer(completed(graphs_, best_.cliques()), numbers(graphs_.pairs()), projection_))
      best_ = std::move(full);
  }

  void check_proof() {
    if (alone_.proves(best_.energy()) && complete(best_)) throw Halt{Status::kOptimal};
  }

  void poll() {
    if (budget_.spent() >= work_limit_) throw Halt{Status::kStalled};
    poller_.poll(budget_.elapsed());
  }

  std::vector<int> overruled() {
    std::vector<int> found;
    for (int p = 0; p < graphs_.pairs(); ++p) {
      const Pair& pair = graphs_.pair(p);
      if (pair.veto) continue;
      const Labeling labels = projection_.matching(best_.cliques(), pair);
      bool listed = true;
      for (int i = 0; i < pair.model->nodes; ++i) listed = listed && pair.lists(i, labels[i]);
      if (!listed) found.push_back(p);
    }
    return found;
  }

  const MultiProblem& graphs_;
  const Options& options_;
  Budget budget_;
  Projection projection_;
  Partition best_;
  PairSolves alone_;
  Moves moves_;
  Work work_limit_ = kEndless;
  Poller poller_{options_.interrupted};
};

}  // namespace

MultiResult solve_multi(const MultiProblem& graphs, const Options& options) {
  return Schedule(graphs, options).run();
}

}  // namespace ugm::multi
