#include "message_passing/schedule.hpp"

const ugm::Engine ugm::kNarrowMessages = Schedule<std::int32_t>::engine();
