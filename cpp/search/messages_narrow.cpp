#include "search/schedule.hpp"

ugm::Outcome ugm::pass_narrow_messages(const MessageTask& task) {
  return Schedule<std::int32_t>(task).run();
}
