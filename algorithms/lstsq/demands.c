#include "demands.h"

#include "common/readback.h"
#include "least_norm.h"
#include "ops/column_norms.h"
#include "ops/conditional.h"
#include "qr/tolerance.h"

flag_sizes flag_safe_norms(const flag_fits *s)
{
    const double least = flag_least_safe_norm(s->call->type);
    return (flag_sizes){least, 1.0 / least, .or_zero = true};
}

double flag_usual_tolerance(const flag_fits *s)
{
    return flag_tolerance(s->call, FLAG_RANK_TOLERANCE, flag_resolve(s->call, "A", s->A));
}

double flag_rounding_of_rows(const flag_fits *s)
{
    return flag_usual_tolerance(s) + flag_noise(s->call->type, FLAG_Obj_width(s->A));
}

void flag_normalize_rows(const flag_fits *s, FLAG_Obj A, FLAG_Obj B)
{
    FLAG_Obj d = real_columns(s, FLAG_Obj_length(A));
    if (flag_ok(s->call)) {
        flag_normalize_columns(s->call, FLAG_Obj_transposed(A), d);
        FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, d, B);
    }
    flag_workspace_free(&d);
}

void flag_clear_if_alike(const flag_fits *s, FLAG_Obj W, FLAG_Obj figures)
{
    FLAG_Obj norms = real_columns(s, FLAG_Obj_width(W)), longest = real_columns(s, 1);
    FLAG_Obj kept = real_columns(s, FLAG_Obj_length(figures));
    FLAG_Obj are_alike = flag_member_workspace(s->call, FLAG_INT, 1, 1);
    flag_column_norms(s->call, W, norms);
    FLAG_Max_abs_value(norms, longest);
    FLAG_Inv_scal(longest, norms);
    flag_guard_sizes(s->call, (flag_sizes){1.0 / FLAG_ALIKE, DBL_MAX, .or_zero = false}, norms,
                     are_alike);
    FLAG_Copy(figures, kept);
    FLAG_Set(FLAG_ZERO, figures);
    flag_copy_members_unless(s->call, are_alike, kept, figures);
    flag_workspace_free(&are_alike);
    flag_workspace_free(&kept);
    flag_workspace_free(&longest);
    flag_workspace_free(&norms);
}

FLAG_Obj flag_relative_misses(const flag_fits *s, FLAG_Obj A, FLAG_Obj B, FLAG_Obj size)
{
    const FLAG_Obj misses = real_columns(s, FLAG_Obj_width(B));
    FLAG_Obj R = copies(s, B), sizes = real_columns(s, FLAG_Obj_width(B));
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, s->X, FLAG_ONE, R);
    flag_column_norms(s->call, R, misses);
    flag_column_divisors(s->call, size, sizes);
    FLAG_Inv_scal_elemwise(FLAG_NO_TRANSPOSE, sizes, misses);
    flag_workspace_free(&sizes);
    flag_workspace_free(&R);
    return misses;
}

void flag_demand(const flag_fits *s, flag_sizes sizes, FLAG_Obj A, int otherwise)
{
    FLAG_Obj passed = flag_member_workspace(s->call, FLAG_INT, 1, 1);
    flag_guard_sizes(s->call, sizes, A, passed);
    flag_submit_unless(s->call, passed,
                       (flag_op){.kind = OP_FILL,
                                 .alpha = flag_value(otherwise),
                                 .c = flag_resolve(s->call, "workspace", s->outcome)});
    flag_workspace_free(&passed);
}

void flag_demand_safe_columns(const flag_fits *s, FLAG_Obj A, int otherwise)
{
    FLAG_Obj norms = real_columns(s, FLAG_Obj_width(A));
    flag_column_norms(s->call, A, norms);
    flag_demand(s, flag_safe_norms(s), norms, otherwise);
    flag_workspace_free(&norms);
}

void flag_demand_fit_by_columns(const flag_fits *s, int otherwise)
{
    FLAG_Obj shares = copies(s, s->X), norms = real_columns(s, FLAG_Obj_width(s->A));
    flag_column_norms(s->call, s->A, norms);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, norms, shares);
    FLAG_Obj misses = flag_relative_misses(s, s->A, s->B, shares);
    flag_clear_if_alike(s, FLAG_Obj_transposed(s->A), misses);
    flag_demand(s, at_most(flag_rounding_of_rows(s)), misses, otherwise);
    flag_workspace_free(&misses);
    flag_workspace_free(&norms);
    flag_workspace_free(&shares);
}
