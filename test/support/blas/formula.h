/* What the tables of operations are written with: operands for a trial, and the pieces that their
   formulas share. */
#ifndef TEST_FORMULA_H
#define TEST_FORMULA_H

#include "trial.h"

/* Random contents: of any matrix; of one that alpha, or beta, multiplies, which is NaN if that is
   zero; of an A whose op(A) is m x n; and of a well-conditioned triangle, with NaN where the
   library must not read. */
dense any_values(const trial *t, FLAG_Dim m, FLAG_Dim n);
dense alpha_values(const trial *t, FLAG_Dim m, FLAG_Dim n);
dense beta_values(const trial *t, FLAG_Dim m, FLAG_Dim n);
dense op_values(const trial *t, FLAG_Trans trans, FLAG_Dim m, FLAG_Dim n);
dense triangle_values(const trial *t, FLAG_Dim n);

operand *matrix(trial *t, dense value);

/* The value is a column; the view is a column or a row. */
operand *vector(trial *t, dense value);

/* The same in the trial's real type. */
operand *real_vector(trial *t, dense value);

/* A FLAG_INT, whatever the trial's type. */
operand *integers(trial *t, dense value);

/* A 1 x 1 output that holds NaN. */
operand *result(trial *t, FLAG_Datatype type);

/* A constant or a 1 x 1 view. */
typedef struct scalar {
    FLAG_Obj view;
    double complex value;
} scalar;

scalar any_scalar(const trial *t, double complex value);
scalar real_scalar(const trial *t, double complex value);

/* alpha P + beta C */
dense update(scalar alpha, dense P, scalar beta, dense C);

/* A norm as a 1 x 1 matrix. */
dense measurement(double value);

/* op(A) for the triangle that A stores, and B with its inverse on the trial's side. */
dense op_triangle(const trial *t, const operand *A);
dense solved_with(const trial *t, const operand *A, dense B);

/* ---- These serve a symmetric operation and its Hermitian twin alike. ---- */

bool is_hermitian(const trial *t);

dense whole_matrix(const trial *t, const operand *A);

/* The stored triangle of C that an update of rank k starts from. */
dense update_target(const trial *t, FLAG_Dim k, dense C);

/* alpha X Y^T or alpha X Y^H, and that plus its own transpose or conjugate transpose. */
dense rank_k(const trial *t, scalar alpha, dense X, dense Y);
dense rank_2k(const trial *t, scalar alpha, dense X, dense Y);

/* Expects P + beta C in the stored triangle of C. */
void expect_update(const trial *t, dense P, double complex beta, operand *C);

#endif
