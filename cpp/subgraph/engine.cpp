#include "subgraph/engine.hpp"

#include "core/batch.hpp"
#include "subgraph/tuning.hpp"

namespace ugm::subgraph {

Context::Context(const Instance& instance, const Options& options, Monitor& monitor)
    : instance(instance), options(options), monitor(monitor) {
  for (const auto& [node, label] : options.fixed) {
    if (label != kUnmatched) rules.taken.push_back({node, label});
    for (int other = 0; label == kUnmatched && other < instance.pair().two.size(); ++other)
      rules.banned.push_back({node, other});
  }
  for (const auto& [node, label] : options.forbidden)
    if (label != kUnmatched) rules.banned.push_back({node, label});
}

std::vector<Branch> open_branches(Context& context) {
  std::vector<Branch> open;
  for (Subproblem& saved : context.monitor.open_subproblems()) {
    for (const auto* list : {&saved.taken, &saved.banned})
      for (Assignment assignment : *list)
        if (assignment.label == kUnmatched) throw BadSavedSearch("it is damaged: a label is -1");
    const double bound = std::clamp<double>(context.instance.total() - saved.bound, kDeadEnd.bound,
                                            context.instance.total());
    open.push_back({std::move(saved.taken), std::move(saved.banned), static_cast<int>(bound)});
  }
  return open;
}

Rounds::Rounds(Context& context, Spaces spaces, std::vector<Branch> open)
    : context_(context),
      instance_(context.instance),
      spaces_(std::move(spaces)),
      waiting_(std::move(open)),
      resumed_(context.options.resume ? context.options.resume->work : 0) {}

void Rounds::let_monitor_track() {
  context_.monitor.track(
      [self = shared_from_this(), total = instance_.total()] {
        Frontier left;
        for (Branch& branch : self->open())
          left.open.push_back({std::move(branch.taken), std::move(branch.banned),
                               static_cast<double>(total - branch.bound)});
        return left;
      },
      context_.monitor.ledger.engine());
}

std::vector<Branch> Rounds::open() const {
  std::vector<Branch> open = waiting_;
  for (const auto& lane : searchers_)
    if (lane->descent) lane->descent->add_open(open);
  return open;
}

// No value up to this one is of interest.
int Rounds::best() const {
  const double wanted = std::floor(context_.monitor.bounds().wanted().value());
  const double total = instance_.total();
  return static_cast<int>(std::clamp(total - wanted - 1, -1.0, total));
}

bool Rounds::run(Work work) {
  Monitor& monitor = context_.monitor;
  const Work end = monitor.budget.spent() + work;
  while (!monitor.bounds().closed()) {
    if (context_.limit > 0 && context_.listed.size() == context_.limit) break;
    if (monitor.budget.spent() >= end) return false;
    monitor.budget.check();
    monitor.pause_if_due(searched_);
    monitor.count_iterations();
    if (const double energy = monitor.bounds().energy().value();
        instance_.total() - energy > incumbent_.value)
      incumbent_ = {instance_.total() - static_cast<int>(energy), monitor.incumbent()};
    if (!mirrors_ && context_.limit == 0 &&
        (resumed_ + searched_) / tuning::subgraph::kSearchPerSymmetry >=
            mirrors_work(instance_.pair()))
      mirrors_.emplace(instance_.pair(), context_.rules, monitor.budget);
    if (monitor.outlook.due()) look_ahead();
    deal();
    const bool brief = plan_round() < tuning::subgraph::kWorkForThreads;
    const std::size_t count = searchers_.size();
    run_batch(
        count + divers_.size(), brief ? 1 : context_.options.threads,
        [&, enough = best()](std::size_t k, const Stopped&) {
          if (monitor.budget.seconds_left() > 0)
            work_on(k < count ? *searchers_[k] : *divers_[k - count], k >= count, enough);
        },
        [] { return false; });
    gather();
  }
  return true;
}

void Rounds::look_ahead() {
  Monitor& monitor = context_.monitor;
  if (context_.limit > 0 || monitor.is_share()) return;
  if (!probes_) probes_.emplace(instance_.pair(), spaces_.make(), context_.rules);
  const Work spent = monitor.budget.spent();
  const std::optional<double> whole =
      probes_->estimate(best(), mirrors_ ? &*mirrors_ : nullptr, spent, monitor.budget);
  // What was searched for a worse incumbent may have been more than the whole is now.
  const double searched = static_cast<double>(resumed_ + searched_);
  if (!whole || !rival || *whole <= searched) return monitor.outlook.expect(std::nullopt);
  const Forecast own =
      Forecast::of((*whole - searched) * (1 + tuning::subgraph::kDiveShare), spent);
  monitor.outlook.expect(
      Forecast{std::min(own.likely, rival->likely), std::min(own.least, rival->least)});
}

// The lanes share the branches that wait. One that has none gets some of another's.
void Rounds::deal() {
  using namespace tuning::subgraph;
  const double room = std::max(1.0, kLaneBytes / (spaces_.bytes + 1));
  const double due = 1 + static_cast<double>(searched_ / kWorkPerLane);
  while (searchers_.size() < std::min({room, due, double{kSearchers}}))
    searchers_.push_back(std::make_unique<Lane>());
  const std::size_t divers = std::min<std::size_t>(kDivers, (searchers_.size() + 3) / 4);
  while (context_.limit == 0 && searched_ > kBeforeDives && divers_.size() < divers) {
    divers_.push_back(std::make_unique<Lane>());
    divers_.back()->seed = Random(context_.options.seed + resumed_).next() + divers_.size();
  }

  const int enough = best();
  std::size_t giver = 0;
  for (std::size_t k = 0; k < kQueue * searchers_.size() && !waiting_.empty(); ++k) {
    std::vector<Branch>& queue = searchers_[k % searchers_.size()]->queue;
    queue.insert(queue.begin(), std::move(waiting_.back()));
    waiting_.pop_back();
  }
  for (const auto& lane : searchers_)
    for (std::size_t k = 0; !lane->busy() && k < searchers_.size(); ++k)
      if (auto& other = searchers_[giver++ % searchers_.size()]->descent)
        if (std::optional<Branch> branch = other->give_away(enough))
          lane->queue.push_back(std::move(*branch));
}

// Dives get more of the work while they find better matchings. Returns the round's work.
Work Rounds::plan_round() {
  using namespace tuning::subgraph;
  const Work slice = std::clamp((resumed_ + searched_) / 4, kShortestSlice, kLongestSlice);
  Work work = 0;
  for (const auto& lane : searchers_) work += lane->slice = lane->busy() ? slice : 0;
  if (divers_.empty()) return work;
  if (context_.monitor.outlook.hunting()) {
    for (const auto& lane : searchers_) lane->slice /= kHuntingCut;
    for (const auto& lane : divers_) lane->slice = slice;
    return slice * static_cast<Work>(divers_.size());
  }
  const double share = instance_.question().embedding ? kRestartShare : kDiveShare;
  const Work due = static_cast<Work>(share * static_cast<double>(searched_ + work)) +
                   std::min(searched_, kEarlyDives + kPatience * dived_at_gain_) - dived_;
  const Work each = std::clamp<Work>(due, 0, work) / static_cast<Work>(divers_.size());
  for (const auto& lane : divers_) work += lane->slice = each;
  return work;
}

void Rounds::work_on(Lane& lane, bool diving, int best) {
  if (lane.slice == 0) return;
  const Mirrors* mirrors = mirrors_ ? &*mirrors_ : nullptr;
  if (!lane.space) lane.space = spaces_.make();
  Space& space = *lane.space;
  const Work until = space.work + lane.slice;
  if (diving) {
    if (!lane.dives) lane.dives.emplace(instance_, space, context_.rules, lane.seed);
    lane.found = lane.dives->run(incumbent_, mirrors, until);
    return;
  }
  if (!lane.descent) lane.descent.emplace(space, context_.rules);
  lane.descent->mirrors = mirrors;
  for (Descent& descent = *lane.descent; lane.busy() && space.work < until;) {
    if (!descent.busy()) {
      if (lane.queue.back().bound > best)
        descent.start(std::move(lane.queue.back()), instance_.pair().one.size(),
                      instance_.pair().two.size());
      lane.queue.pop_back();
    }
    // Whatever the start has cost, the search gets on.
    if (!descent.advance(best, std::max(until, space.work + lane.slice / 8))) continue;
    Labeling labeling = descent.leaf();
    if (context_.limit > 0) {
      space.work += 100 + 10 * static_cast<Work>(labeling.size());
      lane.listed.push_back(std::move(labeling));
      if (context_.listed.size() + lane.listed.size() >= context_.limit) return;
      continue;
    }
    space.work += instance_.value_work();
    if (const int value = instance_.value(labeling); value > best)
      lane.found = {best = value, std::move(labeling)};
  }
}

// Nothing here may halt the search before the monitor has the best matching.
void Rounds::gather() {
  Monitor& monitor = context_.monitor;
  const Lane* finder = nullptr;
  int highest = best(), bound = kDeadEnd.bound;
  for (const auto* lanes : {&searchers_, &divers_})
    for (const auto& lane : *lanes) {
      for (Branch& branch : lane->queue) waiting_.push_back(std::move(branch));
      lane->queue.clear();
      if (!lane->space) continue;
      const Work work = lane->space->work - std::exchange(lane->counted, lane->space->work);
      (lane->dives ? dived_ : searched_) += work;
      monitor.budget.owe(work);
      if (lane->found.value > highest) highest = (finder = lane.get())->found.value;
      for (Labeling& labeling : lane->listed)
        if (context_.listed.size() < context_.limit) context_.listed.push_back(std::move(labeling));
      lane->listed.clear();
      if (!lane->descent) continue;
      monitor.ledger.count_subproblems(std::exchange(lane->descent->branches, 0));
      bound = std::max(bound, lane->descent->bound());
    }
  for (const Branch& branch : waiting_) bound = std::max(bound, branch.bound);
  if (finder) {
    if (finder->dives) dived_at_gain_ = dived_;
    monitor.offer(finder->found.labeling, finder->dives ? "dives" : spaces_.name);
  }
  monitor.raise_bound(bound > best() ? instance_.total() - bound : kInfinity, spaces_.name);
}

}  // namespace ugm::subgraph
