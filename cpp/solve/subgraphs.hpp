// Solves the models of subgraph/instance.hpp.
#pragma once

#include "search/monitor.hpp"

namespace ugm {

// For `solve`. An embedding needs a cutoff of 0, past which there is none.
void search_subgraphs(const Model& model, const Options& options, Monitor& monitor);

struct Embeddings {
  std::vector<Labeling> labels;
  Status status;  // optimal if there are as many as were wanted, or no others
  Stats stats;
};

Embeddings list_embeddings(const Model& model, const Options& options, std::size_t limit);

}  // namespace ugm
