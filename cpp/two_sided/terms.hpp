// A model's costs on a grid, as a list of terms per assignment. Every total comes from here.
#pragma once

#include <vector>

#include "core/lists.hpp"
#include "costs/grid.hpp"
#include "search/relaxation.hpp"
#include "two_sided/tuning.hpp"

namespace ugm::two_sided {

namespace tuning = ugm::tuning::two_sided;

inline constexpr int kNone = -1;

// The assignment of each node, or kNone.
using Choice = std::vector<int>;

// The assignments of some nodes. Staying unmatched is an assignment too, with a label of its own.
struct Assignments {
  int nodes = 0, labels = 0;
  std::vector<int> first{0};     // node i has the assignments first[i] .. first[i + 1] - 1
  std::vector<int> node, label;  // labels ascend within a node
  std::vector<Total> cost;

  int size() const { return static_cast<int>(node.size()); }
};

struct Terms {
  struct Partner {
    int assignment;
    Total cost;  // a reward if negative, and a penalty if positive
  };

  Terms(const Model& model, const CostStatistics& statistics, const Grid& grid, Budget& budget);

  // The assignment of a node with this label, or kNone.
  int find(int node, int label) const;
  int find(Assignment assignment) const {
    return find(assignment.node,
                assignment.label == kUnmatched ? model_labels + assignment.node : assignment.label);
  }
  Assignment in_model(int assignment) const {
    return {assignments.node[assignment], assignments.label[assignment] < model_labels
                                              ? assignments.label[assignment]
                                              : kUnmatched};
  }

  // Empty if the labeling is, or if it has an assignment that the model lacks.
  Choice choice_of(const Labeling& labeling) const;
  Matching matching(const Choice& choice, Total total) const;

  // What two assignments pay together.
  Total between(int assignment, int other) const;
  Total total(const Choice& choice) const;
  Work total_work() const {
    return assignments.nodes * (20 + 2 * pairs / (assignments.size() + 1));
  }

  Assignments assignments;             // node i is unmatched with the label model_labels + i
  Lists<Partner> partners;             // per assignment, ascending
  std::vector<Total> lowest_term;      // per assignment, and at most 0
  Total constant = 0, objective_step;  // the objective step divides every total
  int model_labels;
  Work pairs = 0;
};

}  // namespace ugm::two_sided
