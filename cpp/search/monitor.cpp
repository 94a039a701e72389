#include "search/monitor.hpp"

#include <algorithm>

#include "model/transform.hpp"

namespace ugm {
namespace {

constexpr Work kDefaultWork = 6'000'000'000;
constexpr std::size_t kHistoryRows = 4096;

Work work_limit(const Options& options) {
  return options.time_limit || options.max_iterations ? std::numeric_limits<Work>::max()
                                                      : kDefaultWork;
}

}  // namespace

Monitor::Monitor(const Model& model, const Options& options)
    : budget(options.time_limit.value_or(kInfinity), work_limit(options), [this] { poll(); }),
      model_(model),
      options_(options),
      best_(model.nodes, kUnmatched) {}

void Monitor::transpose() {
  transposed_ = true;
  best_ = inverted(best_, model_.labels);
}

bool Monitor::offer(const Labeling& labeling) {
  const Sum energy = model_.energy(transposed_ ? inverted(labeling, model_.nodes) : labeling);
  const bool better = energy.value() < kInfinity && energy - energy_ < 0;
  if (better) {
    best_ = labeling;
    energy_ = energy;
    record();
  }
  const auto groups = model_.pairs.groups.size() + model_.triples.groups.size();
  const Work products = model_.koopmans ? Work{model_.nodes} * model_.nodes : 0;
  budget.spend(200 + 25 * model_.nodes + 80 * static_cast<Work>(groups) + 4 * products);
  return better;
}

void Monitor::raise_bound(const Sum& bound) {
  if (!(bound - bound_ > 0)) return;
  bound_ = bound;
  record();
}

void Monitor::set_trivial_bound(const Sum& bound) {
  if (!trivial_) trivial_ = bound;
  raise_bound(bound);
}

void Monitor::set_linear_bound(const Sum& bound) {
  if (!linear_) linear_ = bound;
  raise_bound(bound);
}

void Monitor::count_iteration() {
  if (options_.max_iterations == iterations_) throw Halt{Status::kIterationLimit};
  ++iterations_;
}

double Monitor::allowed_gap() const {
  return has_matching() && linear_ ? options_.tolerance * std::max(0.0, energy_ - *linear_) : 0;
}

bool Monitor::within(double tolerance) const {
  return has_matching() && trivial_ && gap() <= tolerance * std::max(0.0, energy_ - *trivial_);
}

Progress Monitor::progress() const {
  double bound = bound_.value();
  if (Sum(bound) - bound_ > 0) bound = std::nextafter(bound, -kInfinity);  // round down
  if (has_matching() && gap() == 0) bound = energy_.value();
  return {budget.elapsed(), bound, energy_.value(), iterations_};
}

void Monitor::record() {
  if (history_.size() == kHistoryRows) {
    for (std::size_t k = 0; k < kHistoryRows / 2; ++k) history_[k] = history_[2 * k];
    history_.resize(kHistoryRows / 2);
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
  if (now - polled_ < 0.02) return;
  polled_ = now;
  if (options_.interrupted && options_.interrupted()) throw Halt{Status::kStopped};
  if (now - notified_ > 0.1) notify();
}

Result Monitor::result(Status status) {
  const Progress last = progress();
  history_.push_back(last);
  Result result;
  result.labels = transposed_ ? inverted(best_, model_.nodes) : best_;
  result.energy = last.energy;
  result.lower_bound = last.lower_bound;
  result.seconds = last.seconds;
  result.status = closed() || within(options_.tolerance) ? Status::kOptimal : status;
  result.iterations = iterations_;
  result.history = std::move(history_);
  return result;
}

}  // namespace ugm
