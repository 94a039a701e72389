// Finds labels among their nodes' candidates, for many terms in a row.
#pragma once

#include <limits>

#include "model/builder.hpp"

namespace ugm {

// A search for each label would take most of the time of building a sparse model. So there is a
// table of all nodes and labels, provided that it is no larger than the terms.
class Lookup {
 public:
  Lookup(const Model& model, std::int64_t terms)
      : model_(model), labels_(model.labels), dense_(model.label.size() == cells()) {
    if (dense_ || cells() * sizeof(Choice) > terms * sizeof(Term<2>)) return;
    for (int i = 0; i < model.nodes; ++i)
      if (model.count(i) > std::numeric_limits<Choice>::max()) return;
    choices_.assign(cells(), -1);
    for (int i = 0; i < model.nodes; ++i)
      for (int k = 0; k < model.count(i); ++k)
        choices_[i * labels_ + model.label[model.first[i] + k]] = static_cast<Choice>(k);
  }

  bool is_identity() const { return dense_; }  // every node may take every label

  Candidate operator()(int node, int label) const {
    if (dense_) return {node, label, label};
    return {node, choices_.empty() ? model_.choice(node, label) : choices_[node * labels_ + label],
            label};
  }

 private:
  using Choice = std::int16_t;

  std::size_t cells() const { return model_.nodes * labels_; }

  const Model& model_;
  std::size_t labels_;
  bool dense_;
  std::vector<Choice> choices_;
};

}  // namespace ugm
