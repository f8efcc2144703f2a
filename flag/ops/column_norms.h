/* The norms of columns, within a call that has checked its operands. */
#ifndef FLAG_COLUMN_NORMS_H
#define FLAG_COLUMN_NORMS_H

#include "core/call.h"

/* norms := the 2-norms of the columns of A, in a vector of its real type. */
void flag_column_norms(flag_call *call, FLAG_Obj A, FLAG_Obj norms);

/* The real column d := those norms plus the least normal number. The second then divides A by them.
 */
void flag_column_divisors(flag_call *call, FLAG_Obj A, FLAG_Obj d);
void flag_normalize_columns(flag_call *call, FLAG_Obj A, FLAG_Obj d);

#endif
