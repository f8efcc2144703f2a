/* Bands in host memory, which may be too long for a dense reference. */
#ifndef TEST_DIAGONALS_H
#define TEST_DIAGONALS_H

#include "support/dense.h"

typedef struct band_size {
    FLAG_Dim m, n, kl, ku;
} band_size;

/* In LAPACK's layout. */
typedef struct diagonals {
    band_size size;
    dense rows;
} diagonals;

static inline double complex *band_at(diagonals A, FLAG_Dim i, FLAG_Dim j)
{
    return &at(A.rows, A.size.ku + i - j, j)->value;
}

#define FOR_EACH_IN_BAND(i, j, A)                                                                  \
    for (FLAG_Dim j = 0; (j) < (A).size.n; (j)++)                                                  \
        for (FLAG_Dim i = (j) > (A).size.ku ? (j) - (A).size.ku : 0;                               \
             (i) < (A).size.m && (i) <= (j) + (A).size.kl; (i)++)

/* With the widths cut to those that the matrix has. */
diagonals filled_band(band_size size, double complex value);

/* Uniform, so that LU exchanges rows at nearly every step. */
diagonals random_band(band_size size);

diagonals diagonals_of(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku);
void set_diagonals(diagonals D, FLAG_Obj A);
dense unpacked_band(diagonals A);

/* op(A) X */
dense band_product(FLAG_Trans trans, diagonals A, dense X);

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
