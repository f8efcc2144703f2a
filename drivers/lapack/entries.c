/* The exported symbols: each routine of the list, in each of its types and each family. */
#include "list.h"

/* The name, the prefix and the suffix, and whether the integers have 64 bits. The usual names are
   followed by those of SciPy's and NumPy's wheels, and by Julia's. */
#define FAMILIES(EACH, ...)                                                                        \
    EACH(usual, , _, false, __VA_ARGS__)                                                           \
    EACH(scipy, scipy_, _, false, __VA_ARGS__)                                                     \
    EACH(numpy, scipy_, _64_, true, __VA_ARGS__)                                                   \
    EACH(julia, , _64_, true, __VA_ARGS__)

/* The reference to xerbla makes a program that defines its own export it. */
#define FAMILY(family, prefix, suffix, is_wide, name)                                              \
    extern Xerbla prefix##name##suffix __attribute__((weak, visibility("default")));               \
    static const Family family = {is_wide, #prefix #name #suffix, prefix##name##suffix};

FAMILIES(FAMILY, xerbla)

#define ENTRY(family, prefix, suffix, is_wide, name, type, body, FORM, letters, ...)               \
    __attribute__((visibility("default"))) void prefix##name##suffix(FORM##_TAKES)                 \
    {                                                                                              \
        _Static_assert(sizeof(const void *[]){FORM##_GIVES} / sizeof(void *) + 1 ==                \
                           sizeof(letters),                                                        \
                       "each argument has a letter");                                              \
        static Symbol symbol = {#prefix #name #suffix,  #name,   &(family),     type,              \
                                (void (*)(void))(body), letters, {__VA_ARGS__}, NULL};             \
        symbol_call(&symbol, &(Arguments){{FORM##_GIVES}}, __builtin_return_address(0));           \
    }

#define REAL(name, ...)                                                                            \
    FAMILIES(ENTRY, s##name, FLAG_FLOAT, __VA_ARGS__)                                              \
    FAMILIES(ENTRY, d##name, FLAG_DOUBLE, __VA_ARGS__)
#define COMPLEX(name, ...)                                                                         \
    FAMILIES(ENTRY, c##name, FLAG_COMPLEX, __VA_ARGS__)                                            \
    FAMILIES(ENTRY, z##name, FLAG_DOUBLE_COMPLEX, __VA_ARGS__)
#define ALL(name, ...) REAL(name, name, __VA_ARGS__) COMPLEX(name, name, __VA_ARGS__)

/* NOLINTNEXTLINE(readability-non-const-parameter): the call writes them */
ROUTINES(ALL, REAL, COMPLEX)
