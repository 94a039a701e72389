// Colour refinement: a digraph's vertices in cells, split until all in a cell have the same arcs to
// every cell. No step depends on how vertices are numbered, so an automorphism that keeps the cells
// before also keeps them after.
#pragma once

#include <vector>

#include "core/budget.hpp"
#include "symmetry/digraph.hpp"
#include "symmetry/hash.hpp"

namespace ugm {

// The cells lie one after another in a row, and each is named by its first place.
class Partition {
 public:
  Partition(const Digraph& graph, Budget& budget);

  // Gives the vertex a cell of its own, at the end of its old one. `refine` must follow.
  void single_out(int vertex);
  void refine(const Digraph& graph, Budget& budget);

  int size() const { return static_cast<int>(row_.size()); }
  bool discrete() const { return cells_ == size(); }
  int cell_of(int vertex) const { return vertices_[vertex].cell; }
  Lists<int>::Range members(int cell) const {
    return {row_.data() + cell, row_.data() + cell + places_[cell].size};
  }
  bool alone(int vertex) const { return places_[cell_of(vertex)].size == 1; }

  // The same for isomorphic digraphs.
  Hash history() const { return history_; }

  // If so, the cells have the same names and sizes. If not, no automorphism maps these onto those.
  bool resembles(const Partition& other) const;

 private:
  struct Vertex {
    int cell, place;
    Hash arcs;  // from the cell that is splitting others
  };
  struct Place {
    int size = 0;     // of the cell that starts here, if any
    int reached = 0;  // how many of its vertices the splitting cell has an arc to
    bool waiting = false;
  };

  void move(int vertex, int place);
  void wait(int cell);
  void split(int cell);

  std::vector<int> row_;
  std::vector<Vertex> vertices_;
  std::vector<Place> places_;
  std::vector<int> waiting_;  // cells that have yet to split others
  int cells_ = 1;
  Hash history_ = 0;
};

}  // namespace ugm
