/* Checks of the reductions in one stage. They multiply with a few random vectors, by the
   definitions of the reflectors in reduce.h, and so cost a few passes over the elements. */
#ifndef TEST_ONE_STAGE_H
#define TEST_ONE_STAGE_H

#include "support/operand.h"

/* The `uplo` triangle of F, with t, holds the reduction of that of A. */
void check_tridiagonal_form(FLAG_Datatype type, FLAG_Uplo uplo, dense A, dense F, dense t);

/* F, tu and tv hold the reduction of A. */
void check_bidiagonal_form(FLAG_Datatype type, dense A, dense F, dense tu, dense tv);

/* These place A, reduce it by FLAG_Tridiag or FLAG_Bidiag, check the result, and end the case. */
void try_tridiag(FLAG_Datatype type, FLAG_Uplo uplo, layout where, dense A);
void try_bidiag(FLAG_Datatype type, layout where, dense A);

/* The same for a batch of random members, of which the first and the last are checked. */
void try_tridiag_batch(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim count);
void try_bidiag_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count);

#endif
