/* Between the T of ut.h and the column t of qr.h, which holds 1 / tau. */
#ifndef FLAG_ALGORITHMS_UT_BLOCKS_H
#define FLAG_ALGORITHMS_UT_BLOCKS_H

#include "core/call.h"

/* That T has room for k reflectors, and can be written beside a. */
flag_view flag_ut_new_blocks(flag_call *call, const char *name, FLAG_Obj T, FLAG_Dim k,
                             flag_view a);

/* T := the blocks of the first reflectors in the columns of A, one for each element of t. */
void flag_ut_store(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj T);

/* Checks T, and gives the t of its first k reflectors, followed by zeros up to `length`. The caller
   frees that workspace. */
FLAG_Obj flag_ut_load(flag_call *call, const char *name, FLAG_Obj T, FLAG_Dim k, FLAG_Dim length);

#endif
