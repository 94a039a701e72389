// A model's costs on a grid, as a list of terms per pick. Every total comes from here.
#pragma once

#include <vector>

#include "core/lists.hpp"
#include "core/tuning.hpp"
#include "costs/grid.hpp"
#include "dual/relaxation.hpp"

namespace ugm::two_sided {

namespace tuning = ugm::tuning::two_sided;

inline constexpr int kNone = -1;

// The pick of each node, or kNone.
using Choice = std::vector<int>;

// The picks of some nodes. Staying unmatched is a pick too, with a label of its own.
struct Picks {
  int nodes = 0, labels = 0;
  std::vector<int> first{0};     // node i has the picks first[i] .. first[i + 1] - 1
  std::vector<int> node, label;  // labels ascend within a node
  std::vector<Total> cost;

  int size() const { return static_cast<int>(node.size()); }
};

struct Terms {
  struct Partner {
    int pick;
    Total cost;  // a reward if negative, and a penalty if positive
  };

  Terms(const Model& model, const Survey& survey, const Grid& grid, Budget& budget);

  // The pick of a node with this label, or kNone.
  int find(int node, int label) const;
  int find(Pick pick) const {
    return find(pick.node, pick.label == kUnmatched ? model_labels + pick.node : pick.label);
  }
  Pick in_model(int pick) const {
    return {picks.node[pick], picks.label[pick] < model_labels ? picks.label[pick] : kUnmatched};
  }

  // Empty if the labeling is, or if it has a pick that the model lacks.
  Choice choice_of(const Labeling& labeling) const;
  Matching matching(const Choice& choice, Total total) const;

  // What two picks pay together.
  Total between(int pick, int other) const;
  Total total(const Choice& choice) const;
  Work total_work() const { return picks.nodes * (20 + 2 * pairs / (picks.size() + 1)); }

  Picks picks;                     // node i is unmatched with the label model_labels + i
  Lists<Partner> partners;         // per pick, ascending
  std::vector<Total> lowest_term;  // per pick, and at most 0
  Total constant = 0, grain;       // the grain divides every total
  int model_labels;
  Work pairs = 0;
};

}  // namespace ugm::two_sided
