// Bounds a subproblem under a count. A price for each match takes the count's place, and plain
// solves search for the price that gives the highest bound: Lagrangean relaxation.
#pragma once

#include "solve/solve.hpp"

namespace ugm {

class CountPricing {
 public:
  struct Verdict {
    Sum bound;
    double price = 0;              // that gave it
    std::optional<Labeling> best;  // the subproblem's best matching, if that is known
    std::optional<int> torn;       // else a node that is matched at one price and not at another
    bool unfinished = false;       // a solve ran out of work, so that more of it will help
  };

  // Calibrates the monitor and offers it a matching. Throws Infeasible if no count is in range.
  CountPricing(const Model& model, const Options& options, Monitor& monitor);

  // Starts from a bound that is known and a price that is likely, and offers what it finds.
  Verdict bound(const Subproblem& subproblem, const Sum& known, double price);
  // Drops the assignments that no better matching has, as this price shows.
  void prune(double price);

 private:
  struct Point {
    Labeling labeling;
    Sum energy;
    int count;
  };

  Point point_of(Labeling labeling) const;
  int target(double price, int count) const;
  void set_price(double price);
  InnerResult solve_priced(const Subproblem& subproblem, const Labeling* start);
  std::optional<Point> extreme(const Subproblem& subproblem, bool most);
  double cross(const Point& from, const Point& to, int count);
  double on_unit(double price, double low, double high) const;
  std::optional<int> undecided_node(const Subproblem& subproblem) const;
  void polish();

  Options options_;
  Monitor& monitor_;
  Model model_;                    // priced
  std::vector<double> unmatched_;  // without the price
  Sum constant_;                   // likewise
  double price_ = 0;
  int least_, most_;
  Sum highest_ = kInfinity;   // no matching costs more
  double range_ = kInfinity;  // nor do any two differ by more
  Work least_work_;
  Sum polished_ = kInfinity;  // the incumbent's energy after the last polish
};

}  // namespace ugm
