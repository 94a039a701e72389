#include "search/outlook.hpp"

#include <algorithm>
#include <cmath>

#include "core/tuning.hpp"
#include "search/tuning.hpp"

namespace ugm {
namespace {

// Unlike std::pow, the same with every maths library.
double power(double base, int exponent) {
  double product = 1;
  while (exponent-- > 0) product *= base;
  return product;
}

}  // namespace

Forecast Forecast::of(double likely, Work basis, double relative_gap) {
  using namespace tuning::forecast;
  likely = std::min(likely, kNever);
  const double young = power(kMature / static_cast<double>(basis + 1), kYouthPower);
  const double narrow = power(std::max(1.0, kWideGap / std::abs(relative_gap)), kNarrownessPower);
  return {likely, likely / ((kLeastMargin + young) * narrow)};
}

Forecast Forecast::never() { return {tuning::forecast::kNever, tuning::forecast::kNever}; }

Outlook::Outlook(Budget& budget, const Bounds& bounds)
    : budget_(budget), bounds_(bounds), due_(tuning::forecast::kFirst) {}

void Outlook::begin(const Model& model, bool gives_up) {
  using namespace tuning::forecast;
  begun_ = true;
  gives_up_ = gives_up;
  const double pairs = 1.0 * model.nodes * model.labels;
  earliest_ = kSmallTrial / power(std::max(1.0, pairs / kSmallPairs), 4);
  least_work_ =
      std::max(std::min(kSmallPatience * power(pairs, 3), kMiddlePatience), kLargePatience * pairs);
}

void Outlook::end() {
  begun_ = false;
  decide();
  gives_up_ = false;
}

void Outlook::expect(std::optional<Forecast> forecast) {
  forecast_ = forecast;
  forecast_at_ = budget_.spent();
  due_ = std::max(tuning::forecast::kFirst,
                  forecast_at_ + forecast_at_ / tuning::forecast::kPerDoubling);
  decide();
}

// Small gains add up until they count.
void Outlook::found_matching() {
  if (gained_ - bounds_.energy() < tuning::forecast::kLeastGain * bounds_.gap()) return;
  gained_ = bounds_.energy();
  gained_at_ = budget_.spent();
  if (forecast_) decide();
}

bool Outlook::out_of_reach() const {
  return begun_ && bounds_.has_matching() && forecast_ && forecast_->least > tuning::kDefaultWork;
}

void Outlook::decide() {
  using namespace tuning::forecast;
  if (!out_of_reach() || awaits_trial_ || static_cast<double>(forecast_at_) < earliest_) {
    hunt_until_ = 0;
  } else {
    if (hunt_until_ == 0) hunt_from_ = budget_.spent();
    const double dry =
        std::max({least_work_, static_cast<double>(hunt_from_) + kHuntShare * least_work_,
                  kPatience * static_cast<double>(gained_at_)});
    hunt_until_ = 1 + static_cast<Work>(std::min<double>(dry, tuning::kDefaultWork));
  }
  if (gives_up_)
    budget_.set_limits(kInfinity, hunt_until_ > 0 ? hunt_until_ : tuning::kDefaultWork);
}

std::optional<double> Outlook::proof_seconds() const {
  if (!forecast_ || bounds_.closed()) return std::nullopt;
  const double spent = static_cast<double>(budget_.spent());
  const double total = static_cast<double>(forecast_at_) + forecast_->likely;
  if (total <= spent) return std::nullopt;  // it has been proved wrong
  return budget_.elapsed() * total / spent;
}

}  // namespace ugm
