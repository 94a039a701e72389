// Keeps account of which engine runs, for how long, and what it finds.
#pragma once

#include <string_view>

#include "core/budget.hpp"

namespace ugm {

class Ledger {
 public:
  // While it lives, time and findings go to the named engine.
  class Entry {
   public:
    Entry(Ledger& ledger, const char* engine) : ledger_(ledger), outer_(ledger.turn_to(engine)) {}
    Entry(const Entry&) = delete;
    ~Entry() { ledger_.turn_to(outer_); }

   private:
    Ledger& ledger_;
    const char* outer_;
  };

  explicit Ledger(const Budget& clock) : clock_(clock) {}

  void found_matching(std::string_view method) { credit(stats_.matching_by, method); }
  void found_bound(std::string_view method) {
    if (!finishing) credit(stats_.bound_by, method);
  }
  void count_subproblems(std::int64_t count) { stats_.subproblems += count; }
  // Adds what another solve has done on this one's behalf.
  void include(const Stats& inner);

  const char* engine() const { return engine_ ? engine_ : ""; }
  // The engine that has found the bound, or "".
  std::string_view bounding_engine() const {
    return std::string_view(stats_.bound_by).substr(0, stats_.bound_by.find(':'));
  }
  Stats close();

  // While an engine's ties are settled on a finer grid, that engine keeps the credit for the bound.
  bool finishing = false;

 private:
  const char* turn_to(const char* engine);
  double& seconds_of(std::string_view engine);
  void credit(std::string& finder, std::string_view method) const;

  const Budget& clock_;
  Stats stats_;
  const char* engine_ = nullptr;
  double since_ = 0;
};

}  // namespace ugm
