#include "message_passing/engine.hpp"

namespace ugm {
namespace {

const Engine& for_grid(const Task& task) {
  return task.grid.wide() ? kWideMessages : kNarrowMessages;
}

}  // namespace

const Engine kMessagePassing{"message passing",
                             [](const Task& task) { return for_grid(task).start(task); },
                             [](const Task& task) { return for_grid(task).relax(task); }};

}  // namespace ugm
