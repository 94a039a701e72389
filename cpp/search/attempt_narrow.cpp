#include "search/root.hpp"

ugm::Outcome ugm::attempt_narrow(const Task& task) { return Root<std::int32_t>(task).run(); }
