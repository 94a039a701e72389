#define UGM_VECTOR_BYTES 64
#include "kernels/kernel_set.hpp"

const ugm::KernelSet ugm::kAvx512Kernels = ugm::kernel_set("avx512");
