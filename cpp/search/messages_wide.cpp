#include "search/schedule.hpp"

ugm::Outcome ugm::pass_wide_messages(const MessageTask& task) {
  return Schedule<std::int64_t>(task).run();
}
