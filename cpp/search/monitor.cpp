#include "search/monitor.hpp"

#include "core/tuning.hpp"
#include "model/networks.hpp"
#include "model/transform.hpp"

namespace ugm {

Monitor::Monitor(const Model& model, const Options& options)
    : budget(options.time_limit.value_or(kInfinity),
             options.time_limit || options.max_iterations ? kEndless : tuning::kDefaultWork,
             [this] { poll(); }),
      model_(model),
      options_(options),
      allowed_(subproblem_of(options)),
      bounds_(options.tolerance, options.cutoff) {}

Monitor::Monitor(const Model& model, const Options& options, Monitor& outer, Work work)
    : Monitor(model, options) {
  parent_ = &outer;
  budget.set_limits(outer.budget.seconds_left(), work);
  if (const double ordinary = outer.bounds().scale().ordinary; ordinary > 0)
    bounds_.limit_ordinary(ordinary);
}

void Monitor::set_transposed(bool transposed) {
  if (std::exchange(transposed_, transposed) != transposed && bounds_.has_matching())
    incumbent_ = inverted(incumbent_, transposed ? model_.labels : model_.nodes);
}

Labeling Monitor::user_incumbent() const {
  return transposed_ ? inverted(incumbent_, model_.nodes) : incumbent_;
}

bool Monitor::keeps_rules(const Labeling& labeling) const {
  return allowed_(labeling) && keeps_coupling_rules(labeling, options_);
}

bool Monitor::offer(const Labeling& labeling, std::string_view method) {
  const Labeling turned = transposed_ ? inverted(labeling, model_.nodes) : Labeling();
  const Labeling& given = transposed_ ? turned : labeling;
  const Sum energy = model_.energy(given);
  const bool better = energy < bounds_.energy() && keeps_rules(given);
  if (better) {
    incumbent_ = labeling;
    bounds_.lower_energy(energy);
    for (Bounds& outer : outer_) outer.lower_energy(energy);
    ledger.found_matching(method);
    outlook.found_matching();
    record();
  }
  budget.spend(energy_work());
  return better;
}

Work Monitor::energy_work() const {
  const auto groups = model_.pairs.groups.size() + model_.triples.groups.size();
  const auto links = model_.networks ? links_to_price(*model_.networks) : 0;
  return 200 + 25 * Work{model_.nodes} + static_cast<Work>(80 * groups + 8 * links);
}

void Monitor::raise_bound(const Sum& bound, std::string_view method) {
  if (bounds_.scale().unit == 0 && !std::exchange(scanned_for_integers_, true) &&
      model_.has_integer_costs())
    bounds_.assume_integers();
  if (!bounds_.raise_bound(std::min(bound, set_aside_)) || !outer_.empty()) return;
  ledger.found_bound(method);
  record();
}

Sum Monitor::bound_of_case(const std::function<void()>& search) {
  outer_.push_back(bounds_);
  search();
  const Sum bound = std::exchange(bounds_, outer_.back()).bound();
  outer_.pop_back();
  return bound;
}

std::int64_t Monitor::iterations_left() const {
  return options_.max_iterations.value_or(kEndless) - iterations_;
}

void Monitor::count_iterations(std::int64_t count) {
  if (count > iterations_left()) throw Halt{Status::kIterationLimit};
  iterations_ += count;
}

// An outer solve decides for itself, and whoever saves or shares a search wants the proof.
void Monitor::watch_outlook() {
  if (parent_ || options_.resume) return;
  outlook.begin(model_, !options_.time_limit && !options_.max_iterations && !saved());
}

void Monitor::charge(const Result& inner) {
  iterations_ += inner.iterations;
  budget.take_over(inner.stats.work);
  ledger.include(inner.stats);
}

Progress Monitor::progress() const {
  return {budget.elapsed(), whole().lower_bound(), whole().energy().value(), iterations_,
          outlook.proof_seconds()};
}

void Monitor::record() {
  constexpr std::size_t kFirstRows = 4;
  if (history_.size() == tuning::kHistoryRows) {
    for (std::size_t k = 0; k < history_.size() / 2; ++k) history_[k] = history_[2 * k];
    history_.resize(history_.size() / 2);
  }
  if (history_.empty()) history_.reserve(kFirstRows);
  history_.push_back(progress());
  notify();
}

void Monitor::notify() {
  if (!options_.callback) return;
  const Progress now = progress();
  notified_ = now.seconds;
  const Pace own([] {});  // what the callback does must not poll this solve
  if (options_.callback(now)) poller_.stop();
}

void Monitor::poll() {
  if (parent_) return parent_->poll();
  const double now = budget.elapsed();
  if (!poller_.poll(now)) return;
  if (now - notified_ > tuning::kCallbackSeconds) notify();
  if (!options_.save || now - saved_ < tuning::kSaveSeconds) return;
  saved_ = now;
  options_.save(snapshot());
}

Result Monitor::result(Status status) {
  const Progress last = progress();
  history_.push_back(last);
  Result result;
  result.labels = user_incumbent();
  result.labels.resize(model_.nodes, kUnmatched);
  result.energy = last.energy;
  result.lower_bound = last.lower_bound;
  result.seconds = last.seconds;
  result.status = whole().beyond_cutoff() ? Status::kCutoff
                  : whole().optimal()     ? Status::kOptimal
                                          : status;
  result.iterations = iterations_;
  result.history = std::move(history_);
  result.stats = ledger.close();
  result.stats.proof_seconds = last.proof_seconds;
  return result;
}

}  // namespace ugm
