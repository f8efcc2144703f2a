/* The checks and the small steps of the reductions in one stage. */
#include "reduce.h"

#include "core/constant.h"
#include "core/operand.h"
#include "schedule/submit.h"
#include "spectral.h"

static flag_view taus(flag_call *call, const char *name, FLAG_Obj t, flag_view a)
{
    const flag_view v = flag_matrix(call, name, t);
    flag_check_shapes(call, v.n == 1, "the scalars of reflectors must be a column");
    flag_check_members(call, a);
    flag_check_members(call, v);
    flag_check_apart(call, name, v, "A", a);
    return v;
}

flag_op flag_tridiag_steps(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    flag_op op = {.kind = OP_TO_TRIDIAGONAL, .region = REGION_LOWER};
    op.c = flag_matrix(call, "A", A);
    flag_check_square(call, op.c);
    op.a = taus(call, "t", t, op.c);
    flag_check_shapes(call, op.a.m <= flag_max(op.c.m - 1, 0),
                      "t must be no longer than the subdiagonal of A");
    return op;
}

flag_op flag_bidiag_steps(flag_call *call, FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    flag_op op = {.kind = OP_TO_BIDIAGONAL, .c = flag_matrix(call, "A", A)};
    op.a = taus(call, "tu", tu, op.c);
    op.b = taus(call, "tv", tv, op.c);
    flag_check_shapes(call, op.a.m == op.b.m, "tv must be as long as tu");
    flag_check_shapes(call, op.a.m <= flag_min(op.c.m, op.c.n),
                      "tu must be no longer than the diagonal of A");
    flag_check_apart(call, "tv", op.b, "tu", op.a);
    return op;
}

flag_op flag_hess_steps(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    flag_op op = {.kind = OP_TO_HESSENBERG, .c = flag_matrix(call, "A", A)};
    flag_check_shapes(call, op.c.m >= op.c.n, "A needs at least as many rows as columns");
    op.a = taus(call, "t", t, op.c);
    flag_check_shapes(call, op.a.m <= flag_max(op.c.n - 1, 0),
                      "t must be no longer than the subdiagonal of A");
    return op;
}

FLAG_Obj FLAG_Matching_tridiag(FLAG_Obj A, FLAG_Obj t)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_tridiag_steps(&call, A, t);
    return flag_ok(&call) ? A : (FLAG_Obj){{0}};
}

FLAG_Obj FLAG_Matching_bidiag(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_view a = flag_bidiag_steps(&call, A, tu, tv).c;
    flag_check_shapes(&call, a.m >= a.n, "A needs at least as many rows as columns");
    return flag_ok(&call) ? A : (FLAG_Obj){{0}};
}

FLAG_Obj FLAG_Matching_hess(FLAG_Obj A, FLAG_Obj t)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_hess_steps(&call, A, t);
    return flag_ok(&call) ? A : (FLAG_Obj){{0}};
}

FLAG_Error FLAG_Househ_explicit(FLAG_Obj x, FLAG_Obj tau, FLAG_Obj v)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view from = flag_vector(&call, "x", x), to = flag_vector(&call, "v", v);
    const flag_view scalar = flag_result(&call, "tau", tau, from.type);
    flag_check_shapes(&call, from.m > 0, "x must not be empty");
    flag_check_shapes(&call, to.m == from.m, "v must be as long as x");
    flag_check_members(&call, to);
    flag_check_apart(&call, "tau", scalar, "x", from);
    flag_check_apart(&call, "v", to, "x", from);
    flag_check_apart(&call, "v", to, "tau", scalar);
    flag_submit(&call, (flag_op){.kind = OP_QR, .a = scalar, .c = from});
    return flag_submit(&call, (flag_op){.kind = OP_UNIT_LOWER, .a = from, .c = to});
}

/* ---- Panels in one kernel ---- */

typedef flag_op checked_panel(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj W);

