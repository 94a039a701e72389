// The three published decompositions, as an engine. The options' method chooses among them.
#pragma once

#include "search/task.hpp"

namespace ugm {

extern const Engine kMessagePassing;

// Its halves, for grids of 32 and of 64 bits. Each is compiled in a file of its own.
extern const Engine kNarrowMessages, kWideMessages;

}  // namespace ugm
