#include "search/root.hpp"

ugm::Outcome ugm::attempt_wide(const Task& task) { return Root<std::int64_t>(task).run(); }
