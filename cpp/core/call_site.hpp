// Where a piece of work was counted. Only the build that `python -m bench.work` makes looks at it,
// to compare the formulas with the clock. In every other build it is empty.
#pragma once

#include <cstdint>

namespace ugm {

#ifdef UGM_LOG_WORK
struct CallSite {
  explicit CallSite(const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : file(file), line(line) {}
  void log(std::int64_t work) const;

  const char* file;
  int line;
};
#else
struct CallSite {
  void log(std::int64_t) const {}
};
#endif

}  // namespace ugm
