// A depth-first search that can stop anywhere, tell what is left, and give some of that away.
#pragma once

#include <optional>

#include "subgraph/mirrors.hpp"
#include "subgraph/space.hpp"

namespace ugm::subgraph {

// The matchings that have all of some assignments and none of some others.
struct Branch {
  static constexpr int kUnbounded = 1 << 30;

  std::vector<Assignment> taken, banned;
  int bound = kUnbounded;  // on their value
};

class Descent {
 public:
  // `rules` hold in every branch.
  Descent(Space& space, const Subproblem& rules) : space_(space), rules_(rules) {}

  void start(Branch branch, int nodes, int labels);
  // Goes on until the space's work reaches `until`, or nothing is left, or there is a leaf whose
  // bound is above `best`. Returns whether it is at such a leaf.
  bool advance(int best, Work until);
  Labeling leaf() const;

  bool busy() const { return busy_; }
  int bound() const;  // on all that is left
  void add_open(std::vector<Branch>& open) const;
  // The largest branch that waits, which this search will then leave out.
  std::optional<Branch> give_away(int best);

  // A guess at the work of searching all that the rules allow (Knuth 1975). It follows one random
  // path and goes through the siblings at each level. It is unbiased, unless it ends early and too
  // low: after this much work, or because the tree is vast.
  double probe(int best, int nodes, int labels, Random& random, Work work);

  // If they are set, which may be at any time, the mirror images of a matching are left out.
  const Mirrors* mirrors = nullptr;
  std::int64_t branches = 0;  // that were searched

 private:
  enum class Kind : char { kTaken, kOnlyTaken, kBanned };
  enum class Move { kDown, kLeaf, kDeadEnd };
  struct Decision {
    Assignment assignment;
    int bound;
    Kind kind;
    Work since = 0;  // the space's work when it was taken
  };

  bool load(const std::vector<Assignment>& taken);
  Move descend(int best);
  void backtrack();
  Branch before(std::size_t end) const;
  Branch alternative(std::size_t position) const;
  std::vector<Assignment> orbit(Assignment assignment, const std::vector<Assignment>& taken);
  void ban(Assignment assignment);
  template <class IsFree, class Visit>
  void each_twin_image(Assignment assignment, IsFree is_free, Visit visit) const;

  Space& space_;
  const Subproblem& rules_;
  Branch root_;
  std::vector<Decision> path_;
  Labeling label_of_, node_of_;
  int bound_ = 0;
  Work orbit_work_ = 0;  // of the dearest of the last few
  bool busy_ = false, at_leaf_ = false;
};

}  // namespace ugm::subgraph
