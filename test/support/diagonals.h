/* Square bands that are too long for a dense reference. */
#ifndef TEST_DIAGONALS_H
#define TEST_DIAGONALS_H

#include "dense.h"

/* In LAPACK's band storage. */
typedef struct diagonals {
    FLAG_Dim n, kl, ku;
    double complex *values;
} diagonals;

static inline double complex *on_band(diagonals A, FLAG_Dim i, FLAG_Dim j)
{
    return &A.values[A.ku + i - j + j * (A.kl + A.ku + 1)];
}

#define FOR_EACH_ON_BAND(i, j, A)                                                                  \
    for (FLAG_Dim j = 0; (j) < (A).n; (j)++)                                                       \
        for (FLAG_Dim i = (j) > (A).ku ? (j) - (A).ku : 0; (i) < (A).n && (i) <= (j) + (A).kl;     \
             (i)++)

diagonals zero_diagonals(FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku);

/* Uniform if kl is ku. Otherwise the inverse of that would overflow, and one element of each row
   dominates: off the diagonal where the band allows. */
diagonals random_diagonals(FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku);

/* Multiple shooting for a boundary-value problem, of an even order. Its condition is 9, yet LU with
   pivoting over a few partitions shows a growth of 2e27 at order 2048. */
diagonals shooting_matrix(FLAG_Dim n);

/* An object in band storage for the length of the case. Rounds A to the type. */
FLAG_Obj place_diagonals(FLAG_Datatype type, diagonals A);

/* The largest |b - a x| / (|a|_1 |x|_inf) over the right-hand sides, where a is each row of op(A)
   if `by_rows`, and its norm is otherwise the largest row's. NaN if X holds one. */
double band_backward_error(FLAG_Trans trans, diagonals A, dense X, dense B, bool by_rows);

#endif
