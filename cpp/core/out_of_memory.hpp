// A search that runs out of memory does not lose what it has found.
#pragma once

#include <new>
#include <utility>

namespace ugm {

template <class Answer>
struct OutOfMemory : std::bad_alloc {
  explicit OutOfMemory(Answer answer) : best(std::move(answer)) {}
  const char* what() const noexcept override { return "the search ran out of memory"; }

  Answer best;
};

}  // namespace ugm
