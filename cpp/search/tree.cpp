// The frontier: which subproblems are searched next, and what waiting ones may keep.
#include "search/tree.hpp"

#include "search/tuning.hpp"

namespace ugm {

Tree::Tree(std::shared_ptr<const Relaxation> root, const TreeContext& context, Precision precision,
           bool symmetric)
    : goal{precision}, root_(std::move(root)), context_(context), frontier_(1) {
  frontier_[0].bound = precision.round_up(root_->bound());
  frontier_[0].inherited = frontier_[0].reached = std::max<Total>(0, root_->bound());
  frontier_[0].symmetric = symmetric;
  if (std::optional<Matching> hinted = root_->restriction(context.hint); hinted && allows(*hinted))
    goal.offer(std::move(*hinted));
}

Tree::~Tree() = default;

bool Tree::allows(const Matching& matching) const {
  const std::vector<Assignment>& all = matching.assignments;
  return !context_.allowed || std::all_of(all.begin(), all.end(), std::cref(*context_.allowed));
}

Total Tree::bound() const {
  Total least = goal.bound();
  for (const OpenSubproblem& subproblem : frontier_) least = std::min(least, subproblem.bound);
  return least;
}

std::optional<double> Tree::work_left(Work spent) const {
  if (frontier_.size() == 1 && frontier_[0].warm && !frontier_[0].warm->parts.empty())
    return frontier_[0].warm->parts.back()->work_left(spent);
  std::vector<TreeSize::Start> open;
  for (const OpenSubproblem& subproblem : frontier_)
    open.push_back({goal.gap_above(subproblem.inherited), subproblem.took()});
  const std::optional<double> below = goal.size.work_below(open);
  if (!below) return std::nullopt;
  const double overhead = static_cast<double>(spent) / static_cast<double>(goal.size.work());
  return *below * std::clamp(overhead, 1.0, tuning::forecast::kMostOverhead);
}

std::size_t Tree::OpenSubproblem::bytes() const {
  std::size_t sum = sizeof(OpenSubproblem) + path.size() * sizeof(Decision);
  if (!warm) return sum;
  for (const auto& part : warm->parts) sum += part->bytes() + part->root_->bytes();
  return sum + (warm->relaxation ? warm->relaxation->bytes() : 0);
}

std::size_t Tree::bytes() const {
  std::size_t sum = 0;
  for (const OpenSubproblem& subproblem : frontier_) sum += subproblem.bytes();
  return sum;
}

void Tree::cool() {
  for (OpenSubproblem& subproblem : frontier_) subproblem.warm.reset();
}

void Tree::dive(Quota& quota) {
  explore(frontier_, goal, quota);
  save_memory();
}

std::vector<Assignment> Tree::advance(Scheduler& scheduler) {
  const Total before = goal.cutoff();
  std::vector<Assignment> found;
  if (OpenSubproblem& only = frontier_[0];
      frontier_.size() == 1 && only.warm && !only.warm->parts.empty()) {
    found = next_part(only, goal).advance(scheduler);
    if (!collect_part(only, goal)) frontier_.clear();
  } else {
    std::vector<Stack> stacks = deal(scheduler.slots());
    for (std::size_t k = 0; context_.listed && k < stacks.size(); ++k)
      for (const OpenSubproblem& subproblem : stacks[k]) list(subproblem, dealt_);
    std::vector<Goal> aims(stacks.size(), {goal.precision, goal.ceiling, goal.best});
    scheduler.run(stacks.size(),
                  [&](std::size_t k, Quota& quota) { explore(stacks[k], aims[k], quota); });
    dealt_.clear();
    for (std::size_t k = 0; k < stacks.size(); ++k) {
      if (aims[k].best) goal.offer(std::move(*aims[k].best));
      goal.size.add(aims[k].size);
      std::move(stacks[k].begin(), stacks[k].end(), std::back_inserter(frontier_));
    }
    for (const Goal& aim : aims)
      if (aim.ties.bound() < goal.limit()) goal.ties.add(aim.ties);
    save_memory();
  }
  return goal.cutoff() < before ? goal.best->assignments : found;
}

// The most urgent subproblems go to the slots in turn, and end up on top of their stacks.
std::vector<Tree::Stack> Tree::deal(int slots) {
  using namespace tuning::tree;
  // A slot may leave a few subproblems behind, each as large as the root.
  slots = static_cast<int>(
      std::min<std::size_t>(slots, 2 + context_.max_bytes / (4 * root_->bytes() + 1)));
  const bool best_first =
      frontier_.size() < kWideFrontier &&
      static_cast<double>(bytes()) < kBestFirstMemory * static_cast<double>(context_.max_bytes);
  std::vector<std::pair<Total, std::size_t>> order;
  for (const OpenSubproblem& subproblem : frontier_)
    order.emplace_back(best_first ? -subproblem.bound : static_cast<Total>(subproblem.path.size()),
                       order.size());
  // A single slot goes on where it was, as that is cheapest and the search is still short.
  const std::size_t count = std::min(order.size(), slots * kSubproblemsPerSlot);
  const auto dealt = order.end() - static_cast<std::ptrdiff_t>(count);
  if (slots > 1) std::sort(order.begin(), order.end());

  std::vector<Stack> stacks(std::min<std::size_t>(slots, count));
  Stack waiting;
  for (auto next = order.begin(); next != order.end(); ++next) {
    Stack& to = next < dealt ? waiting : stacks[(order.end() - next - 1) % stacks.size()];
    to.push_back(std::move(frontier_[next->second]));
  }
  frontier_ = std::move(waiting);
  return stacks;
}

// The subproblems nearest to the root wait longest and lose least by starting from it again.
void Tree::save_memory() {
  const auto closed = [&](const OpenSubproblem& subproblem) {
    return subproblem.bound >= goal.limit();
  };
  frontier_.erase(std::remove_if(frontier_.begin(), frontier_.end(), closed), frontier_.end());
  std::size_t held = bytes();
  if (held <= context_.max_bytes) return;
  std::stable_sort(frontier_.begin(), frontier_.end(),
                   [](const OpenSubproblem& a, const OpenSubproblem& b) {
                     return a.path.size() < b.path.size();
                   });
  // The deepest keeps its own, or an ascent that outlasts a round would never end.
  for (std::size_t k = 0; k + 1 < frontier_.size() && held > context_.max_bytes; ++k) {
    held -= frontier_[k].bytes();
    frontier_[k].warm.reset();
    held += frontier_[k].bytes();
  }
}

}  // namespace ugm
