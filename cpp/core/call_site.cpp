#include "core/call_site.hpp"

#ifdef UGM_LOG_WORK
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

namespace ugm {
namespace {

// Appends a line to the file named by UGM_WORK_LOG for each window of about a millisecond: its
// nanoseconds of CPU time, its number of calls, and then each site's file, line and work, between
// tabs. The clock is the process's, so a solve must use one thread.
class WorkLog {
 public:
  void add(const CallSite& site, std::int64_t work) {
    std::size_t k = (reinterpret_cast<std::uintptr_t>(site.file) + site.line) % kPlaces;
    while (table_[k].file && (table_[k].file != site.file || table_[k].line != site.line))
      k = (k + 1) % kPlaces;
    table_[k] = {site.file, site.line, table_[k].work + work};
    ++calls_;
    if ((work_ += work) >= kWindow) write();
  }

 private:
  static constexpr std::size_t kPlaces = 4096;  // far more than there are sites
  static constexpr std::int64_t kWindow = 1'000'000;

  struct Count {
    const char* file;
    int line;
    long long work;
  };

  void write() {
    const double nanoseconds = 1e9 * static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC;
    const char* path = std::getenv("UGM_WORK_LOG");
    if (std::FILE* out = path ? std::fopen(path, "a") : nullptr) {
      std::fprintf(out, "%.0f\t%lld", nanoseconds, calls_);
      for (const Count& count : table_)
        if (count.work > 0) std::fprintf(out, "\t%s:%d\t%lld", count.file, count.line, count.work);
      std::fputc('\n', out);
      std::fclose(out);
    }
    for (Count& count : table_) count.work = 0;
    calls_ = work_ = 0;
    start_ = std::clock();
  }

  std::vector<Count> table_ = std::vector<Count>(kPlaces);
  long long calls_ = 0, work_ = 0;
  std::clock_t start_ = std::clock();
};

WorkLog work_log;

}  // namespace

void CallSite::log(std::int64_t work) const { work_log.add(*this, work); }

}  // namespace ugm
#endif
