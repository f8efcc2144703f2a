#include "route.h"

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

/* ---- One stage or two. The bounds follow times on an H100. ---- */

static bool is_gpu(flag_advice advice)
{
    return advice.panel_rows > 0;
}

/* The advice is for eigenvectors in double precision. Values alone need no way back from the chase,
   and one stage is slower for the SVD, and faster in single precision. */
static FLAG_Dim two_stage_order(const flag_call *call, flag_op_kind kind, bool has_vectors)
{
    /* clang-format off */
    static const FLAG_Dim sixteenths[][2][2] = {
                                             /* eigenvalues, vectors; singular values, vectors */
        [0]                                = {{24, 40}, { 6, 11}},
        [FLAG_DOUBLE - FLAG_FLOAT]         = {{ 9, 16}, { 5,  8}},
        [FLAG_COMPLEX - FLAG_FLOAT]        = {{19, 40}, {10, 40}},
        [FLAG_DOUBLE_COMPLEX - FLAG_FLOAT] = {{ 9, 16}, { 5,  9}}};
    /* clang-format on */
    return flag_advise(call).two_stage_order *
           sixteenths[call->type - FLAG_FLOAT][kind == OP_SVD][has_vectors] / 16;
}

/* A GPU reduces as many members side by side as it can hold on chip. Once they must take turns, two
   stages win at a quarter of the order for one eigenproblem, and for the SVD too. */
static bool batch_takes_two(const flag_call *call, FLAG_Dim m, FLAG_Dim n, bool has_vectors)
{
    const double bytes = (double)flag_dense_bytes(shape(call, call->type, m, n));
    return 3.0 * bytes > (double)flag_advise(call).batch_bytes &&
           4 * n > two_stage_order(call, OP_HEVD, has_vectors);
}

/* On a GPU one stage is fast only while a matrix fits on chip. */
static bool two_are_faster(const flag_call *call, flag_op_kind kind, FLAG_Dim m, FLAG_Dim n,
                           bool has_vectors)
{
    const flag_op reduction = {.kind = kind == OP_SVD ? OP_TO_BIDIAGONAL : OP_TO_TRIDIAGONAL,
                               .c = shape(call, call->type, m, n)};
    const bool on_gpu = is_gpu(flag_advise(call));
    if (on_gpu && !flag_fuses_spectral(call, &reduction))
        return true;
    return on_gpu && call->batch_source != NULL ? batch_takes_two(call, m, n, has_vectors)
                                                : n >= two_stage_order(call, kind, has_vectors);
}

FLAG_Dim flag_stage_bandwidth(const flag_call *call, flag_op_kind kind, FLAG_Dim m, FLAG_Dim n,
                              bool has_vectors)
{
    if (!flag_ok(call))
        return 0;
    const FLAG_Reduction chosen = FLAG_Get_reduction();
    const bool takes_two = chosen == FLAG_REDUCTION_AUTO
                               ? two_are_faster(call, kind, m, n, has_vectors)
                               : chosen == FLAG_REDUCTION_TWO_STAGES;
    return takes_two ? flag_advise(call).stage_bandwidth : 0;
}

/* A GPU chases a wide band at a time for each column that grows with k^2, but starts high. The
   first stage takes n^2 for each, and the memory of a dense matrix. */
static bool suits_a_first_stage(const flag_call *call, FLAG_Dim n, FLAG_Dim k)
{
    enum { EVEN_ORDER = 20000, EVEN_WIDTHS = 250, SLOW_DOUBLE_DIVISOR = 6, MEMORY_SHARE = 4 };
    const bool is_slow =
        flag_advise(call).has_slow_double && flag_type_real(call->type) == FLAG_DOUBLE;
    size_t total = 0;
    FLAG_Get_memory(NULL, &total);
    return n <= flag_max(EVEN_ORDER, EVEN_WIDTHS * k) / (is_slow ? SLOW_DOUBLE_DIVISOR : 1) &&
           (double)n * (double)(n * flag_type_size(call->type)) * MEMORY_SHARE <= (double)total;
}

/* The chase of a wide band has a part k / n of the work of the first stage, at a small part of its
   speed. With vectors the memory for a dense matrix is needed anyway, and the way back is slow. */
bool flag_is_too_wide(const flag_call *call, FLAG_Dim n, FLAG_Dim k, bool has_vectors)
{
    enum { MOST_ORDER_IN_WIDTHS = 32 };
    const flag_advice advice = flag_advise(call);
    return k > advice.stage_bandwidth && (has_vectors || n / MOST_ORDER_IN_WIDTHS <= k ||
                                          (is_gpu(advice) && suits_a_first_stage(call, n, k)));
}

/* QR saves flops from about 3 / 2 rows to a column. One matrix on a GPU is bound by its panels, of
   which QR adds as many again, so it needs more: thousands of rows before two stages. */
bool flag_starts_with_qr(const flag_call *call, FLAG_Dim m, FLAG_Dim n, bool has_vectors)
{
    enum { ROWS_THAT_FILL_A_GPU = 8192 };
    if (!is_gpu(flag_advise(call)) || call->batch_source != NULL)
        return m - n > n / 2;
    if (flag_stage_bandwidth(call, OP_SVD, n, n, has_vectors) == 0)
        return m > 2 * n;
    return m >= flag_max(3 * n, flag_min(8 * n, ROWS_THAT_FILL_A_GPU));
}
