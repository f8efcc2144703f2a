/* New rows for a triangle, which the updates of Cholesky and of QR share. */
#ifndef FLAG_ALGORITHMS_APPEND_ROWS_H
#define FLAG_ALGORITHMS_APPEND_ROWS_H

#include "core/call.h"

/* The upper trapezoid of R := that of the QR of [R; op(X)], and nothing below it is touched. Qt is
   the transpose of Q, and ends in a zero column for each new row; or it has no columns. */
void flag_append_rows(flag_call *call, FLAG_Obj Qt, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X);

#endif
