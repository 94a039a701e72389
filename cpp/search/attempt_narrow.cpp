#include "search/schedule.hpp"

ugm::Outcome ugm::attempt_narrow(const Task& task) { return attempt<std::int32_t>(task); }
