#include "search/ledger.hpp"

namespace ugm {

double& Ledger::seconds_of(std::string_view engine) {
  for (auto& [name, seconds] : stats_.engines)
    if (name == engine) return seconds;
  return stats_.engines.emplace_back(engine, 0).second;
}

const char* Ledger::turn_to(const char* engine) {
  const double now = clock_.elapsed();
  if (engine_) seconds_of(engine_) += std::max(0.0, now - since_);
  since_ = now;
  if (engine) seconds_of(engine);
  return std::exchange(engine_, engine);
}

void Ledger::credit(std::string& finder, std::string_view method) const {
  finder = engine();
  if (engine_ && !method.empty()) finder += ": ";
  finder += method;
}

void Ledger::include(const Stats& inner) {
  for (const auto& [name, seconds] : inner.engines) {
    seconds_of(name) += seconds;
    since_ += seconds;
  }
  stats_.subproblems += inner.subproblems;
}

Stats Ledger::close() {
  stats_.work = clock_.spent();
  return std::move(stats_);
}

}  // namespace ugm
