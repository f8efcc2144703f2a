/* The products that the three levels of the BLAS share. Each takes operands with `trans` already
   applied, checks their shapes and the scalars, and submits the normal form of op.h. */
#ifndef FLAG_PRODUCT_H
#define FLAG_PRODUCT_H

#include "core/call.h"

typedef enum flag_symmetry { SYMMETRIC, HERMITIAN } flag_symmetry;

/* c := alpha a b + beta c */
FLAG_Error flag_general_product(flag_call *call, FLAG_Obj alpha, flag_view a, flag_view b,
                                FLAG_Obj beta, flag_view c);

/* The same for one triangle of c. */
FLAG_Error flag_triangle_of_product(flag_call *call, FLAG_Uplo uplo, FLAG_Obj alpha, flag_view a,
                                    flag_view b, FLAG_Obj beta, flag_view c);

/* c := alpha a b + beta c or alpha b a + beta c, with a stored in one triangle. */
FLAG_Error flag_symmetric_product(flag_call *call, flag_symmetry symmetry, FLAG_Side side,
                                  FLAG_Uplo uplo, FLAG_Obj alpha, flag_view a, flag_view b,
                                  FLAG_Obj beta, flag_view c);

/* The update of rank k with a alone, or of rank 2k if b is given. */
FLAG_Error flag_rank_update(flag_call *call, flag_symmetry symmetry, FLAG_Uplo uplo, FLAG_Obj alpha,
                            flag_view a, const flag_view *b, FLAG_Obj beta, flag_view c);

/* OP_TRMM or OP_TRSM. This one applies `trans` itself, because that also turns the triangle. */
FLAG_Error flag_triangular_product(flag_call *call, flag_op_kind kind, FLAG_Side side,
                                   FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha,
                                   flag_view a, flag_view c);

/* Its normal form, which is checked and not yet submitted. */
flag_op flag_triangular_form(flag_call *call, flag_op_kind kind, FLAG_Side side, FLAG_Uplo uplo,
                             FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha, flag_view a,
                             flag_view c);

/* a, or its transpose if it is a row beside a column c, or a column beside a row. */
static inline flag_view flag_along(flag_view a, flag_view c)
{
    return (a.m == 1 || a.n == 1) && a.m != c.m ? flag_transposed(a) : a;
}

#endif
