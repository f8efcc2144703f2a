#include "route.h"

#include <flag/stages.h>

#include "core/settings.h"
#include "ops/spectral.h"

/* An operand that is there has an address, but this one is never read. */
static flag_view shape(const flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    flag_view v = flag_dense(call->context, type, m, n);
    if (call->batch_source != NULL) {
        v.count = call->members;
        v.ms = flag_max(m * n, 1);
    }
    return v;
}

bool flag_is_small_problem(const flag_call *call, flag_op_kind kind, FLAG_Dim m, FLAG_Dim n,
                           bool has_vectors)
{
    if (!flag_ok(call) || FLAG_Get_reduction() != FLAG_REDUCTION_AUTO)
        return false;
    const FLAG_Dim k = flag_min(m, n), longer = flag_max(m, n);
    flag_op op = {.kind = kind,
                  .alpha.stored = shape(call, call->type, longer, k),
                  .c = shape(call, flag_type_real(call->type), k, 1)};
    if (has_vectors)
        op.a = op.alpha.stored;
    if (has_vectors && kind == OP_SVD)
        op.b = shape(call, call->type, k, k);
    return flag_fuses_spectral(call, &op);
}

/* The advice is for eigenvectors in double precision. Values alone need no way back from the chase,
   and one stage is slower for the SVD, and faster in single precision. */
static FLAG_Dim two_stage_order(const flag_call *call, flag_op_kind kind, bool has_vectors)
{
    static const struct {
        FLAG_Dim values, vectors;
    } sixteenths[2][2] = {/* eigenvalues */ {{9, 16}, /* in single precision */ {24, 40}},
                          /* the SVD */ {{5, 8}, {6, 11}}};
    const bool is_svd = kind == OP_SVD, is_float = call->type == FLAG_FLOAT;
    return flag_advise(call).two_stage_order *
           (has_vectors ? sixteenths[is_svd][is_float].vectors
                        : sixteenths[is_svd][is_float].values) /
           16;
}

/* On a GPU one stage is fast only in the kernel that holds the matrix on chip, and that takes many
   large members in turn. */
static bool outgrows_the_chip(const flag_call *call, flag_op_kind kind, FLAG_Dim m, FLAG_Dim n)
{
    enum { MANY_MEMBERS = 8, LARGEST_MEMBER = 256 };
    const flag_op reduction = {.kind = kind == OP_SVD ? OP_TO_BIDIAGONAL : OP_TO_TRIDIAGONAL,
                               .c = shape(call, call->type, m, n)};
    const bool is_crowded = flag_member_count(reduction.c) >= MANY_MEMBERS && n > LARGEST_MEMBER;
    return flag_advise(call).panel_rows > 0 &&
           (is_crowded || !flag_fuses_spectral(call, &reduction));
}

FLAG_Dim flag_stage_bandwidth(const flag_call *call, flag_op_kind kind, FLAG_Dim m, FLAG_Dim n,
                              bool has_vectors)
{
    const FLAG_Reduction chosen = FLAG_Get_reduction();
    const bool takes_two =
        chosen == FLAG_REDUCTION_AUTO
            ? n >= two_stage_order(call, kind, has_vectors) || outgrows_the_chip(call, kind, m, n)
            : chosen == FLAG_REDUCTION_TWO_STAGES;
    return takes_two ? flag_advise(call).stage_bandwidth : 0;
}

/* The chase of a wide band has a part k / n of the work of the first stage, at a small part of its
   speed. On a GPU that part is so small that memory alone sets the limit. With vectors the memory
   for a dense matrix is needed anyway, and the way back is slow. */
bool flag_is_too_wide(const flag_call *call, FLAG_Dim n, FLAG_Dim k, bool has_vectors)
{
    enum { MOST_ORDER_IN_WIDTHS = 32, MOST_ORDER_ON_A_GPU = 16384 };
    const flag_advice advice = flag_advise(call);
    return k > advice.stage_bandwidth && (has_vectors || n / MOST_ORDER_IN_WIDTHS <= k ||
                                          (advice.panel_rows > 0 && n <= MOST_ORDER_ON_A_GPU));
}

bool flag_starts_with_qr(FLAG_Dim m, FLAG_Dim n)
{
    return m - n > n / 2;
}
