/* Which of the library's compiled forms the driver runs on a card. A new card may get code for an
   old one, which lacks the kernels that need Hopper. Every file is compiled for the same targets,
   so one empty kernel speaks for all. */
#include "gpu.h"

namespace
{

__global__ void probe_kernel()
{
}

} // namespace

cudaError_t flag_gpu_compiled_architecture(int *architecture)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t result = cudaFuncGetAttributes(&attributes, probe_kernel);
    *architecture = attributes.ptxVersion;
    return result;
}
