// Tells whether a saved search belongs to a problem. Saved files hold it, so it must never change.
#pragma once

#include "model/model.hpp"

namespace ugm {

// A hash of the costs, and of `fixed`, `forbidden` and `matches`.
std::uint64_t fingerprint(const Model& model, const Options& options);

}  // namespace ugm
