// The frontier: which regions are searched next, and what waiting ones may keep.
#include "search/tree.hpp"

#include "core/tuning.hpp"

namespace ugm {

Tree::Tree(std::shared_ptr<const Relaxation> root, const Forest& forest, Precision precision,
           bool symmetric)
    : goal{precision}, root_(std::move(root)), forest_(forest), frontier_(1) {
  frontier_[0].bound = precision.round_up(root_->bound());
  frontier_[0].symmetric = symmetric;
  if (std::optional<Matching> hinted = root_->restriction(forest.hint))
    goal.offer(std::move(*hinted));
}

Tree::~Tree() = default;

Total Tree::bound() const {
  Total least = goal.bound();
  for (const Region& region : frontier_) least = std::min(least, region.bound);
  return least;
}

std::size_t Tree::Region::bytes() const {
  std::size_t sum = sizeof(Region) + path.size() * sizeof(Decision);
  if (!warm) return sum;
  for (const auto& part : warm->parts) sum += part->bytes() + part->root_->bytes();
  return sum + (warm->relaxation ? warm->relaxation->bytes() : 0);
}

std::size_t Tree::bytes() const {
  std::size_t sum = 0;
  for (const Region& region : frontier_) sum += region.bytes();
  return sum;
}

void Tree::cool() {
  for (Region& region : frontier_) region.warm.reset();
}

void Tree::dive(Lane& lane) {
  explore(frontier_, goal, lane);
  save_memory();
}

std::vector<Pick> Tree::advance(Crew& crew) {
  const Total before = goal.cutoff();
  std::vector<Pick> found;
  if (Region& only = frontier_[0];
      frontier_.size() == 1 && only.warm && !only.warm->parts.empty()) {
    found = next_part(only, goal).advance(crew);
    if (!collect_part(only, goal)) frontier_.clear();
  } else {
    std::vector<Stack> stacks = deal(crew.lanes());
    std::vector<Goal> aims(stacks.size(), {goal.precision, goal.ceiling, goal.best});
    crew.run(stacks.size(), [&](std::size_t k, Lane& lane) { explore(stacks[k], aims[k], lane); });
    for (std::size_t k = 0; k < stacks.size(); ++k) {
      if (aims[k].best) goal.offer(std::move(*aims[k].best));
      std::move(stacks[k].begin(), stacks[k].end(), std::back_inserter(frontier_));
    }
    for (const Goal& aim : aims)
      if (aim.ties.bound() < goal.limit()) goal.ties.add(aim.ties);
    save_memory();
  }
  return goal.cutoff() < before ? goal.best->picks : found;
}

// The most urgent regions go to the lanes in turn, and end up on top of their stacks.
std::vector<Tree::Stack> Tree::deal(int lanes) {
  using namespace tuning::tree;
  // A lane may leave a few regions behind, each as large as the root.
  lanes = static_cast<int>(
      std::min<std::size_t>(lanes, 2 + forest_.max_bytes / (4 * root_->bytes() + 1)));
  const bool best_first =
      frontier_.size() < kWideFrontier &&
      static_cast<double>(bytes()) < kBestFirstMemory * static_cast<double>(forest_.max_bytes);
  std::vector<std::pair<Total, std::size_t>> order;
  for (const Region& region : frontier_)
    order.emplace_back(best_first ? -region.bound : static_cast<Total>(region.path.size()),
                       order.size());
  // A single lane goes on where it was, as that is cheapest and the search is still short.
  const std::size_t count = std::min(order.size(), lanes * kRegionsPerLane);
  const auto dealt = order.end() - static_cast<std::ptrdiff_t>(count);
  if (lanes > 1) std::sort(order.begin(), order.end());

  std::vector<Stack> stacks(std::min<std::size_t>(lanes, count));
  Stack waiting;
  for (auto next = order.begin(); next != order.end(); ++next) {
    Stack& to = next < dealt ? waiting : stacks[(order.end() - next - 1) % stacks.size()];
    to.push_back(std::move(frontier_[next->second]));
  }
  frontier_ = std::move(waiting);
  return stacks;
}

// The regions nearest to the root wait longest and lose least by starting from it again.
void Tree::save_memory() {
  const auto closed = [&](const Region& region) { return region.bound >= goal.limit(); };
  frontier_.erase(std::remove_if(frontier_.begin(), frontier_.end(), closed), frontier_.end());
  std::size_t held = bytes();
  if (held <= forest_.max_bytes) return;
  std::stable_sort(frontier_.begin(), frontier_.end(),
                   [](const Region& a, const Region& b) { return a.path.size() < b.path.size(); });
  // The deepest keeps its own, or an ascent that outlasts a round would never end.
  for (std::size_t k = 0; k + 1 < frontier_.size() && held > forest_.max_bytes; ++k) {
    held -= frontier_[k].bytes();
    frontier_[k].warm.reset();
    held += frontier_[k].bytes();
  }
}

}  // namespace ugm
