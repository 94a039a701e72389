#include "collection/queries.hpp"

#include <mutex>
#include <queue>

#include "collection/count_filter.hpp"
#include "collection/sweep.hpp"

namespace ugm {
namespace {

constexpr int kCountedAtOnce = 1 << 15;    // graphs; fewer are not worth a thread
constexpr double kLeastGrowth = 1.0 / 16;  // of the radius, from one round to the next

// A pair's work rises steeply with its cutoff. So the nearest are sought in rounds, with a radius
// that grows until it holds enough. What a round finds of a pair depends on no other pair.
class RadiusSearch {
 public:
  RadiusSearch(const Graph& query, const SortedGraphs& graphs, const CollectionCosts& costs,
               std::size_t count, const Options& options)
      : graphs_(graphs), costs_(costs), count_(count), cutoff_(options.cutoff), sweep_(options) {
    query_.add(GraphView(query));
  }

  void run() {
    filter();
    double radius = -kInfinity;
    while (sweep_.status() == Status::kOptimal) {
      std::vector<Candidate*> open;
      for (Candidate& candidate : candidates_)
        if (candidate.verdict.status == Status::kCutoff && may_be_hit(candidate))
          open.push_back(&candidate);
      if (open.empty()) break;
      radius = next_radius(radius, open);
      const auto beyond = [&](const Candidate* own) { return own->verdict.lower_bound > radius; };
      open.erase(std::remove_if(open.begin(), open.end(), beyond), open.end());
      // In this order, those that would lose a tie are never verified.
      std::sort(open.begin(), open.end(), [](auto* a, auto* b) { return a->index < b->index; });
      verify(verify(open, radius), radius);
    }
  }

  Hits hits() {
    Hits hits;
    const Status ended = sweep_.status();
    for (const Candidate& candidate : candidates_) {
      const Status own = candidate.verdict.status;
      if (own == Status::kOptimal || !may_be_hit(candidate)) continue;
      if (hits.undecided.empty()) hits.status = ended == Status::kOptimal ? own : ended;
      hits.undecided.push_back(candidate.index);
    }
    std::sort(hits.undecided.begin(), hits.undecided.end());
    hits.indices.resize(nearest_.size());
    hits.distances.resize(nearest_.size());
    for (std::size_t k = nearest_.size(); k-- > 0; nearest_.pop())
      std::tie(hits.distances[k], hits.indices[k]) = nearest_.top();
    return hits;
  }

 private:
  struct Candidate {
    int index, stored;  // its place among those given, and in the store
    Verdict verdict;
  };

  void filter() {
    const RelaxedCosts& relaxed = costs_.relaxed;
    const std::int64_t limit = relaxed.units(cutoff_);
    const GraphStore& store = graphs_.store;
    const int size = static_cast<int>(store.size());
    std::vector<std::optional<std::vector<Candidate>>> parts((size + kCountedAtOnce - 1) /
                                                             kCountedAtOnce);
    const auto range = [&](std::size_t part) {
      const int first = static_cast<int>(part) * kCountedAtOnce;
      return std::pair(first, std::min(size, first + kCountedAtOnce));
    };
    sweep_.run(parts.size(), [&](Sweep::Worker& worker) {
      CountFilter counts(relaxed, query_, 0);
      for (std::size_t part; worker.take(part); worker.budget.check()) {
        std::vector<Candidate>& found = parts[part].emplace();
        for (auto [k, end] = range(part); k < end; ++k)
          if (const std::int64_t bound = counts.bound(store, k, limit); bound <= limit)
            found.push_back({graphs_.position[k], k, {relaxed.distance(bound)}});
          else if (counts.size_bound(store[k]) > limit)
            k = graphs_.size_end[k] - 1;
      }
    });
    for (std::size_t part = 0; part < parts.size(); ++part)
      if (parts[part])
        candidates_.insert(candidates_.end(), parts[part]->begin(), parts[part]->end());
      else
        for (auto [k, end] = range(part); k < end; ++k)
          candidates_.push_back({graphs_.position[k], k, {}});
  }

  bool may_be_hit(const Candidate& candidate) const {
    const double bound = candidate.verdict.lower_bound;
    return bound <= cutoff_ && bound < kInfinity &&
           (nearest_.size() < count_ || std::pair(bound, candidate.index) < nearest_.top());
  }

  // At least so large that the hits which are missing may lie within it.
  double next_radius(double radius, const std::vector<Candidate*>& open) const {
    const bool full = nearest_.size() == count_;
    const std::size_t missing = full ? 1 : count_ - nearest_.size();
    if (!full && open.size() <= missing) return cutoff_;
    std::vector<double> bounds;
    for (const Candidate* candidate : open) bounds.push_back(candidate->verdict.lower_bound);
    std::nth_element(bounds.begin(), bounds.begin() + (missing - 1), bounds.end());
    double next = bounds[missing - 1];
    if (radius > -kInfinity) {
      const double ordinary = std::min(costs_.nodes.ordinary, costs_.edges.ordinary);
      const double steps = std::floor(kLeastGrowth * std::abs(radius) / ordinary);
      next = std::max(next, radius + ordinary * std::max(1.0, steps));
    }
    return std::min(next, full ? nearest_.top().first : cutoff_);
  }

  // Returns those that have proved hard and were put off.
  std::vector<Candidate*> verify(const std::vector<Candidate*>& open, double radius) {
    std::vector<char> put_off(open.size());
    std::mutex mutex;
    sweep_.run(open.size(), [&](Sweep::Worker& worker) {
      Verifier verifier(costs_);
      for (std::size_t k; worker.take(k);) {
        auto& [index, stored, verdict] = *open[k];
        if (const std::lock_guard lock(mutex); !may_be_hit(*open[k])) continue;
        put_off[k] = !verifier.verify(query_[0], graphs_.store[stored], radius, worker.options,
                                      worker.budget, verdict);
        if (put_off[k]) continue;
        if (verdict.status == Status::kOptimal) {
          const std::lock_guard lock(mutex);
          if (verdict.distance <= cutoff_ && verdict.distance < kInfinity)
            nearest_.emplace(verdict.distance, index);
          if (nearest_.size() > count_) nearest_.pop();
        } else if (verdict.lower_bound > radius) {
          verdict.status = Status::kCutoff;
        } else if (verdict.status == Status::kCutoff) {  // only rounding keeps its bound down
          verdict.lower_bound = std::nextafter(radius, kInfinity);
        }
        if (verdict.hard) worker.budget.check();
      }
    });
    std::vector<Candidate*> hard;
    for (std::size_t k = 0; k < open.size(); ++k)
      if (put_off[k]) hard.push_back(open[k]);
    return hard;
  }

  GraphStore query_;
  const SortedGraphs& graphs_;
  const CollectionCosts& costs_;
  const std::size_t count_;
  const double cutoff_;
  Sweep sweep_;
  std::vector<Candidate> candidates_;
  std::priority_queue<std::pair<double, int>> nearest_;
};

}  // namespace

Hits nearest_graphs(const Graph& query, const SortedGraphs& graphs, const CollectionCosts& costs,
                    std::size_t count, const Options& options) {
  if (count == 0) return {};
  RadiusSearch search(query, graphs, costs, count, options);
  search.run();
  return search.hits();
}

}  // namespace ugm
