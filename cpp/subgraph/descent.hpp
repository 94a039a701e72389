// A depth-first search that can stop anywhere, tell what is left, and give some of that away.
#pragma once

#include <optional>

#include "subgraph/space.hpp"
#include "subgraph/twins.hpp"

namespace ugm::subgraph {

// The matchings that have all of some assignments and none of some others.
struct Branch {
  static constexpr int kUnbounded = 1 << 30;

  std::vector<Assignment> taken, banned;
  int bound = kUnbounded;  // on their value
};

class Descent {
 public:
  // `rules` hold in every branch. With `twins`, only one of some equally good matchings is found.
  Descent(Space& space, const Subproblem& rules, const Twins* twins)
      : space_(space), rules_(rules), twins_(twins) {}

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

  std::int64_t branches = 0;  // that were searched

 private:
  enum class Kind : char { kTaken, kOnlyTaken, kBanned };
  struct Decision {
    Assignment assignment;
    int bound;
    Kind kind;
  };

  bool load(const std::vector<Assignment>& taken);
  void backtrack();
  Branch before(std::size_t end) const;
  Branch alternative(std::size_t position) const;
  template <class IsFree, class Visit>
  void each_mirror_image(Assignment assignment, IsFree is_free, Visit visit) const;

  Space& space_;
  const Subproblem& rules_;
  const Twins* twins_;
  Branch root_;
  std::vector<Decision> path_;
  Labeling label_of_, node_of_;
  int bound_ = 0;
  bool busy_ = false, at_leaf_ = false;
};

}  // namespace ugm::subgraph
