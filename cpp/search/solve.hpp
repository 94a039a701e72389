// The solver's entry points.
#pragma once

#include <exception>

#include "core/batch.hpp"
#include "include/ugm/ugm.hpp"
#include "model/model.hpp"

namespace ugm {

// Throws Infeasible if there is no matching, and std::invalid_argument for bad options.
Result solve(const Model& model, const Options& options);

struct Job {
  const Model* model;
  Options options;
  Result result;
  std::exception_ptr error;
  bool answered = false;
};

// Solves on `threads` threads while the caller asks `interrupted` every 20 ms, with the number of
// jobs that are answered. After an interruption or a job's error, the others are stopped.
void solve_all(std::vector<Job>& jobs, int threads,
               const std::function<bool(std::size_t)>& interrupted);

}  // namespace ugm
