/* BLIS takes a processor that is newer than itself for one without vector instructions, which costs
   two thirds of its speed. The linker's --wrap puts a second look behind its choice of kernels:
   with AVX2 they are Haswell's, unless BLIS_ARCH_TYPE chooses others. */
#include <blis.h>

arch_t choice_of_blis(void) __asm__("__real_bli_cpuid_query_id");
arch_t flag_host_choose_kernels(void) __asm__("__wrap_bli_cpuid_query_id");

arch_t flag_host_choose_kernels(void)
{
    const arch_t chosen = choice_of_blis();
#if defined(__x86_64__) && defined(BLIS_CONFIG_HASWELL)
    if (chosen == BLIS_ARCH_GENERIC && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return BLIS_ARCH_HASWELL;
#endif
    return chosen;
}
