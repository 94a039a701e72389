// What every part of a solve shares: the incumbent and the bounds, the limits and the reports.
#pragma once

#include "core/poller.hpp"
#include "model/subproblem.hpp"
#include "search/bounds.hpp"
#include "search/ledger.hpp"
#include "search/outlook.hpp"

namespace ugm {

// What is left of a search. Whatever it has closed has an energy of at least `closed`.
struct Frontier {
  std::vector<Subproblem> open;
  Sum closed = kInfinity;
};

// Thrown to hand the frontier over, to the workers or from one of them.
struct Pause {};

class Monitor {
 public:
  Monitor(const Model& model, const Options& options);
  // For a solve within another. It has the outer's deadline and Ctrl-C, and at most this much work.
  Monitor(const Model& model, const Options& options, Monitor& outer, Work work);
  Monitor(const Monitor&) = delete;

  // From here on, labelings and subproblems are those of the transposed model, or no longer are.
  void set_transposed(bool transposed);

  // Keeps the labeling if it is a matching that keeps the user's rules and beats the incumbent.
  bool offer(const Labeling& labeling, std::string_view method);
  // No matching up to the bounds' `wanted` has less than this energy.
  void raise_bound(const Sum& bound, std::string_view method);
  // Each energy is `reference` plus a multiple of the scale's unit, if it has one.
  void calibrate(const Scale& scale, const Sum& reference) { bounds_.calibrate(scale, reference); }
  // Runs a search of only some of the matchings, and returns the bound that it proves for them.
  Sum bound_of_case(const std::function<void()>& search);

  bool keeps_rules(const Labeling& labeling) const;  // in the user's indices
  const Bounds& bounds() const { return bounds_; }
  const Labeling& incumbent() const { return incumbent_; }  // empty while there is no matching
  Labeling user_incumbent() const;                          // the same, never transposed
  Work energy_work() const;                                 // to evaluate a labeling

  // Limits.
  std::int64_t iterations_left() const;
  void count_iterations(std::int64_t count = 1);  // halts if there are not so many left
  // From here until the outlook's `end`, a solve without a limit may give up early.
  void watch_outlook();
  void poll();  // halts if the user has stopped the solve
  // Counts what another solve has done for this one. The next check of the limits may halt.
  void charge(const Result& inner);

  // Saving, and going on from a saved search.
  bool saved() const { return outer_.empty() && (options_.save || options_.workers); }
  bool resumed() const { return options_.resume && options_.resume->work > 0; }
  bool is_share() const { return options_.turn > 0; }  // of a worker
  bool has_branched() const;                           // in the search that it goes on from
  // Whether it is time to turn to the tree, so that a solve under a short limit still gets on.
  bool hurried() const;
  // Takes the incumbent and the bound of the saved search. Refuses one of another problem.
  void resume();
  // The subproblems that a tree has to search: the saved ones, or the whole problem.
  std::vector<Subproblem> open_subproblems();
  // From now on, this tells what is left of the search, which that engine has made.
  void track(std::function<Frontier()> frontier, std::string engine);
  SavedSearch snapshot() const;
  // Throws Pause if a tree that has had this much work is to be handed over.
  void pause_if_due(Work in_tree) const;
  bool may_pause = true;

  // `status` is the reason for stopping, which counts only if the gap is open.
  Result result(Status status);

  Budget budget;
  Ledger ledger{budget};
  Outlook outlook{budget, bounds_};

 private:
  const Bounds& whole() const { return outer_.empty() ? bounds_ : outer_.front(); }
  Progress progress() const;
  void record();
  void notify();

  const Model& model_;
  const Options& options_;
  const Allowed allowed_;
  Poller poller_{options_.interrupted};
  Monitor* parent_ = nullptr;
  bool transposed_ = false, scanned_for_integers_ = false;
  Labeling incumbent_;
  Bounds bounds_;
  std::vector<Bounds> outer_;  // of the searches that the running one is a case of
  std::int64_t iterations_ = 0;
  std::vector<Progress> history_;
  double notified_ = 0, saved_ = 0;

  std::uint64_t fingerprint_ = 0;
  Sum set_aside_ = kInfinity;  // the bound of what the saved search had closed
  std::function<Frontier()> frontier_;
  std::string frontier_engine_;
};

}  // namespace ugm
