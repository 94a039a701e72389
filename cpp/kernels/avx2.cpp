#define UGM_VECTOR_BYTES 32
#include "kernels/kernel_set.hpp"

const ugm::KernelSet ugm::kAvx2Kernels = ugm::kernel_set("avx2");
