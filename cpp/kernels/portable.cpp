#define UGM_VECTOR_BYTES 16
#include "kernels/kernel_set.hpp"

const ugm::KernelSet ugm::kPortableKernels = ugm::kernel_set("portable");
