// What a move needs of a pair of networks, whose terms are never written out in full.
#pragma once

#include "model/networks.hpp"

namespace ugm::multi {

// Each node's best few labels while the other nodes stay, with their costs beyond the next best's.
std::vector<std::pair<Assignment, double>> best_assignments(const Model& model,
                                                            const Labeling& labeling,
                                                            Budget& budget);

// Adds the terms among some assignments, each of which stands for one of the builder's candidates.
void add_network_terms(const Networks& networks, const std::vector<Assignment>& assignments,
                       const std::vector<Candidate>& candidates, Builder& builder, Budget& budget);

}  // namespace ugm::multi
