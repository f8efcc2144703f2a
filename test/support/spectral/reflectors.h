/* Random reflectors in the storage of the reductions, and their products by naive loops. */
#ifndef TEST_REFLECTORS_H
#define TEST_REFLECTORS_H

#include "support/operand.h"

/* A tau that makes I - tau v v^H unitary for a column v. Now and then it is 0. */
double complex random_tau(FLAG_Datatype type, dense v);

/* B := (I - tau v v^H) B */
void reflect_rows(double complex tau, dense v, dense B);

/* The H of a chase of order n, with NaN on the diagonal and above. */
dense random_sweeps(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim k);

/* op(Q) B or B op(Q), for the Q of those sweeps. */
dense after_sweeps(FLAG_Side side, FLAG_Trans trans, dense H, FLAG_Dim k, dense B);

/* `actual` is `expected` within the rounding errors of a unitary transformation of the order. */
void check_transformed(FLAG_Datatype type, FLAG_Dim order, dense actual, dense expected);

/* Holds FLAG_Chase_apply_Q on so many vectors against that, and ends the case. */
void try_chase_apply(FLAG_Datatype type, layout where, FLAG_Side side, FLAG_Trans trans, FLAG_Dim n,
                     FLAG_Dim k, FLAG_Dim vectors);

#endif
