// The three published decompositions, as an engine. The options' method chooses among them.
#pragma once

#include "search/task.hpp"

namespace ugm {

extern const Engine kMessagePassing;

// The same for grids of 32 bits alone, and of 64. Each is compiled in a file of its own.
extern const Engine kNarrowMessages, kWideMessages;

}  // namespace ugm
