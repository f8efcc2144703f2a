/* Householder reflectors as libflame stores them, for its UT transform. Hj = I - u u^H / tau, where
   u is 1 at row j, zero above, and column j of A below, and tau = u^H u / 2. Unlike those of qr.h,
   each is Hermitian and never the identity: it takes x to a multiple of the first unit vector whose
   phase is opposite to that of x[0]. So the diagonal of R is complex.

   T has nb >= 1 rows, and at least a column for each reflector. Each nb of them make a block
   I - U inv(T1) U^H, where T1 is the upper triangle at the top of their columns of T. It has their
   tau on its diagonal, and U^H U above. The rest of T is not touched. The calls that are given T
   read those diagonals alone.

   The calls queue their work, like the BLAS, but for the solves, which fail as FLAG_QR_solve does.
   Each takes a batch, as batch.h says. */
#ifndef FLAG_UT_H
#define FLAG_UT_H

#include "rotations.h"

/* Whether the reflectors lie in the columns of A, or in those of its transpose. */
typedef enum FLAG_Store { FLAG_COLUMNWISE = 5800, FLAG_ROWWISE } FLAG_Store;

/* ---- One reflector. u2 and x2 are vectors, chi and tau are 1 x 1. ---- */

/* The H that clears x2 in the column [chi; x2] from the left, or in that row from the right.
   chi := the element that remains, and x2 := u without its 1. */
FLAG_API FLAG_Error FLAG_Househ2_UT(FLAG_Side side, FLAG_Obj chi, FLAG_Obj x2, FLAG_Obj tau);

/* [a1; A2] := H [a1; A2] on the left, or [a1 A2] := [a1 A2] H on the right, for a vector a1. A tau
   of zero stands for the identity. */
FLAG_API FLAG_Error FLAG_Apply_H2_UT(FLAG_Side side, FLAG_Obj tau, FLAG_Obj u2, FLAG_Obj a1,
                                     FLAG_Obj A2);

/* ---- Products of reflectors ---- */

/* T := the blocks of the first reflectors in A, one for each tau in the vector t. `direct` must be
   FLAG_FORWARD. */
FLAG_API FLAG_Error FLAG_Accum_T_UT(FLAG_Direct direct, FLAG_Store storev, FLAG_Obj A, FLAG_Obj t,
                                    FLAG_Obj T);

/* The vector t := the first taus in T. */
FLAG_API FLAG_Error FLAG_UT_recover_tau(FLAG_Obj T, FLAG_Obj t);

/* B := op(Q) B on the left, or B op(Q) on the right, for all min(m, n) reflectors in the m x n A.
   Q is H0 H1 ..., or ... H1 H0 with FLAG_BACKWARD. */
FLAG_API FLAG_Error FLAG_Apply_Q_UT(FLAG_Side side, FLAG_Trans trans, FLAG_Direct direct,
                                    FLAG_Store storev, FLAG_Obj A, FLAG_Obj T, FLAG_Obj B);

/* ---- A = H0 H1 ... R, by columns, and A = L ... H1 H0, by rows. The calls are those of qr.h, and
   FLAG_LQ_UT_solve gives the solution of least norm for m <= n. ---- */

FLAG_API FLAG_Error FLAG_QR_UT(FLAG_Obj A, FLAG_Obj T);
FLAG_API FLAG_Error FLAG_QR_UT_form_Q(FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q);
FLAG_API FLAG_Error FLAG_QR_UT_solve(FLAG_Obj A, FLAG_Obj T, FLAG_Obj B, FLAG_Obj X);

FLAG_API FLAG_Error FLAG_LQ_UT(FLAG_Obj A, FLAG_Obj T);
FLAG_API FLAG_Error FLAG_LQ_UT_form_Q(FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q);
FLAG_API FLAG_Error FLAG_LQ_UT_solve(FLAG_Obj A, FLAG_Obj T, FLAG_Obj B, FLAG_Obj X);

/* ---- The reductions of reduce.h, reduced_q.h and hess.h, with the reflectors in the same places.
   The reduced matrix is complex if A is, and the reduction then takes workspace of A's size. `uplo`
   must be FLAG_LOWER_TRIANGULAR. V is the product of the reflectors in the rows. ---- */

FLAG_API FLAG_Error FLAG_Tridiag_UT(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj T);
FLAG_API FLAG_Error FLAG_Tridiag_UT_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q);

FLAG_API FLAG_Error FLAG_Bidiag_UT(FLAG_Obj A, FLAG_Obj TU, FLAG_Obj TV);
FLAG_API FLAG_Error FLAG_Bidiag_UT_form_U(FLAG_Obj A, FLAG_Obj TU, FLAG_Obj U);
FLAG_API FLAG_Error FLAG_Bidiag_UT_form_V(FLAG_Obj A, FLAG_Obj TV, FLAG_Obj V);

FLAG_API FLAG_Error FLAG_Hess_UT(FLAG_Obj A, FLAG_Obj T);

/* ---- Steps, and the loops over them, which return FLAG_Status(). The column t holds 1 / tau, so
   the calls of qr.h take these reflectors too. ---- */

/* FLAG_QR by such reflectors. A complex A takes workspace of its size. */
FLAG_API FLAG_Error FLAG_QR_UT_panel(FLAG_Obj A, FLAG_Obj t);

/* The same, nb columns at a time. */
FLAG_API FLAG_Error FLAG_QR_UT_blocked(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

/* The triangles of T := those of U^H U, for all columns of A and of T, with one product for
   `blocks` of them. */
FLAG_API FLAG_Error FLAG_UT_inner_products(FLAG_Obj A, FLAG_Obj T, FLAG_Dim blocks);

#endif
