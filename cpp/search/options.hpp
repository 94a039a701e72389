// What a solve is asked, and what it answers.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "core/budget.hpp"
#include "model/model.hpp"

namespace ugm {

enum class Method { kAuto, kGm, kAmcf, kAmp, kTwoSided };

struct Progress {
  double seconds, lower_bound, energy;
  std::int64_t iterations;
};

struct Options {
  Method method = Method::kAuto;
  bool tighten = true, branch = true;
  std::optional<double> time_limit;  // with neither limit, a fixed amount of work is the limit
  std::optional<std::int64_t> max_iterations;
  double tolerance = 1e-6;
  std::optional<Labeling> initial;
  std::vector<std::pair<int, int>> fixed;  // (node, label)
  std::uint64_t seed = 0;
  std::string kernels;  // the name of an instruction set, or empty for the best
  // Either may end the solve by returning true. `interrupted` is asked every 20 ms.
  std::function<bool(const Progress&)> callback;
  std::function<bool()> interrupted;
  int threads = 1;
  double cutoff = kInfinity;  // the solve stops once no matching can have at most this energy
  std::size_t tree_bytes = 256 << 20;  // for the multipliers of the regions that wait in the tree

  // A method as Swoboda et al. give it: only its own rounding finds matchings, and there is no
  // momentum until triplets have been added.
  bool published() const {
    return method != Method::kAuto && method != Method::kTwoSided && !branch;
  }
};

struct Result {
  Labeling labels;
  double energy = kInfinity, lower_bound = -kInfinity, seconds = 0;
  Status status = Status::kStalled;
  std::int64_t iterations = 0;
  std::vector<Progress> history;
};

}  // namespace ugm
