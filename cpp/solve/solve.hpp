// The solver's entry points.
#pragma once

#include <exception>

#include "core/batch.hpp"
#include "include/ugm/ugm.hpp"
#include "search/monitor.hpp"

namespace ugm {

// Throws Infeasible if there is no matching, and std::invalid_argument for bad options.
Result solve(const Model& model, const Options& options);

// The same with a monitor of the caller's, whose model must be `as_counted`.
Result solve_with(const Model& model, const Options& options, Monitor& monitor);
// The same, but the monitor stays open. Returns why the search has ended.
Status search(const Model& model, const Options& options, Monitor& monitor);

// Under `matches`, a model in which any node may stay unmatched for free, unless it has prices.
std::optional<Model> as_counted(const Model& model, const Options& options);

// The options for a solve within another: its method and rules, with no start and no reports.
Options inner_options(const Options& outer);

struct InnerResult {
  std::optional<Labeling> labeling;
  Sum energy = kInfinity;
  Sum bound = kInfinity;  // infinite if there is no matching up to `wanted`
  Status status = Status::kOptimal;
  std::optional<Forecast> forecast;  // if it has not finished

  // No limit has cut it short.
  bool finished() const {
    return status == Status::kOptimal || status == Status::kCutoff || status == Status::kStalled;
  }
};

// Looks for the best matching up to `wanted`, within the outer solve's limits and this much work.
InnerResult solve_inside(const Model& model, Options options, const Sum& wanted, Monitor& outer,
                         Work work);

struct Job {
  const Model* model;  // null if there is nothing to solve
  double reading = 0;  // the seconds that its model has taken of its time limit
  std::optional<Result> result;
  std::exception_ptr error;
};

// Solves on `threads` threads while the caller asks `interrupted` every 20 ms, with the number of
// jobs that are answered. After an interruption or a job's error, the others are stopped.
void solve_all(std::vector<Job>& jobs, const Options& options, int threads,
               const std::function<bool(std::size_t)>& interrupted);

}  // namespace ugm
