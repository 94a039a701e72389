#include "kernels/dispatch.hpp"

#include "core/message.hpp"

namespace ugm {

const std::vector<const KernelSet*>& available_kernels() {
  static const std::vector<const KernelSet*> sets = [] {
    std::vector<const KernelSet*> found;
#ifdef UGM_X86_KERNELS
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
      found.push_back(&kAvx512Kernels);
    if (__builtin_cpu_supports("avx2")) found.push_back(&kAvx2Kernels);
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
