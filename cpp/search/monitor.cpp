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
      certificate_(options.tolerance, options.cutoff) {}

void Monitor::transpose() {
  transposed_ = true;
  if (certificate_.has_matching()) best_ = inverted(best_, model_.labels);
}

bool Monitor::offer(const Labeling& labeling) {
  const Sum energy = model_.energy(transposed_ ? inverted(labeling, model_.nodes) : labeling);
  const bool better = certificate_.lower_energy(energy);
  if (better) {
    for (Certificate& outer : outer_) outer.lower_energy(energy);
    best_ = labeling;
    record();
  }
  budget.spend(energy_work());
  return better;
}

Work Monitor::energy_work() const {
  const auto groups = model_.pairs.groups.size() + model_.triples.groups.size();
  const auto links = model_.networks ? model_.networks->flow.links() : 0;
  return 200 + 25 * Work{model_.nodes} + static_cast<Work>(80 * groups + 8 * links);
}

void Monitor::raise_bound(const Sum& bound) {
  if (certificate_.raise_bound(bound) && outer_.empty()) record();
}

void Monitor::calibrate(const Scale& scale, const Sum& base) {
  certificate_.calibrate(scale, base);
  raise_bound(base);
}

Sum Monitor::bound_of_case(const std::function<void()>& search) {
  outer_.push_back(certificate_);
  search();
  const Sum bound = std::exchange(certificate_, outer_.back()).bound();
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

Progress Monitor::progress() const {
  return {budget.elapsed(), whole().lower_bound(), whole().energy().value(), iterations_};
}

void Monitor::record() {
  if (history_.size() == tuning::kHistoryRows) {
    for (std::size_t k = 0; k < history_.size() / 2; ++k) history_[k] = history_[2 * k];
    history_.resize(history_.size() / 2);
  }
  history_.push_back(progress());
  notify();
}

void Monitor::notify() {
  if (!options_.callback) return;
  const Progress now = progress();
  notified_ = now.seconds;
  if (options_.callback(now)) throw Halt{Status::kStopped};
}

void Monitor::poll() {
  const double now = budget.elapsed();
  if (now - polled_ < tuning::kPollSeconds) return;
  polled_ = now;
  if (options_.interrupted && options_.interrupted()) throw Halt{Status::kStopped};
  if (now - notified_ > tuning::kCallbackSeconds) notify();
}

Result Monitor::result(Status status) {
  const Progress last = progress();
  history_.push_back(last);
  Result result;
  result.labels = transposed_ ? inverted(best_, model_.nodes) : best_;
  result.labels.resize(model_.nodes, kUnmatched);
  result.energy = last.energy;
  result.lower_bound = last.lower_bound;
  result.seconds = last.seconds;
  result.status = whole().optimal()         ? Status::kOptimal
                  : whole().beyond_cutoff() ? Status::kStopped
                                            : status;
  result.iterations = iterations_;
  result.history = std::move(history_);
  return result;
}

}  // namespace ugm
