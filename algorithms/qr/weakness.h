/* How close a triangle is to a singular one, by inverse iteration. */
#ifndef FLAG_ALGORITHMS_WEAKNESS_H
#define FLAG_ALGORITHMS_WEAKNESS_H

#include "core/call.h"

/* For the upper triangle of a square R, from a start that is always the same. x := a unit vector,
   and the real `growth` := that of the last step, which is NaN, 0 or infinite after an overflow.
   It takes a batch, and reads nothing back. */
void flag_iterate_inverse(flag_call *call, FLAG_Obj R, FLAG_Obj x, FLAG_Obj growth);

/* An estimate from above of the least singular value of the upper triangle of a square R. It is 0
   after a zero pivot, a NaN or an overflow. */
double flag_least_singular_value(flag_call *call, FLAG_Obj R);

/* That value, and where its right singular vector is largest. */
typedef struct flag_weakness {
    double value;
    FLAG_Dim column;
} flag_weakness;

flag_weakness flag_find_weakness(flag_call *call, FLAG_Obj R);

/* Whether that value, less `noise`, is above `bound` beyond doubt. A near one takes more steps. */
bool flag_is_stronger(flag_call *call, FLAG_Obj R, double bound, double noise);

/* Where the largest element of a vector is. */
FLAG_Dim flag_place_of_largest(flag_call *call, FLAG_Obj x);

#endif
