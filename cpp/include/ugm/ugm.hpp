// Graph matching with a proof of how good the answer is. This header is the C++ interface.
//
// Each of n nodes takes one of m labels or none, no label is taken twice, and the sum of the costs
// is least. Bad input throws std::invalid_argument, which names the cause.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace ugm {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr int kUnmatched = -1;

// The label of each node, or kUnmatched.
using Labeling = std::vector<int>;

// No matching exists.
struct Infeasible : std::invalid_argument {
  explicit Infeasible(const std::string& cause)
      : std::invalid_argument("infeasible: " + cause), why(cause) {}

  std::string why;
};

// A saved search is damaged, or belongs to another problem.
struct BadSavedSearch : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

enum class Method { kAuto, kGm, kAmcf, kAmp, kTwoSided, kSemidefinite };

// Whether it is one of the three decompositions.
constexpr bool passes_messages(Method method) {
  return method == Method::kGm || method == Method::kAmcf || method == Method::kAmp;
}

enum class Status { kOptimal, kTimeLimit, kIterationLimit, kStalled, kStopped, kCutoff };

// A node with one of its labels, or with kUnmatched.
struct Assignment {
  int node, label;
};

// The matchings that have all of some assignments and none of some others.
struct Subproblem {
  std::vector<Assignment> taken, banned;
  double bound = -kInfinity;  // on their energy
  // Set by the search while it may still ban all mirror images of an assignment at once.
  bool symmetric = false;
};

// A search that has stopped, as plain data. Some best matching is the incumbent, or lies in an open
// subproblem whose bound holds for it, or has an energy of at least `closed`.
struct SavedSearch {
  std::uint64_t problem = 0;  // a hash of the costs, `fixed`, `forbidden` and `matches`
  std::optional<Labeling> incumbent;
  std::vector<Subproblem> open;
  std::array<double, 2> closed{kInfinity, 0};  // their sum
  std::string engine;                          // that made the subproblems
  std::int64_t work = 0;                       // of all solves so far
};

struct Progress {
  double seconds, lower_bound, energy;
  std::int64_t iterations;
  std::optional<double> proof_seconds = {};  // as in Stats
};

class Workers;

struct Options {
  Method method = Method::kAuto;
  bool tighten = true;  // add triplet factors where the relaxation is loose
  bool branch = true;   // close the remaining gap by branch and bound
  // With neither limit, a solve ends after a fixed amount of work, or sooner if no proof is in
  // reach.
  std::optional<double> time_limit;  // seconds
  std::optional<std::int64_t> max_iterations;
  double tolerance = 1e-6;  // the gap that is optimal, relative to an ordinary cost difference
  std::optional<Labeling> initial;         // the result is never worse
  std::vector<std::pair<int, int>> fixed;  // (node, label)
  std::vector<std::pair<int, int>> forbidden;
  // The least and the most nodes that are matched, in place of the whole smaller side.
  std::optional<std::pair<int, int>> matches;
  // Any other rule that a matching must keep. Those that break it are ruled out one by one.
  std::function<bool(const Labeling&)> rule;
  std::uint64_t seed = 0;
  std::string kernels;  // the name of an instruction set, or empty for the best
  // Either may end the solve by returning true. `interrupted` is asked every 20 ms.
  std::function<bool(const Progress&)> callback;
  std::function<bool()> interrupted;
  int threads = 1;            // the answer is the same for any number
  double cutoff = kInfinity;  // the solve stops once no matching can have at most this energy
  std::size_t tree_bytes = 256 << 20;  // for the multipliers of the regions that wait in the tree

  std::optional<SavedSearch> resume;
  std::function<void(const SavedSearch&)> save;  // at the start, every minute and at the end
  // If not 0, the search is one worker's share. It stops after about this much work in its tree.
  std::int64_t turn = 0;
  Workers* workers = nullptr;  // of the Python package's executor

  // A method as Swoboda et al. give it: only its own rounding finds matchings, and there is no
  // momentum until triplets have been added.
  bool published() const { return passes_messages(method) && !branch; }
};

// What a solve has done.
struct Stats {
  std::vector<std::pair<std::string, double>> engines;  // with their seconds, as they first ran
  std::int64_t subproblems = 0;                         // that were searched in a tree
  std::int64_t work = 0;                                // counted; a unit takes about a nanosecond
  std::string matching_by, bound_by;                    // "engine" or "engine: method"
  // An estimate of the time limit that a proof needs, if the gap is open and there is one yet.
  std::optional<double> proof_seconds;
};

struct Result {
  Labeling labels;
  double energy = kInfinity;        // of `labels`; infinite if a limit came before any matching
  double lower_bound = -kInfinity;  // no matching has a lower energy, whatever the status
  double seconds = 0;
  Status status = Status::kStalled;
  std::int64_t iterations = 0;
  std::vector<Progress> history;
  Stats stats;
};

struct Model;

// Costs that have been checked. They never change, so copies are cheap and threads may share one.
// A cost of kInfinity forbids, and repeated terms add up.
class Problem {
 public:
  using Matrix = std::vector<std::vector<double>>;  // by rows

  struct Candidate {
    int node, label;
    double cost;
  };
  struct Pair {  // paid when node i takes label s and j takes t
    int i, s, j, t;
    double cost;
  };
  struct Triple {
    int i, s, j, t, k, u;
    double cost;
  };
  struct Terms {
    std::vector<Pair> pairs;
    std::vector<Triple> triples;
    // Each node's cost of staying unmatched. Without these, the whole smaller side is matched.
    std::optional<std::vector<double>> unmatched_cost;
  };

  static Problem from_terms(const Matrix& unary, const Terms& terms = {});
  // Allows only the listed candidates, which may come in any order.
  static Problem from_terms(int nodes, int labels, std::vector<Candidate> unary,
                            const Terms& terms = {});
  // The sum of flow[i][j] * distance[p[i]][p[j]], over the permutations p.
  static Problem from_qap(const Matrix& flow, const Matrix& distance);
  // A plain .dd file of one problem. Throws std::runtime_error if it cannot be read at all.
  static Problem read(const std::string& path);

  Problem(const Problem&) = default;  // and no move, which would leave an empty one behind
  Problem& operator=(const Problem&) = default;

  int nodes() const;
  int labels() const;
  // Infinite if the labeling is forbidden, repeats a label or matches too few.
  double energy(const Labeling& labeling) const;

 private:
  explicit Problem(Model model);
  friend Result solve(const Problem& problem, const Options& options);

  std::shared_ptr<const Model> model_;
};

// Finds the matching of least energy, and a lower bound that proves it. Throws Infeasible if there
// is no matching. Without a time limit, the same input gives the same answer.
Result solve(const Problem& problem, const Options& options = {});

}  // namespace ugm
