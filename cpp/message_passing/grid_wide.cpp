#include "message_passing/schedule.hpp"

const ugm::Engine ugm::kWideMessages = Schedule<std::int64_t>::engine();
