// Beam search for a small network within a large one. Most of the large one's links then belong to
// no match, so the sums over them that guide a soft assignment say little.
#pragma once

#include "alignment/graphs.hpp"
#include "core/random.hpp"

namespace ugm::align {

// Whether the nodes are few, the labels many more, and their links cost something alone.
bool lies_within(const Graphs& graphs);

// Places the nodes one by one, each where it has most links to those before it, and keeps the
// `width` best partial matchings. No node stays unmatched, so the real labels must be enough.
Labeling beam_search(const Graphs& graphs, std::size_t width, Random& random, Budget& budget);

}  // namespace ugm::align
