/* The forms of the SVD that users call, and their checks. */

#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "svd.h"

typedef struct named_view {
    const char *name;
    flag_view view;
} named_view;

enum { OPERANDS = 4 };

static void check_results(flag_call *call, const named_view operands[OPERANDS])
{
    for (int k = 0; k < OPERANDS; k++) {
        if (operands[k].name != NULL)
            flag_check_members(call, operands[k].view);
        for (int j = 0; j < k && operands[k].name != NULL; j++)
            if (operands[j].name != NULL)
                flag_check_apart(call, operands[k].name, operands[k].view, operands[j].name,
                                 operands[j].view);
    }
}

static named_view check_side(flag_call *call, const char *name, const FLAG_Obj *X, FLAG_Dim m,
                             FLAG_Dim n, const char *rule)
{
    return X != NULL ? (named_view){name, flag_check_vectors(call, name, *X, m, n, rule)}
                     : (named_view){.name = NULL};
}

static const FLAG_Obj *if_named(FLAG_Svd_type job, const FLAG_Obj *X)
{
    return job == FLAG_SVD_VECTORS_ALL || job == FLAG_SVD_VECTORS_MIN_COPY ? X : NULL;
}

/* The rows of V^H are the columns of V, seen through the transposed view and then conjugated. */
static void solve_in_place(flag_call *call, flag_svd_problem p, bool is_left)
{
    const FLAG_Obj X =
        flag_first_columns(is_left ? p.A : FLAG_Obj_transposed(p.A), FLAG_Obj_min_dim(p.A));
    *(is_left ? &p.U : &p.V) = &X;
    flag_solve_svd(call, &p);
    if (!is_left && flag_ok(call))
        FLAG_Conjugate(X);
}

FLAG_Error FLAG_Svd(FLAG_Svd_type jobu, FLAG_Svd_type jobv, FLAG_Obj A, FLAG_Obj s, FLAG_Obj U,
                    FLAG_Obj V)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, jobu, FLAG_SVD_VECTORS_ALL, FLAG_SVD_VECTORS_NONE);
    FLAG_CHECK_CONSTANT(&call, jobv, FLAG_SVD_VECTORS_ALL, FLAG_SVD_VECTORS_NONE);
    const bool takes_U = jobu == FLAG_SVD_VECTORS_MIN_OVERWRITE;
    const bool takes_V = jobv == FLAG_SVD_VECTORS_MIN_OVERWRITE;
    if (takes_U && takes_V)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "jobu and jobv cannot both overwrite A");

    const flag_svd_problem problem = {A, s, if_named(jobu, &U), if_named(jobv, &V)};
    const flag_view a = flag_matrix(&call, "A", A), values = flag_check_values(&call, "s", s);
    const FLAG_Dim k = flag_min(a.m, a.n);
    flag_check_shapes(&call, values.m == k, "s needs min(m, n) elements for an m x n A");
    const named_view u =
        check_side(&call, "U", problem.U, a.m, jobu == FLAG_SVD_VECTORS_ALL ? a.m : k,
                   "U needs the rows of A, and the columns that jobu says");
    const named_view v =
        check_side(&call, "V", problem.V, a.n, jobv == FLAG_SVD_VECTORS_ALL ? a.n : k,
                   "V needs a row for each column of A, and the columns that jobv says");
    check_results(&call, (named_view[]){{"A", a}, {"s", values}, u, v});
    if (flag_ok(&call) && (takes_U || takes_V))
        solve_in_place(&call, problem, takes_U);
    else if (flag_ok(&call))
        flag_solve_svd(&call, &problem);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Svd_largest(FLAG_Obj A, FLAG_Obj s, const FLAG_Obj *U, const FLAG_Obj *V)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A), values = flag_check_values(&call, "s", s);
    flag_check_shapes(&call, values.m <= flag_min(a.m, a.n),
                      "s can have at most min(m, n) elements for an m x n A");
    const named_view u = check_side(&call, "U", U, a.m, values.m,
                                    "U needs the rows of A, and a column for each value");
    const named_view v =
        check_side(&call, "V", V, a.n, values.m,
                   "V needs a row for each column of A, and a column for each value");
    check_results(&call, (named_view[]){{"A", a}, {"s", values}, u, v});
    if (flag_ok(&call))
        flag_solve_svd(&call, &(flag_svd_problem){A, s, U, V});
    return flag_scope_close(&scope);
}
