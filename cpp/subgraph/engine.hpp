// The search for subgraphs, in rounds. In each, some lanes search their branches and others dive,
// all for a counted amount of work. So the answer is the same on any number of threads.
#pragma once

#include "search/monitor.hpp"
#include "subgraph/dives.hpp"
#include "subgraph/probes.hpp"

namespace ugm::subgraph {

// What all the searches of one call share.
struct Context {
  Context(const Instance& instance, const Options& options, Monitor& monitor);

  const Instance& instance;
  const Options& options;
  Monitor& monitor;
  Subproblem rules;  // `fixed` and `forbidden`, with no kUnmatched

  // If so many embeddings are wanted, they go to this list and not to the monitor.
  std::size_t limit = 0;
  std::vector<Labeling> listed;
};

class Rounds : public std::enable_shared_from_this<Rounds> {
 public:
  Rounds(Context& context, Spaces spaces, std::vector<Branch> open);

  // From now on the monitor can save this search, and hand it to workers.
  void let_monitor_track();
  // Goes on for about this much work. Returns whether the search has ended.
  bool run(Work work);
  std::vector<Branch> open() const;

  // Of another search that may end this one, or nothing if there is no telling.
  std::optional<Forecast> rival = Forecast::never();

 private:
  struct Lane {
    std::unique_ptr<Space> space;
    std::optional<Descent> descent;
    std::optional<Dives> dives;
    std::vector<Branch> queue;  // for this round, the last first
    Work slice = 0;             // of this round
    Work counted = 0;           // of the space's work
    std::uint64_t seed = 0;
    Valued found;
    std::vector<Labeling> listed;

    bool busy() const { return !queue.empty() || (descent && descent->busy()); }
  };

  int best() const;
  void look_ahead();
  void deal();
  Work plan_round();
  void work_on(Lane& lane, bool diving, int best);
  void gather();

  Context& context_;
  const Instance& instance_;
  const Spaces spaces_;
  std::optional<Mirrors> mirrors_;
  std::optional<Probes> probes_;
  std::vector<Branch> waiting_;  // the last is searched first
  std::vector<std::unique_ptr<Lane>> searchers_, divers_;
  Valued incumbent_;
  const Work resumed_;  // the work of the saved search
  Work searched_ = 0, dived_ = 0, dived_at_gain_ = 0;
};

// Those of the saved search, or the whole problem.
std::vector<Branch> open_branches(Context& context);

}  // namespace ugm::subgraph
