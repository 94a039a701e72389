// Whether a proof is in reach, and when a solve without a limit gives up on it.
#pragma once

#include <algorithm>
#include <optional>

#include "core/budget.hpp"
#include "search/bounds.hpp"

namespace ugm {

// Of the work that a proof still needs.
struct Forecast {
  double likely;
  double least;  // with a margin for all that may have misled it

  // An estimate from a search of this much work, whose root has left this relative gap.
  static Forecast of(double likely, Work basis, double relative_gap = 1);
  static Forecast never();
};

// Once a proof is out of reach, the heuristics *hunt*: they get most of the work, until they have
// dried up. That is so under any limit. Only without one does the solve end there, so a solve with
// a limit continues one without.
class Outlook {
 public:
  Outlook(Budget& budget, const Bounds& bounds);

  // From now on until `end`, the heuristics may hunt. If it `gives_up`, this sets the budget's
  // limit.
  void begin(const Model& model, bool gives_up);
  void end();

  // Whether the work has grown enough for a new forecast.
  bool due() const { return budget_.spent() >= due_; }
  // Replaces the last forecast, with nothing if there is no telling.
  void expect(std::optional<Forecast> forecast);
  void found_matching();
  // For heuristics that find all or nothing: they do not dry up before this much work.
  void be_patient(Work work) { least_work_ = std::max(least_work_, static_cast<double>(work)); }

  // While another engine is yet to be tried, a proof that is out of reach only calls for that
  // trial.
  void await_trial(bool waiting) { awaits_trial_ = waiting, decide(); }
  bool calls_for_trial() const { return awaits_trial_ && out_of_reach(); }

  bool hunting() const { return budget_.spent() < hunt_until_; }
  const std::optional<Forecast>& forecast() const { return forecast_; }
  // The time for the whole solve up to its proof, at the pace so far.
  std::optional<double> proof_seconds() const;

 private:
  bool out_of_reach() const;
  void decide();

  Budget& budget_;
  const Bounds& bounds_;
  bool begun_ = false, gives_up_ = false, awaits_trial_ = false;
  double earliest_ = 0;    // work, before a hunt
  double least_work_ = 0;  // before the heuristics have dried up
  std::optional<Forecast> forecast_;
  Work forecast_at_ = 0, due_, hunt_from_ = 0, hunt_until_ = 0;
  Work gained_at_ = 0;      // the work up to the last gain that counts,
  Sum gained_ = kInfinity;  // and its energy
};

}  // namespace ugm
