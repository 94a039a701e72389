#include "symmetry/partition.hpp"

#include <algorithm>
#include <utility>

namespace ugm {

Partition::Partition(const Digraph& graph, Budget& budget)
    : row_(graph.size()), vertices_(graph.size()), places_(graph.size()) {
  for (int v = 0; v < size(); ++v) {
    row_[v] = v;
    vertices_[v] = {0, v, static_cast<Hash>(graph.colour[v])};
  }
  places_[0].size = places_[0].reached = size();
  wait(0);
  split(0);
  budget.spend(Work{50} * size());
  refine(graph, budget);
}

void Partition::single_out(int vertex) {
  if (alone(vertex)) return;
  const int cell = cell_of(vertex), last = cell + --places_[cell].size;
  move(vertex, last);
  vertices_[vertex].cell = last;
  places_[last].size = 1;
  ++cells_;
  wait(last);
}

void Partition::refine(const Digraph& graph, Budget& budget) {
  std::vector<int> tails, reached;
  while (!waiting_.empty()) {
    const int splitting = waiting_.back();
    waiting_.pop_back();
    places_[splitting].waiting = false;
    if (discrete()) continue;
    tails.assign(members(splitting).begin(), members(splitting).end());
    for (int tail : tails) {
      for (const ColouredArc& arc : graph.from(tail)) {
        Vertex& head = vertices_[arc.head];
        Place& cell = places_[head.cell];
        if (cell.size == 1) continue;
        if (cell.reached == 0) reached.push_back(head.cell);
        const int unreached_end = head.cell + cell.size - cell.reached;
        if (head.place < unreached_end) {
          move(arc.head, unreached_end - 1);
          ++cell.reached;
          head.arcs = 0;
        }
        head.arcs += hash_of(arc.colour, 0);
      }
      budget.spend(10 + Work{8} * graph.from(tail).size());
    }
    std::sort(reached.begin(), reached.end());
    for (int cell : reached) split(cell);
    reached.clear();
  }
}

bool Partition::resembles(const Partition& other) const {
  return history_ == other.history_ &&
         std::equal(places_.begin(), places_.end(), other.places_.begin(),
                    [](const Place& a, const Place& b) { return a.size == b.size; });
}

void Partition::move(int vertex, int place) {
  const int vacated = std::exchange(vertices_[vertex].place, place);
  const int displaced = std::exchange(row_[place], vertex);
  if (displaced == vertex) return;
  row_[vacated] = displaced;
  vertices_[displaced].place = vacated;
}

void Partition::wait(int cell) {
  if (!std::exchange(places_[cell].waiting, true)) waiting_.push_back(cell);
}

// The vertices that were reached are at the cell's end, and only they are looked at.
void Partition::split(int cell) {
  const int end = cell + places_[cell].size, begin = end - std::exchange(places_[cell].reached, 0);
  const auto arcs = [&](int vertex) { return vertices_[vertex].arcs; };
  std::sort(row_.begin() + begin, row_.begin() + end,
            [&](int u, int v) { return std::pair(arcs(u), u) < std::pair(arcs(v), v); });
  places_[cell].size = begin - cell;
  int piece = cell, largest = cell;
  for (int place = begin; place < end; ++place) {
    const int vertex = row_[place];
    if (place == begin || arcs(vertex) != arcs(row_[place - 1])) {
      piece = place;
      cells_ += piece != cell;
      history_ = hash_of(history_ + arcs(vertex), piece);
    }
    vertices_[vertex].cell = piece;
    vertices_[vertex].place = place;
    if (++places_[piece].size > places_[largest].size) largest = piece;
  }
  // Once the whole cell has split the others, all pieces but one tell what the last would.
  const int spared = places_[cell].waiting ? cell : largest;
  for (piece = cell; piece < end; piece += places_[piece].size)
    if (piece != spared) wait(piece);
}

}  // namespace ugm
