/* Making and reading the blocks T of the UT transform. */
#include "blocks.h"

#include "common/chunk.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

/* The reflectors whose inner products one product finds. Fewer would wait for launches. */
enum { GROUP = 256 };

static flag_view check_blocks(flag_call *call, const char *name, FLAG_Obj T, FLAG_Dim k)
{
    const flag_view blocks = flag_matrix(call, name, T);
    flag_check_shapes(call, blocks.n >= k && (blocks.m > 0 || k == 0),
                      "the blocks need a row, and a column for each reflector");
    return blocks;
}

flag_view flag_ut_new_blocks(flag_call *call, const char *name, FLAG_Obj T, FLAG_Dim k, flag_view a)
{
    const flag_view blocks = check_blocks(call, name, T, k);
    flag_check_apart(call, name, blocks, "A", a);
    flag_check_members(call, blocks);
    return blocks;
}

typedef enum target { TAUS, BLOCKS } target;

/* A copy between the column t and the diagonals of the blocks. The whole blocks
   go together, as the columns of a matrix. */
static void copy_taus(flag_call *call, target to, flag_view blocks, flag_view t)
{
    for (FLAG_Dim j = 0; j < t.m && flag_ok(call);) {
        const FLAG_Dim b = flag_min(blocks.m, t.m - j), count = (t.m - j) / b;
        flag_view diagonals = flag_diagonal(flag_block(blocks, 0, j, b, b));
        flag_view taus = flag_block(t, j, 0, b, 1);
        diagonals.n = taus.n = count;
        diagonals.cs = count > 1 ? b * blocks.cs : diagonals.cs;
        taus.cs = b * t.rs;
        flag_submit(call, (flag_op){.kind = OP_COPY,
                                    .a = to == BLOCKS ? taus : diagonals,
                                    .c = to == BLOCKS ? diagonals : taus});
        j += b * count;
    }
}

/* All of the blocks but their diagonals. */
static void multiply(flag_call *call, FLAG_Obj A, FLAG_Dim k, FLAG_Obj T)
{
    const FLAG_Dim nb = FLAG_Obj_length(T);
    if (!flag_ok(call) || nb <= 1)
        return;
    const FLAG_Dim blocks = flag_max(GROUP / nb, 1), order = flag_min(blocks * nb, k);
    for (flag_chunk c = flag_first_chunk(call, A, 2 * order * order); flag_has_chunk(&c);
         flag_next_chunk(&c))
        c.call.error = FLAG_UT_inner_products(flag_first_columns(flag_chunk_of(&c, A), k),
                                              flag_chunk_of(&c, T), blocks);
}

static void invert(flag_call *call, flag_view t)
{
    flag_submit_update(call, OP_RECIPROCAL, flag_value(0.0), t, REGION_ALL);
}

void flag_ut_store(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj T)
{
    const flag_view taus = flag_resolve(call, "t", t);
    multiply(call, A, taus.m, T);
    invert(call, taus);
    copy_taus(call, BLOCKS, flag_resolve(call, "T", T), taus);
}

FLAG_Obj flag_ut_load(flag_call *call, const char *name, FLAG_Obj T, FLAG_Dim k, FLAG_Dim length)
{
    const flag_view blocks = check_blocks(call, name, T, k);
    const FLAG_Obj t = flag_workspace_for(call, T, call->type, length, 1);
    const flag_view all = flag_resolve(call, "t", t), taus = flag_block(all, 0, 0, k, 1);
    if (!flag_ok(call))
        return t;
    flag_call own = flag_is_batch(all) ? *call : flag_without_batches(call);
    copy_taus(&own, TAUS, blocks, taus);
    invert(&own, taus);
    flag_submit_update(&own, OP_FILL, flag_value(0.0), flag_block(all, k, 0, length - k, 1),
                       REGION_ALL);
    call->error = own.error;
    return t;
}

FLAG_Error FLAG_Accum_T_UT(FLAG_Direct direct, FLAG_Store storev, FLAG_Obj A, FLAG_Obj t,
                           FLAG_Obj T)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, direct, FLAG_FORWARD, FLAG_FORWARD);
    FLAG_CHECK_CONSTANT(&call, storev, FLAG_COLUMNWISE, FLAG_ROWWISE);
    const flag_view a = flag_matrix(&call, "A", A), taus = flag_vector(&call, "t", t);
    flag_check_shapes(&call, taus.m <= flag_min(a.m, a.n), "t is longer than the diagonal of A");
    const flag_view blocks = flag_ut_new_blocks(&call, "T", T, taus.m, a);
    if (flag_check_apart(&call, "T", blocks, "t", taus))
        multiply(&call, storev == FLAG_ROWWISE ? FLAG_Obj_transposed(A) : A, taus.m, T);
    copy_taus(&call, BLOCKS, blocks, taus);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_UT_recover_tau(FLAG_Obj T, FLAG_Obj t)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view taus = flag_vector(&call, "t", t);
    const flag_view blocks = check_blocks(&call, "T", T, taus.m);
    flag_check_apart(&call, "t", taus, "T", blocks);
    copy_taus(&call, TAUS, blocks, taus);
    return call.error;
}
