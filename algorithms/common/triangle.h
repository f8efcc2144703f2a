/* What the algorithms on one triangle of a square matrix share. */
#ifndef FLAG_ALGORITHMS_TRIANGLE_H
#define FLAG_ALGORITHMS_TRIANGLE_H

#include "core/call.h"
#include "core/constant.h"
#include "core/operand.h"

/* Checks `uplo` and A, and gives the view of A whose lower triangle is its `uplo` one, as a matrix
   with its origin reset. */
static inline FLAG_Obj as_lower(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A)
{
    const bool lower = flag_triangle(call, uplo) == REGION_LOWER;
    if (!flag_check_square(call, flag_matrix(call, "A", A)))
        return A;
    const FLAG_Obj whole = flag_reset_origin(A);
    return lower ? whole : FLAG_Obj_transposed(whole);
}

#endif
