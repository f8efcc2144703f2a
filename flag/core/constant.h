/* Checking the constants that a call was given, and applying them to its operands. */
#ifndef FLAG_CONSTANT_H
#define FLAG_CONSTANT_H

#include "call.h"

bool flag_check_constant(flag_call *call, const char *name, int value, int first, int last,
                         const char *choices);
#define FLAG_CHECK_CONSTANT(call, value, first, last)                                              \
    flag_check_constant(call, #value, (int)(value), first, last, #first " .. " #last)

/* The macros name the constant after the variable that holds it. */
flag_view flag_apply_trans(flag_call *call, const char *name, FLAG_Trans trans, flag_view v);
flag_view flag_apply_conj(flag_call *call, const char *name, FLAG_Conj conj, flag_view v);
#define FLAG_APPLY_TRANS(call, trans, v) flag_apply_trans(call, #trans, trans, v)
#define FLAG_APPLY_CONJ(call, conj, v) flag_apply_conj(call, #conj, conj, v)

flag_scalar flag_conj_scalar(flag_call *call, FLAG_Conj conj, flag_scalar s);
flag_region flag_triangle(flag_call *call, FLAG_Uplo uplo);
bool flag_is_right(flag_call *call, FLAG_Side side);

#endif
