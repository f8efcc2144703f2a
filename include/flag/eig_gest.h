/* From a Hermitian pencil with a positive definite B to one matrix with the same eigenvalues, as
   LAPACK's hegst. A and B are square, of one order, and lie apart. Only their `uplo` triangles are
   touched. Each call takes a batch, as batch.h says. */
#ifndef FLAG_EIG_GEST_H
#define FLAG_EIG_GEST_H

#include "types.h"

typedef enum FLAG_Inv { FLAG_NO_INVERSE = 4400, FLAG_INVERSE } FLAG_Inv;

/* B holds its factor L or U from FLAG_Chol, whose diagonal is real.

       FLAG_INVERSE,    for A x = lambda B x:  A := inv(L) A inv(L)^H, or inv(U)^H A inv(U)
       FLAG_NO_INVERSE, for A B x = lambda x:  A := L^H A L, or U A U^H

   On FLAG_ERROR_SINGULAR, FLAG_Status_index gives the first zero or NaN on the diagonal of a factor
   that is to be inverted, or 0 if the result is otherwise not finite. A is then undefined. */
FLAG_API FLAG_Error FLAG_Eig_gest(FLAG_Inv inv, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B);

/* ---- The variants, for the lower triangles: "il" with the inverse, and "nl" with none. For the
   upper ones, pass FLAG_Obj_transposed of both. Variant 5 has a large triangular solve or product
   in each step, which variant 4 spreads over the other steps. Each returns FLAG_Status(). ---- */

FLAG_API FLAG_Error FLAG_Eig_gest_il_unb_var4(FLAG_Obj A, FLAG_Obj L);
FLAG_API FLAG_Error FLAG_Eig_gest_il_unb_var5(FLAG_Obj A, FLAG_Obj L);
FLAG_API FLAG_Error FLAG_Eig_gest_il_blk_var4(FLAG_Obj A, FLAG_Obj L, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Eig_gest_il_blk_var5(FLAG_Obj A, FLAG_Obj L, FLAG_Dim nb);

FLAG_API FLAG_Error FLAG_Eig_gest_nl_unb_var4(FLAG_Obj A, FLAG_Obj L);
FLAG_API FLAG_Error FLAG_Eig_gest_nl_unb_var5(FLAG_Obj A, FLAG_Obj L);
FLAG_API FLAG_Error FLAG_Eig_gest_nl_blk_var4(FLAG_Obj A, FLAG_Obj L, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Eig_gest_nl_blk_var5(FLAG_Obj A, FLAG_Obj L, FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* A, if L suits it. Otherwise the call fails, so a variant that starts with it writes nothing. */
FLAG_API FLAG_Obj FLAG_Matching_pencil(FLAG_Obj A, FLAG_Obj L);

/* A diagonal block, by two triangular solves or products on a copy with both triangles. That copy
   is W, of A's shape. This queues its work. */
FLAG_API FLAG_Error FLAG_Eig_gest_diag(FLAG_Inv inv, FLAG_Obj A, FLAG_Obj L, FLAG_Obj W);

#endif