static flag_op hess_panel(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj W)
{
    flag_op op = flag_hess_steps(call, A, t);
    flag_check_square(call, op.c);
    op.b = flag_matrix(call, "W", W);
    flag_check_shapes(call, op.b.m == op.c.m && op.b.n == 3 * op.a.m,
                      "W needs the rows of A, and three columns for each element of t");
    return op;
}

static flag_op tridiag_panel(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj W)
{
    flag_op op = hess_panel(call, A, t, W);
    op.region = REGION_LOWER;
    return op;
}

static flag_op bidiag_panel(flag_call *call, FLAG_Obj A, FLAG_Obj T, FLAG_Obj W)
{
    flag_op op = {.kind = OP_TO_BIDIAGONAL, .c = flag_matrix(call, "A", A)};
    op.a = flag_matrix(call, "T", T);
    op.b = flag_matrix(call, "W", W);
    flag_check_shapes(call, op.c.m >= op.c.n, "A needs at least as many rows as columns");
    flag_check_shapes(call, op.a.n == 2 && op.a.m <= op.c.n,
                      "T needs two columns, no longer than the diagonal of A");
    flag_check_shapes(call, op.b.m == op.c.m + op.c.n && op.b.n == 2 * op.a.m,
                      "W needs the rows of A and A^T, and a column for each element of T");
    flag_check_apart(call, "T", op.a, "A", op.c);
    return op;
}

/* A query comes first, so that the trace has only a call that does the work. */
static bool fused_panel(const char *name, checked_panel *panel, FLAG_Obj A, FLAG_Obj t, FLAG_Obj W)
{
    flag_call call = flag_call_begin_query(name);
    const flag_op op = panel(&call, A, t, W);
    flag_check_members(&call, op.b);
    flag_check_apart(&call, "W", op.b, "A", op.c);
    flag_check_apart(&call, "W", op.b, "the scalars of the reflectors", op.a);
    if (!flag_ok(&call) || op.a.m == 0)
        return true;
    if (!flag_fuses_spectral(&call, &op))
        return false;
    call = flag_call_begin_batched(name);
    flag_submit(&call, panel(&call, A, t, W));
    return true;
}

bool FLAG_Hess_panel_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W)
{
    return fused_panel(__func__, hess_panel, A, t, W);
}

bool FLAG_Tridiag_panel_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W)
{
    return fused_panel(__func__, tridiag_panel, A, t, W);
}

bool FLAG_Bidiag_panel_fused(FLAG_Obj A, FLAG_Obj T, FLAG_Obj W)
{
    return fused_panel(__func__, bidiag_panel, A, T, W);
}

/* ---- The diagonals ---- */

/* d, e := the real parts of the main diagonal of a, and of the one below it. */
static FLAG_Error extract(flag_call *call, flag_view a, FLAG_Obj d, FLAG_Obj e)
{
    const FLAG_Dim k = flag_min(a.m, a.n);
    const flag_diagonals to = flag_real_diagonals(call, d, e, k);
    flag_check_apart(call, "d", to.d, "A", a);
    flag_check_apart(call, "e", to.e, "A", a);
    for (FLAG_Dim i = 0; i < flag_min(k, 2); i++) {
        const flag_view from = flag_diagonal(flag_block(a, i, 0, k - i, k - i));
        flag_submit(
            call,
            (flag_op){.kind = OP_COPY, .a = flag_real_parts(from), .c = i == 0 ? to.d : to.e});
    }
    return call->error;
}

FLAG_Error FLAG_Tridiag_extract(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj d, FLAG_Obj e)
{
    flag_call call = flag_call_begin_batched(__func__);
    const bool lower = flag_triangle(&call, uplo) == REGION_LOWER;
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    return extract(&call, lower ? a : flag_transposed(a), d, e);
}

FLAG_Error FLAG_Bidiag_extract(FLAG_Obj A, FLAG_Obj d, FLAG_Obj e)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    return extract(&call, a.m < a.n ? a : flag_transposed(a), d, e);
}
