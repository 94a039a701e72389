// For a model with networks: what the links of one assignment cost while the rest of a matching
// stays. A node that is in its way counts as unmatched.
#pragma once

#include "model/networks.hpp"

namespace ugm {

class Marginals {
 public:
  Marginals(const Networks& networks, const Labeling& labeling, Budget& budget);

  // For each label that this node might take, and for each node that might take this label.
  void of_node(int node, std::vector<double>& cost) const { fill(nodes_, labels_, node, cost); }
  void of_label(int label, std::vector<double>& cost) const { fill(labels_, nodes_, label, cost); }

 private:
  struct Side {
    const Network& network;
    Labeling partner;
    std::vector<double> load;  // the lone costs of the links to those that have a partner, if any
  };

  void fill(const Side& near, const Side& far, int from, std::vector<double>& cost) const;

  const Networks& networks_;
  Budget& budget_;
  Side nodes_, labels_;
};

}  // namespace ugm
