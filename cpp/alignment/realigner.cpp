#include "alignment/realigner.hpp"

#include "alignment/beam.hpp"
#include "alignment/fusion.hpp"
#include "alignment/growth.hpp"
#include "alignment/pieces.hpp"
#include "core/rough.hpp"

namespace ugm::align {

using namespace tuning::align;

Realigner::Realigner(const Aligner& aligner, std::uint64_t seed)
    : aligner_(aligner), graphs_(aligner.graphs), random_(seed), beam_width_(kFirstBeam) {}

// Each way gets an equal share of the work, and more for each time that it has gained.
Realigner::Way Realigner::next_way() const {
  const int ways = aligner_.small ? 1 : aligner_.whole_fits(kSlotBytes) ? 3 : 2;
  const auto claim = [&](int way) {
    const double first =
        way == kWhole ? aligner_.step_work() * aligner_.first_annealing().steps : 0;
    // For a network within another, small gains say little about which way will find it.
    if (aligner_.within)
      return (work_by_way_[way] + first) / (way == kShake || way == kBeam ? kMostFavour : 1);
    return (work_by_way_[way] + first) / std::min(1 + gains_by_way_[way], kMostFavour);
  };
  int next = 0;
  for (int way = 1; way < ways; ++way)
    if (claim(way) < claim(next)) next = way;
  return aligner_.within && claim(kBeam) < claim(next) ? kBeam : static_cast<Way>(next);
}

void Realigner::shake(Labeling& labeling) {
  const std::vector<int>& free = graphs_.free_nodes;
  const int count = static_cast<int>(free.size());
  const double share = kLeastShake + (kMostShake - kLeastShake) * random_.uniform();
  for (int k = 0; count > 1 && k <= count * share; ++k) {
    const int i = free[random_.below(count)], j = free[random_.below(count)];
    std::swap(labeling[i], labeling[j]);
  }
}

bool Realigner::stalled() const {
  return aligner_.dense && !aligner_.small && idle_runs_ >= kStalledRuns &&
         work_ - work_at_gain_ > work_at_gain_ - work_at_start_;
}

void Realigner::begin_run(Budget& budget) {
  if (!search_) search_ = aligner_.local_search(random_);
  if (stalled()) {
    // Half of the time from near the best of all, and else from anywhere.
    const bool near = random_.below(2) && !given_.empty();
    if (near) best_ = graphs_.from_model(given_);
    for (int k = near ? 1 : 8; k > 0; --k) shake(best_);
    best_value_ = -kInfinity;
    work_at_start_ = work_;
    polished_ = false;
  }
  ++idle_runs_;
  Labeling start = best_;
  double effort = kShortEffort;
  way_ = polished_ ? next_way() : kShake;
  if (way_ == kShake) {
    // The sparse search's own heat is its shake.
    if (polished_ && (aligner_.dense || aligner_.small)) shake(start);
    effort = 1;
  } else if (way_ == kBeam) {
    start = beam_search(graphs_, static_cast<std::size_t>(beam_width_), random_, budget);
    beam_width_ = std::min<double>(kBeamGrowth * beam_width_, kWidestBeam);
    effort = 0;
  } else {
    Piece piece = way_ == kWhole ? aligner_.whole() : choose_piece(graphs_, start, random_, budget);
    aligner_.anneal(std::move(piece), aligner_.random_annealing(random_), start, {budget}, random_);
  }
  search_->start_from(start, effort, budget);
  running_ = polished_ = true;
}

void Realigner::follow(const Labeling& best, Budget& budget) {
  if (!best_.empty() && (best == given_ || best.empty())) return;
  budget.spend(2 * (graphs_.flows + graphs_.distances));
  Labeling own = best.empty() ? by_weight(graphs_) : graphs_.from_model(given_ = best);
  const double value = graphs_.value(own);
  if (!best_.empty() && value <= record_ + graphs_.least_gain(value)) return;
  best_ = std::move(own);
  record_ = best_value_ = value;
  work_at_gain_ = work_, idle_runs_ = 0;
}

std::optional<Labeling> Realigner::step(const Labeling& best, Budget& budget) {
  follow(best, budget);
  const double least_gain = graphs_.least_gain(record_);
  bool found = false;
  const Work start = budget.spent(), length = std::min(kLongestStep, kShortestStep + work_ / 8);
  do {
    const Work spent = budget.spent();
    if (running_)
      running_ = search_->advance(budget);
    else
      begin_run(budget);
    work_by_way_[way_] += static_cast<double>(budget.spent() - spent);
    work_ += budget.spent() - spent;
    double gain = search_->value() - best_value_;
    if (gain > least_gain || (!running_ && gain >= 0)) {
      best_ = search_->labeling(), best_value_ = search_->value();
    } else if (!running_ && !aligner_.dense && !aligner_.small) {
      best_value_ += gain = fuse(graphs_, best_, search_->last(), budget);
    }
    if (gain > least_gain) work_at_gain_ = work_, idle_runs_ = 0;
    if (best_value_ > record_ + least_gain) record_ = best_value_, found = true;
    budget.spend(10);
  } while (budget.spent() - start < length && (running_ || !found));
  if (!found) return std::nullopt;
  ++gains_by_way_[way_];
  return graphs_.to_model(best_);
}

}  // namespace ugm::align
