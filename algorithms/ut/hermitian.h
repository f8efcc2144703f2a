/* From LAPACK's reflectors to those of ut.h, within a call that has checked its operands. */
#ifndef FLAG_ALGORITHMS_UT_HERMITIAN_H
#define FLAG_ALGORITHMS_UT_HERMITIAN_H

#include "core/call.h"

/* Replaces the k reflectors below the diagonal of V, and their t, by Hermitian ones. The column s
   := the phases for which the first k columns of the old product are those of the new one times
   diag(s). */
void flag_make_hermitian(flag_call *call, FLAG_Obj V, FLAG_Obj t, FLAG_Obj s);

/* Row i of the upper trapezoid of R := s[i] times itself. */
void flag_turn_rows(flag_call *call, FLAG_Obj s, FLAG_Obj R);

/* Conjugates the reflectors below the diagonal of V. */
void flag_conjugate_reflectors(flag_call *call, FLAG_Obj V);

#endif
