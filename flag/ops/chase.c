/* The calls for bulge chasing. They copy the band to where its bulges have room, as a lower one. */

#include <inttypes.h>

#include "core/constant.h"
#include "core/operand.h"
#include "object/band.h"
#include "object/workspace.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"
#include "spectral.h"

typedef struct results {
    flag_view d, e;
    flag_view left, right; /* the reflectors, or no data */
} results;

static results diagonals_of(flag_call *call, flag_band a, FLAG_Obj d, FLAG_Obj e)
{
    flag_check_square(call, a.whole);
    const flag_diagonals both = flag_real_diagonals(call, d, e, a.whole.n);
    return (results){.d = both.d, .e = both.e};
}

static flag_view reflectors(flag_call *call, const char *name, const FLAG_Obj *H, const results *r)
{
    if (H == NULL)
        return (flag_view){0};
    const flag_view h = flag_matrix(call, name, *H);
    const FLAG_Dim n = r->d.m * r->d.n;
    flag_check_shapes(call, h.m == n && h.n == n, "the reflectors need the shape of A");
    flag_check_members(call, h);
    flag_check_apart(call, "d", r->d, name, h);
    flag_check_apart(call, "e", r->e, name, h);
    return h;
}

static void copy(flag_call *call, flag_view from, flag_view to, flag_region region)
{
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = from, .c = to, .region = region});
}

/* Staged copies of two triangles of one matrix would overwrite each other on their way back. */
static void submit_chase(flag_call *call, flag_op op)
{
    if (!op.b.foreign || !flag_overlap(op.a, op.b)) {
        flag_submit(call, op);
        return;
    }
    const flag_view right = op.b;
    FLAG_Obj H = flag_member_workspace(call, right.type, right.m, right.n);
    op.b = flag_resolve(call, "H", H);
    flag_submit(call, op);
    copy(call, op.b, right, REGION_STRICTLY_LOWER);
    flag_workspace_free(&H);
}

static FLAG_Error chase(flag_call *call, flag_region region, flag_band a, FLAG_Dim k, results r)
{
    if (k < 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "k is %" PRId64 ", but must not be negative", k);
    if (!flag_ok(call) || flag_is_empty(r.d))
        return call->error;

    const FLAG_Dim n = a.whole.n, width = flag_max(flag_min(k, n - 1), 1);
    FLAG_Obj W = flag_member_workspace(call, call->type, 3 * width, n);
    const flag_view storage = flag_resolve(call, "W", W);
    if (flag_ok(call)) {
        const flag_view c = flag_band_in(storage, n, n, width - 1);
        flag_submit_update(call, OP_FILL, flag_value(0.0), storage, REGION_ALL);
        flag_submit_on_band(call, (flag_op){.kind = OP_COPY, .a = a.whole, .c = c},
                            flag_min(k, a.kl), 0);
        if (flag_type_is_complex(c.type))
            flag_submit(call, (flag_op){.kind = OP_REAL_PART, .c = flag_diagonal(c)});
        flag_op op = {.kind = OP_CHASE, .a = r.left, .b = r.right, .c = c, .region = region};
        op.kl = width;
        if (n > 1)
            submit_chase(call, op);
        copy(call, flag_real_parts(flag_diagonal(c)), r.d, REGION_ALL);
        if (n > 1)
            copy(call, flag_real_parts(flag_diagonal(flag_block(c, 1, 0, n - 1, n))), r.e,
                 REGION_ALL);
    }
    flag_workspace_free(&W);
    return call->error;
}

FLAG_Error FLAG_Band_tridiag(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k, FLAG_Obj d, FLAG_Obj e,
                             const FLAG_Obj *H)
{
    flag_call call = flag_call_begin_batched(__func__);
    const bool is_upper = flag_triangle(&call, uplo) == REGION_UPPER;
    const flag_band a = flag_band_matrix(&call, "A", A);
    results r = diagonals_of(&call, a, d, e);
    r.left = reflectors(&call, "H", H, &r);
    return chase(&call, REGION_LOWER, is_upper ? flag_band_op_of(FLAG_CONJ_TRANSPOSE, a) : a, k, r);
}

/* A^H = V B^T U^H */
FLAG_Error FLAG_Band_bidiag(FLAG_Obj A, FLAG_Dim k, FLAG_Obj d, FLAG_Obj e, const FLAG_Obj *HU,
                            const FLAG_Obj *HV)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    results r = diagonals_of(&call, a, d, e);
    if ((HU == NULL) != (HV == NULL))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "HU and HV must both be NULL, or neither");
    r.right = reflectors(&call, "HU", HU, &r);
    r.left = reflectors(&call, "HV", HV, &r);
    if (!flag_is_same(r.left, flag_transposed(r.right)))
        flag_check_apart(&call, "HU", r.right, "HV", r.left);
    return chase(&call, REGION_ALL, flag_band_op_of(FLAG_CONJ_TRANSPOSE, a), k, r);
}
