/* The ways to compute a QR factorization, a reference, and checks of the result. */
#ifndef TEST_QR_H
#define TEST_QR_H

#include "support/operand.h"

/* It has one of the two functions. */
typedef struct qr_method {
    const char *name;
    FLAG_Error (*whole)(FLAG_Obj A, FLAG_Obj t);
    FLAG_Error (*blocked)(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);
    bool has_panels; /* which follow the strategy */
} qr_method;

/* It ends with an entry without a name. */
extern const qr_method qr_methods[];

#define FOR_EACH_QR(how) for (const qr_method *(how) = qr_methods; (how)->name != NULL; (how)++)

/* The method with that name, which follows "FLAG_". */
const qr_method *qr_named(const char *name);

/* Names the case, with the context's options, and returns the status of the factorization. */
FLAG_Error factor_qr(const qr_method *how, FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

/* A random matrix whose factors depend little on rounding: a diagonal of either sign dominates. */
dense steady_input(FLAG_Dim m, FLAG_Dim n);

/* Room for the taus of A. */
operand *place_taus(FLAG_Datatype type, layout where, dense A);
FLAG_Obj taus_object(FLAG_Obj A);

/* ---- By naive loops ---- */

/* The 2-norm of column j, at any scale. */
double column_norm(dense A, FLAG_Dim j);

/* Takes the first t.m steps of LAPACK's unblocked QR, in place. */
void reference_qr(dense A, dense t);

/* Q B, for the Q that F and t hold. */
dense times_q(dense F, dense t, dense B);

/* Each column of `actual` differs from that of `expected` by no more than the rounding errors of
   reflecting that of `size`. Those add up like a random walk, well within LAPACK's bound. */
void assert_columns_close(const char *what, FLAG_Datatype type, dense actual, dense expected,
                          dense size);

/* Two factorizations of a steady input agree in that sense. */
void assert_same_factors(FLAG_Datatype type, dense F, dense t, dense expected_F, dense expected_t);

/* F and t hold A after t.m steps, in LAPACK's format: each reflector is unitary and has LAPACK's
   sign, the pivots are real, and each column of A is given back, whatever its scale. */
void check_qr_factors(FLAG_Datatype type, dense A, dense F, dense t);

/* The same for what the operands hold, against what A held. */
void check_qr(const operand *A, const operand *t);

/* Factors a random matrix, checks it in that way, and ends the case. */
void try_qr(const qr_method *how, FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n,
            FLAG_Dim nb);

/* ---- For large matrices, by the library's own FLAG_Gemm ---- */

/* Q^H Q = I */
void check_orthonormal(FLAG_Obj Q);

/* F and t hold the factors of A. */
void check_large_qr(FLAG_Obj F, FLAG_Obj t, FLAG_Obj A);

/* A matrix of rank 5 in double precision. The fourth pivot is so small that the norms downdated by
   its row have errors as large as the fifth, which one column alone supplies. */
dense with_faint_column(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

#endif
