#include "kernels/dispatch.hpp"

#include "core/message.hpp"

#ifdef UGM_X86_KERNELS
#include <cpuid.h>
#endif

namespace ugm {

#ifdef UGM_X86_KERNELS
namespace {

// Whether the processor has these features, and the system saves these registers. Under clang-cl,
// __builtin_cpu_supports would not link.
bool supports(unsigned features, unsigned registers) {
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return false;
  __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  if ((a & registers) != registers) return false;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & features) == features;
}

constexpr unsigned kAvx2Registers = 0x06, kAvx512Registers = 0xe6;  // bits of XCR0
constexpr unsigned kAvx512 = bit_AVX512F | bit_AVX512VL | bit_AVX512DQ | bit_AVX512BW;

}  // namespace
#endif

const std::vector<const KernelSet*>& available_kernels() {
  static const std::vector<const KernelSet*> sets = [] {
    std::vector<const KernelSet*> found;
#ifdef UGM_X86_KERNELS
    if (supports(kAvx512, kAvx512Registers)) found.push_back(&kAvx512Kernels);
    if (supports(bit_AVX2, kAvx2Registers)) found.push_back(&kAvx2Kernels);
#endif
    found.push_back(&kPortableKernels);
    return found;
  }();
  return sets;
}

const KernelSet& kernels_named(const std::string& name) {
  std::string names;
  for (const KernelSet* set : available_kernels()) {
    if (name.empty() || name == set->name) return *set;
    names += text(names.empty() ? "" : ", ", set->name);
  }
  reject("UGM_SOLVER_KERNELS is '", name, "', but this machine runs only ", names);
}

}  // namespace ugm
