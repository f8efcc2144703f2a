/* Sequences of plane rotations, by naive loops. */
#ifndef TEST_ROTATIONS_H
#define TEST_ROTATIONS_H

#include "support/operand.h"

/* k random sequences for `order` rows or columns of a matrix of that type. */
operand *place_rotations(FLAG_Datatype type, layout where, FLAG_Dim order, FLAG_Dim k);

/* What FLAG_Apply_G makes of A. */
dense rotated(FLAG_Side side, FLAG_Direct direct, dense G, dense A);

/* Checks FLAG_Apply_G on a random m x n matrix, and ends the case. */
void try_rotations(FLAG_Datatype type, layout where, FLAG_Side side, FLAG_Direct direct, FLAG_Dim m,
                   FLAG_Dim n, FLAG_Dim k);

#endif
