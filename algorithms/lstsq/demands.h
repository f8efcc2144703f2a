/* What the ways of together.h share: their workspace, and the guards on their outcomes. */
#ifndef FLAG_ALGORITHMS_DEMANDS_H
#define FLAG_ALGORITHMS_DEMANDS_H

#include "common/readback.h"
#include "object/workspace.h"
#include "ops/column_norms.h"
#include "ops/conditional.h"
#include "ops/members.h"
#include "qr/tolerance.h"
#include "together.h"

static inline FLAG_Obj matrices(const flag_fits *s, FLAG_Dim m, FLAG_Dim n)
{
    return flag_member_workspace(s->call, s->call->type, m, n);
}

static inline FLAG_Obj copies(const flag_fits *s, FLAG_Obj A)
{
    const FLAG_Obj copy = matrices(s, FLAG_Obj_length(A), FLAG_Obj_width(A));
    FLAG_Copy(A, copy);
    return copy;
}

static inline FLAG_Obj real_columns(const flag_fits *s, FLAG_Dim m)
{
    return flag_member_workspace(s->call, flag_type_real(s->call->type), m, 1);
}

static inline flag_sizes at_most(double bound)
{
    return (flag_sizes){.most = bound < DBL_MAX ? bound : DBL_MAX};
}

/* As flag_is_safe_norm says. */
static inline flag_sizes safe_norms(const flag_fits *s)
{
    const double least = flag_least_safe_norm(s->call->type);
    return (flag_sizes){least, 1.0 / least, .or_zero = true};
}

/* A member gets the outcome `otherwise` unless all elements of its A have such a size. */
static inline void demand(const flag_fits *s, flag_sizes sizes, FLAG_Obj A, int otherwise)
{
    FLAG_Obj passed = flag_member_workspace(s->call, FLAG_INT, 1, 1);
    flag_guard_sizes(s->call, sizes, A, passed);
    flag_submit_unless(s->call, passed,
                       (flag_op){.kind = OP_FILL,
                                 .alpha = flag_value(otherwise),
                                 .c = flag_resolve(s->call, "workspace", s->outcome)});
    flag_workspace_free(&passed);
}

static inline void demand_safe_columns(const flag_fits *s, FLAG_Obj A, int otherwise)
{
    FLAG_Obj norms = real_columns(s, FLAG_Obj_width(A));
    flag_column_norms(s->call, A, norms);
    demand(s, safe_norms(s), norms, otherwise);
    flag_workspace_free(&norms);
}

/* That each column of B - A X is at most `bound` times as long as the same column of `size`, and
   times `growth`. */
static inline void demand_fit(const flag_fits *s, FLAG_Obj A, FLAG_Obj B, double bound,
                              FLAG_Obj size, FLAG_Obj growth, int otherwise)
{
    const FLAG_Dim count = FLAG_Obj_width(B);
    FLAG_Obj R = copies(s, B), unit = copies(s, size);
    FLAG_Obj misses = real_columns(s, count), sizes = real_columns(s, count);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, s->X, FLAG_ONE, R);
    flag_column_norms(s->call, R, misses);
    flag_normalize_columns(s->call, unit, sizes);
    FLAG_Inv_scal_elemwise(FLAG_NO_TRANSPOSE, sizes, misses);
    FLAG_Inv_scal(growth, misses);
    demand(s, at_most(bound), misses, otherwise);
    flag_workspace_free(&sizes);
    flag_workspace_free(&misses);
    flag_workspace_free(&unit);
    flag_workspace_free(&R);
}

static inline double usual_tolerance(const flag_fits *s)
{
    return flag_tolerance(s->call, FLAG_RANK_TOLERANCE, flag_resolve(s->call, "A", s->A));
}

/* That X solves a system whose columns are each within rounding of A's. A row may be short because
   its columns are, and with it scaled, their huge unknowns swamp the others. */
static inline void demand_fit_by_columns(const flag_fits *s, int otherwise)
{
    const FLAG_Dim n = FLAG_Obj_width(s->A);
    FLAG_Obj shares = copies(s, s->X), norms = real_columns(s, n);
    flag_column_norms(s->call, s->A, norms);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, norms, shares);
    demand_fit(s, s->A, s->B, usual_tolerance(s) + flag_noise(s->call->type, n), shares, FLAG_ONE,
               otherwise);
    flag_workspace_free(&norms);
    flag_workspace_free(&shares);
}

/* Scales the rows of A to norm 1, and those of B with them. */
static inline void normalize_rows(const flag_fits *s, FLAG_Obj A, FLAG_Obj B)
{
    FLAG_Obj d = real_columns(s, FLAG_Obj_length(A));
    if (flag_ok(s->call)) {
        flag_normalize_columns(s->call, FLAG_Obj_transposed(A), d);
        FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, d, B);
    }
    flag_workspace_free(&d);
}

#endif
