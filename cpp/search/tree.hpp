// Branch and bound on any relaxation. It can be stopped and taken up again at any iteration.
#pragma once

#include "search/crew.hpp"
#include "search/goal.hpp"
#include "symmetry/symmetry.hpp"

namespace ugm {

// What a tree and the trees of its parts have in common.
struct Forest {
  const Labeling& hint;          // its restriction to a part is that part's first matching
  const Symmetry* symmetry;      // null if there is none
  std::size_t max_bytes;         // for the multipliers of waiting regions
  std::vector<Pick> fixed = {};  // taken at the root, though the model allows others
};

class Tree {
 public:
  // The root's multipliers and pruning may improve between calls, but not during one.
  Tree(std::shared_ptr<const Relaxation> root, const Forest& forest, Precision precision,
       bool symmetric = false);
  ~Tree();

  // Searches depth first, on this thread.
  void dive(Lane& lane);
  // One round on the crew's lanes. Returns a better matching of some or all nodes, or no picks.
  std::vector<Pick> advance(Crew& crew);
  // Waiting regions give up their multipliers, and start from the root's when their turn comes.
  void cool();

  bool finished() const { return frontier_.empty(); }
  Total bound() const;
  std::size_t bytes() const;

  Goal goal;

 private:
  struct Decision {
    Pick pick;
    bool take;
  };

  struct Region {
    std::vector<Decision> path;  // from the root
    Total bound = 0;
    bool symmetric = false;  // some symmetry may keep the path's picks in place

    // What follows can be worked out again from the path.
    struct Warm {
      std::unique_ptr<Relaxation> relaxation;    // null once only parts are left
      std::vector<std::unique_ptr<Tree>> parts;  // split off and unsolved; the last is next
      Total rest = 0;                            // the bound of the relaxation and the other parts
      Matching solved;                           // the best matchings of the solved parts,
      Total unproven = 0;                        // how much lower they might be,
      Ties ties;                                 // and their rivals
    };
    std::unique_ptr<Warm> warm;

    std::size_t bytes() const;
  };
  using Stack = std::vector<Region>;

  void explore(Stack& stack, Goal& aim, Lane& lane) const;
  // Each of these returns whether the region is still open.
  bool iterate(Stack& stack, Goal& aim, Lane& lane) const;
  bool branch(Stack& stack, Goal& aim, Budget& budget) const;
  bool collect_part(Region& region, Goal& aim) const;
  bool raise(Region& region, Total bound, Goal& aim) const;

  void warm_up(Region& region) const;
  void split(Region& region, Goal& aim, Lane& lane) const;
  Tree& next_part(Region& region, const Goal& aim) const;
  static void offer(const Region& region, std::optional<Matching> rest, Goal& aim);

  std::vector<Stack> deal(int lanes);
  void save_memory();

  std::shared_ptr<const Relaxation> root_;
  const Forest& forest_;
  Stack frontier_;
};

}  // namespace ugm
