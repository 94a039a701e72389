#include "multi/moves.hpp"

#include "multi/tuning.hpp"
#include "solve/solve.hpp"

namespace ugm::multi {

using namespace tuning::multi;

Moves::Moves(const MultiProblem& graphs, const std::vector<Labeling>& suggested,
             const Options& options, Budget& budget, Report report)
    : graphs_(graphs),
      suggested_(suggested),
      options_(options),
      budget_(budget),
      report_(std::move(report)),
      projection_(graphs),
      random_(options.seed) {}

bool Moves::move(Partition& state, std::vector<Side> sides, int breadth) {
  const Cut cut(graphs_, state.cliques(), std::move(sides), budget_);
  if (cut.crossing().empty()) return false;
  const Model model = cut.problem(suggested_, breadth, projection_);
  Options options = options_;
  options.initial = cut.current();
  options.max_iterations = kMoveIterations;
  options.time_limit = std::max(0.0, budget_.seconds_left());
  options.seed = random_.next();
  const Result found = solve(model, options);
  const bool gained = found.labels != cut.current() &&
                      state.offer(cut.joined(found.labels), cut.crossing(), projection_);
  if (gained) report_(state);
  budget_.spend(iteration_work(model) * (kSetUpIterations + found.iterations));
  budget_.check();
  return gained;
}

std::vector<int> Moves::shuffled_graphs() {
  std::vector<int> order = numbers(graphs_.graphs());
  random_.shuffle(order);
  return order;
}

Partition Moves::rebuilt(const Partition& old, const std::vector<int>& order, std::size_t kept,
                         int breadth) {
  Partition state(graphs_);
  std::vector<Side> sides(graphs_.graphs(), Side::kAbsent);
  for (std::size_t k = 0; k < kept; ++k) sides[order[k]] = Side::kColumns;
  if (kept > 0)
    state.offer(Cut(graphs_, old.cliques(), sides, budget_).joined({}), numbers(graphs_.pairs()),
                projection_);
  for (std::size_t k = kept; k < order.size(); ++k) {
    const int graph = order[k];
    sides[graph] = Side::kRows;
    move(state, sides, breadth);
    sides[graph] = Side::kColumns;
  }
  return state;
}

void Moves::descend(Partition& state, int breadth) {
  const std::vector<int> order = shuffled_graphs();
  for (std::size_t k = 0, settled = 0; settled < order.size(); ++k) {
    std::vector<Side> sides(order.size(), Side::kColumns);
    sides[order[k % order.size()]] = Side::kRows;
    settled = move(state, std::move(sides), breadth) ? 1 : settled + 1;
  }
}

bool Moves::move_groups(Partition& state, int breadth) {
  const int count = graphs_.graphs();
  bool gained = false;
  for (int k = 0; count > 3 && k < std::min(count - 1, kMostGroups); ++k) {
    std::vector<int> group = shuffled_graphs();
    group.resize(2 + random_.below(count / 2 - 1));
    std::vector<Side> sides(count, Side::kColumns);
    for (int graph : group) sides[graph] = Side::kRows;
    gained |= move(state, std::move(sides), breadth);
  }
  return gained;
}

}  // namespace ugm::multi
