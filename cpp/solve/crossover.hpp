// A matching with a given number of matches, between one that has fewer and one that has more.
#pragma once

#include "solve/neighbours.hpp"

namespace ugm {

struct Crossover {
  Labeling labeling;
  double price;  // what one more match costs there, by the last few steps
};

// Where two matchings differ, they form alternating paths, of which any can be switched on its own.
// This switches the cheapest of those that bring `from` nearer to `count`, one after another.
Crossover crossover(const Model& model, const Labeling& from, const Labeling& to, int count,
                    Budget& budget);

}  // namespace ugm
