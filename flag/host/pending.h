#include "backend/backend.h"

__attribute__((weak)) flag_kernel flag_host_ldl;
__attribute__((weak)) flag_kernel flag_host_ldl_blocks;
__attribute__((weak)) flag_kernel flag_host_sylvester;
__attribute__((weak)) flag_kernel flag_host_to_hessenberg;
__attribute__((weak)) flag_kernel flag_host_rotations;
