/* The check with which the loops of FLAG_Eig_gest start. */

#include "core/operand.h"

FLAG_Obj FLAG_Matching_pencil(FLAG_Obj A, FLAG_Obj L)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_view a = flag_matrix(&call, "A", A), l = flag_matrix(&call, "L", L);
    flag_check_square(&call, a);
    flag_check_shapes(&call, l.m == a.m && l.n == a.n, "L must have the shape of A");
    flag_check_members(&call, a);
    return flag_check_apart(&call, "A", a, "L", l) ? A : (FLAG_Obj){{0}};
}
