/* Guarded CholeskyQR2. A becomes Q1 in place, as gram.h says. Q1 is then factored, by
   reconstruction if it passes the guard and by Householder QR if not, and R1 joins its triangle.
   Where the host reads the guard, a poor Q1 is first improved, as in shifted CholeskyQR3. */
#include "common/chunk.h"
#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "gram.h"
#include "ops/members.h"
#include "tall.h"

/* A repetition costs a fraction of Householder QR. One reaches a condition of about 1e14 in double
   precision, and more make up for any loss of rank that rounding errors blur. */
static bool passes_in_the_end(flag_call *call, const flag_gram *gram, FLAG_Obj Q1)
{
    enum { MOST_REPETITIONS = 3 };
    for (int k = 0; !flag_gram_has_passed(call, gram); k++)
        if (k == MOST_REPETITIONS || !flag_gram_repeat(call, gram, Q1))
            return false;
    return true;
}

static void take_first_pass(flag_call *call, const flag_gram *gram, FLAG_Obj A)
{
    flag_gram_measure_rows(gram, A);
    flag_gram_precondition(call, gram);
    flag_gram_add_rows(gram, A);
    flag_gram_guard(call, gram);
}

bool flag_cholqr_unless_poor(flag_call *call, const flag_gram *gram, FLAG_Obj A, FLAG_Obj t)
{
    take_first_pass(call, gram, A);
    const bool passes = passes_in_the_end(call, gram, A);
    if (passes) {
        flag_gram_finish(call, gram);
    } else if (flag_ok(call)) {
        flag_blocked_qr(call, A, t);
        flag_multiply_factors(call, A, gram->R1, &gram->has_R1);
    }
    return passes;
}

static void choose_on_the_host(flag_call *call, const flag_gram *gram, FLAG_Obj A, FLAG_Obj t)
{
    if (flag_cholqr_unless_poor(call, gram, A, t)) {
        FLAG_QR_reconstruct(A, t, gram->R2);
        flag_multiply_factors(call, A, gram->R1, NULL);
    }
}

/* Queues both ways. Unless Q1 has passed, its top rows change places with zeros during the
   reconstruction, which then leaves it as it is. */
static void choose_on_the_device(flag_call *call, const flag_gram *gram, FLAG_Obj Q1, FLAG_Obj t)
{
    const flag_view q = flag_resolve(call, "A", Q1);
    const flag_op exchange = {.kind = OP_SWAP,
                              .a = flag_resolve(call, "spare", gram->spare),
                              .c = flag_block(q, 0, 0, q.n, q.n)};
    flag_gram_finish(call, gram);
    flag_submit_unless(call, gram->passed, exchange);
    FLAG_QR_reconstruct(Q1, t, gram->R2);
    flag_submit_unless(call, gram->passed, exchange);
    flag_submit_unless(call, gram->passed,
                       (flag_op){.kind = OP_QR, .a = flag_resolve(call, "t", t), .c = q});
    flag_multiply_factors(call, Q1, gram->R1, &gram->has_R1);
}

/* For a batch. The members that have not passed are factored apart, and then take their places. */
static void choose_for_each(flag_call *call, const flag_gram *gram, FLAG_Obj Q1, FLAG_Obj t)
{
    int32_t *passed = flag_host_array(call, call->members, sizeof *passed);
    flag_get_labels(call, gram->passed, passed);
    flag_sub_batch poor;
    const bool has_poor = flag_sub_batch_open(call, passed, false, &poor);
    const FLAG_Obj F = has_poor ? flag_gather(&poor, Q1) : Q1;
    flag_gram_finish(call, gram);
    FLAG_QR_reconstruct(Q1, t, gram->R2);
    if (has_poor) {
        const FLAG_Obj u = flag_gather(&poor, t);
        flag_blocked_qr(call, F, u);
        flag_scatter(&poor, F, Q1, REGION_ALL);
        flag_scatter(&poor, u, t, REGION_ALL);
        flag_sub_batch_close(&poor);
    }
    flag_multiply_factors(call, Q1, gram->R1, &gram->has_R1);
    flag_heap_release(passed);
}

void flag_cholqr(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    flag_gram gram = flag_gram_open(call, FLAG_Obj_datatype(A), FLAG_Obj_width(A));
    if (flag_ok(call) && (FLAG_Obj_is_batch(A) || FLAG_Get_async())) {
        take_first_pass(call, &gram, A);
        (FLAG_Obj_is_batch(A) ? choose_for_each : choose_on_the_device)(call, &gram, A, t);
    } else if (flag_ok(call)) {
        choose_on_the_host(call, &gram, A, t);
    }
    flag_gram_close(&gram);
}

FLAG_Error FLAG_QR_cholqr(FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_check_factors(&call, A, t);
    const bool suits = flag_is_tall(a.m, a.n) && !(flag_is_batch(a) && FLAG_Get_async());
    for (flag_chunk c = flag_first_chunk(&call, A, (a.m + 5 * a.n) * a.n);
         suits && flag_has_chunk(&c); flag_next_chunk(&c))
        flag_cholqr(&c.call, flag_chunk_of(&c, A), flag_chunk_of(&c, t));
    if (!suits && flag_ok(&call))
        flag_blocked_qr(&call, A, t);
    return flag_scope_close(&scope);
}
