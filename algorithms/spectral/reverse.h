/* The upper form of hetrd is the lower one of the matrix with its rows and columns reversed. */
#ifndef FLAG_ALGORITHMS_REVERSE_H
#define FLAG_ALGORITHMS_REVERSE_H

#include "core/call.h"

/* Reverses the rows of A on the left, or its columns on the right. */
void flag_reverse(flag_call *call, FLAG_Side side, FLAG_Obj A);

#endif
