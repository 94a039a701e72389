#include "search/schedule.hpp"

ugm::Outcome ugm::attempt_wide(const Task& task) { return attempt<std::int64_t>(task); }
