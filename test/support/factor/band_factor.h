/* The ways to factor a band, bands to factor, and checks that take time and memory in proportion to
   the band, so that it can be long. */
#ifndef TEST_BAND_FACTOR_H
#define TEST_BAND_FACTOR_H

#include "band.h"
#include "diagonals.h"

typedef enum factorization { BAND_LU, BAND_CHOL, BAND_QR } factorization;
typedef enum band_form { BY_ALGORITHM, BY_BLOCKS, BY_COLUMNS } band_form;

#define FOR_EACH_FACTORIZATION(kind) for (factorization kind = BAND_LU; (kind) <= BAND_QR; (kind)++)
#define FOR_EACH_FORM(form) for (band_form form = BY_ALGORITHM; (form) <= BY_COLUMNS; (form)++)

/* Well conditioned at any length. For Cholesky it is n x n, Hermitian and kl wide. Otherwise its
   large elements lie off the diagonal if both halves have room, so that LU must pivot. */
diagonals regular_band(factorization kind, band_size size);

/* ---- A band on its way through a factorization ---- */

typedef struct band_case {
    factorization kind;
    FLAG_Datatype type;
    band_storage storage;
    FLAG_Uplo uplo; /* Cholesky's half, by chance. The other holds NaN. */
    diagonals A;    /* rounded to the type */
    FLAG_Obj F;     /* with NaN beyond the band */
    FLAG_Obj steps; /* the pivots or the taus */
    FLAG_Obj frame; /* around a full F, which lies by rows or by columns */
} band_case;

band_case place_case(factorization kind, FLAG_Datatype type, band_storage storage, diagonals A);
band_storage any_storage(void);

/* Names the case, with the context's options, and returns the status of the factorization. */
FLAG_Error factor_band(const band_case *c, band_form form, FLAG_Dim nb);

/* A case that the algorithm has factored, with NaN beyond the factors. */
band_case factored_case(factorization kind, FLAG_Datatype type, band_storage storage, diagonals A);

diagonals factors_of(const band_case *c);

/* The solve that belongs to the factorization. Only LU's takes `trans`. */
FLAG_Error solve_band(const band_case *c, FLAG_Trans trans, FLAG_Obj B, FLAG_Obj X);

/* Q B, for the Q that F and t hold. */
dense band_q_times(diagonals F, dense t, dense B);

/* The factors give back A, the pivots are those of partial pivoting, and nothing else has
   changed. */
void check_band_factors(const band_case *c);

/* Each column of op(A) X differs from that of B by rounding errors alone. */
void check_band_product(FLAG_Datatype type, FLAG_Trans trans, diagonals A, dense X, dense B);

#endif
