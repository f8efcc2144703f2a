/* Checks of the reductions in one stage. They multiply with a few random vectors, by the
   definitions of the reflectors in reduce.h, and so cost a few passes over the elements. */
#ifndef TEST_ONE_STAGE_H
#define TEST_ONE_STAGE_H

#include "support/operand.h"

/* The `uplo` triangle of F, with t, holds the reduction of that of A. */
void check_tridiagonal_form(FLAG_Datatype type, FLAG_Uplo uplo, dense A, dense F, dense t);

/* F, tu and tv hold the reduction of A. */
void check_bidiagonal_form(FLAG_Datatype type, dense A, dense F, dense tu, dense tv);

/* F and t hold that of A to Hessenberg form, where A may have rows above its square. */
void check_hessenberg_form(FLAG_Datatype type, dense A, dense F, dense t);

/* These place A, reduce it by the public call, check the result, and end the case. */
void try_tridiag(FLAG_Datatype type, FLAG_Uplo uplo, layout where, dense A);
void try_bidiag(FLAG_Datatype type, layout where, dense A);
void try_hess(FLAG_Datatype type, layout where, dense A);

/* The same for a batch of random members, of which the first and the last are checked. */
void try_tridiag_batch(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim count);
void try_bidiag_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count);
void try_hess_batch(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count);

/* Tries an order that is small, but starts with panels on a GPU of two multiprocessors. */
void on_a_small_gpu(void (*try_order)(FLAG_Dim n));

/* A's value by columns in host memory; and whether A now holds what LAPACK has left there. Another
   convention would show in the leading digits. */
void *packed_for_lapack(const operand *A);
void assert_agrees_with_lapack(const operand *A, const void *data);

#endif
