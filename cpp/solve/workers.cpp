#include "solve/workers.hpp"

#include <map>

#include "solve/solve.hpp"
#include "solve/tuning.hpp"

namespace ugm {
namespace {

// A subproblem stays here until a report says what has become of it.
struct Outstanding {
  struct Share {
    std::vector<Subproblem> subproblems;
    double bound;
    std::int64_t iterations;  // that it may use
  };

  Frontier frontier() const {
    Frontier left{{}, closed};
    for (const auto& [bound, subproblem] : waiting) left.open.push_back(subproblem);
    for (const auto& [number, share] : sent)
      left.open.insert(left.open.end(), share.subproblems.begin(), share.subproblems.end());
    return left;
  }

  Sum bound() const {
    double least = waiting.empty() ? kInfinity : waiting.begin()->first;
    for (const auto& [number, share] : sent) least = std::min(least, share.bound);
    return std::min(closed, Sum(least));
  }

  void take_in(SavedSearch& saved) {
    closed = std::min(closed, Sum(saved.closed[0]) + saved.closed[1]);
    for (Subproblem& subproblem : saved.open)
      waiting.emplace(subproblem.bound, std::move(subproblem));
    saved.open.clear();
  }

  std::multimap<double, Subproblem> waiting;
  std::map<std::int64_t, Share> sent;
  Sum closed = kInfinity;
};

std::size_t decisions_in(const std::vector<Subproblem>& subproblems) {
  std::size_t count = subproblems.size();
  for (const Subproblem& each : subproblems) count += each.taken.size() + each.banned.size();
  return count;
}

class Dealer {
 public:
  Dealer(const Options& options, Monitor& monitor)
      : options_(options),
        monitor_(monitor),
        workers_(*options.workers),
        first_(monitor.snapshot()) {
    left_->take_in(first_);
    first_.closed = {kInfinity, 0};
    monitor.track([left = left_] { return left->frontier(); }, first_.engine);
  }

  void run() {
    while (!monitor_.bounds().closed() && !(left_->waiting.empty() && left_->sent.empty())) {
      monitor_.budget.check();
      if (monitor_.iterations_left() == 0) throw Halt{Status::kIterationLimit};
      deal();
      if (std::optional<Workers::Report> report = workers_.wait()) take(*report);
    }
  }

 private:
  void deal() {
    using namespace tuning::workers;
    const std::size_t capacity = workers_.capacity();
    const double seconds = monitor_.budget.seconds_left() - kReturnSeconds;
    while (left_->sent.size() < capacity && !left_->waiting.empty() && seconds > 0) {
      const std::size_t idle = capacity - left_->sent.size();
      Options options = inner_options(options_);
      options.time_limit = seconds;
      const std::int64_t free = monitor_.iterations_left() - promised_,
                         parts = static_cast<std::int64_t>(idle);
      if (free == 0) return;
      if (options.max_iterations)
        promised_ += *(options.max_iterations = (free + parts - 1) / parts);
      const auto each_has_done =
          static_cast<double>(monitor_.budget.spent()) / static_cast<double>(capacity);
      options.turn = stretch_ * std::clamp(static_cast<Work>(kTurnShare * each_has_done),
                                           kShortestTurn, kLongestTurn);
      options.resume = first_;
      options.resume->work += monitor_.budget.spent();
      options.seed += sent_;
      if (monitor_.bounds().has_matching()) options.resume->incumbent = monitor_.incumbent();
      const double bound = left_->waiting.begin()->first;
      options.resume->open = next_share(idle, capacity);
      left_->sent[sent_] = {options.resume->open, bound, options.max_iterations.value_or(0)};
      workers_.submit(sent_++, options);
    }
  }

  // Every few of those that wait, so that each share has large and small ones and some are left
  // for a worker that runs dry. The last is searched first.
  std::vector<Subproblem> next_share(std::size_t idle, std::size_t capacity) {
    using namespace tuning::workers;
    std::multimap<double, Subproblem>& waiting = left_->waiting;
    const bool wide = waiting.size() > kWideQueue * capacity / 4;
    const std::size_t stride = std::max(idle + 1, waiting.size() / kLargestShare + 1);
    std::vector<Subproblem> share;
    std::size_t place = 0;
    for (auto next = waiting.begin(); next != waiting.end();) {
      if (place++ % stride != 0) {
        ++next;
        continue;
      }
      share.push_back(std::move(next->second));
      next = waiting.erase(next);
    }
    if (!wide) std::reverse(share.begin(), share.end());
    return share;
  }

  void take(Workers::Report& report) {
    const Outstanding::Share share = std::move(left_->sent.extract(report.share).mapped());
    promised_ -= share.iterations;
    // Work that cannot be handed back, such as that on an independent part, needs a longer turn.
    if (decisions_in(report.left.open) == decisions_in(share.subproblems))
      stretch_ = std::min<Work>(2 * stretch_, 1 << 20);
    left_->take_in(report.left);
    Result done;
    done.iterations = report.iterations;
    done.stats = std::move(report.stats);
    monitor_.charge(done);
    if (report.left.incumbent) monitor_.offer(*report.left.incumbent, "workers");
    monitor_.raise_bound(left_->bound(), "workers");
  }

  const Options& options_;
  Monitor& monitor_;
  Workers& workers_;
  SavedSearch first_;  // without its subproblems
  std::shared_ptr<Outstanding> left_ = std::make_shared<Outstanding>();
  std::int64_t sent_ = 0, promised_ = 0;  // shares, and the iterations of those under way
  Work stretch_ = 1;
};

}  // namespace

void share_among_workers(const Model& model, const Options& options, Monitor& monitor) {
  options.workers->begin(model);
  Dealer(options, monitor).run();
  if (monitor.bounds().infeasible()) throw Infeasible("no matching keeps all the rules");
}

}  // namespace ugm
