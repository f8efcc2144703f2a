#include "backend/backend.h"

__attribute__((weak)) flag_kernel flag_gpu_ldl;
__attribute__((weak)) flag_kernel flag_gpu_ldl_blocks;
__attribute__((weak)) flag_kernel flag_gpu_sylvester;
__attribute__((weak)) flag_kernel flag_gpu_to_hessenberg;
__attribute__((weak)) flag_kernel flag_gpu_rotations;
