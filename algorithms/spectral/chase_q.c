/* Applying and forming the Q of a chase. */

#include "common/choice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "ops/reduced_q.h"

/* A GPU is the faster the more sweeps a step has. It holds them in double precision and with their
   zeros. A step may take about the memory of H, or so many bytes. */
static FLAG_Dim block_size(flag_view h)
{
    enum { LEAST_BYTES = 56 << 20, BYTES_PER_REAL = 20, UNIT = 192 }; /* it takes 96 at a time */
    const FLAG_Dim bytes = flag_max(LEAST_BYTES, h.m * h.n * flag_type_size(h.type));
    const FLAG_Dim reals = flag_max(h.m, 1) * (flag_type_is_complex(h.type) ? 2 : 1);
    return (bytes / (reals * BYTES_PER_REAL) / UNIT + 1) * UNIT;
}

static FLAG_Error (*const loops[TUNABLES])(FLAG_Obj H, FLAG_Dim k, FLAG_Obj B, FLAG_Dim nb) = {
    [TUNABLE_CHASE_APPLY_Q] = FLAG_Chase_apply_Q_blk_var1,
    [TUNABLE_CHASE_APPLY_QH] = FLAG_Chase_apply_QH_blk_var1,
    [TUNABLE_CHASE_FORM_Q] = FLAG_Chase_form_Q_blk_var1};

/* The operation's loop, with that block size unless the tuning table has another. */
static void run_loop(const flag_call *call, flag_tunable operation, FLAG_Obj H, FLAG_Dim k,
                     FLAG_Obj B, FLAG_Dim nb)
{
    flag_chosen chosen;
    const bool is_tuned = !FLAG_Obj_is_batch(B) && flag_choose_loop(call, operation, H, &chosen);
    loops[operation](H, k, B, is_tuned ? chosen.choice.nb : nb);
    if (is_tuned)
        flag_choice_end(call, &chosen);
}

/* B op(Q) is the transpose of op(Q)^T B^T, and conj(Q) B is the conjugate of Q conj(B). */
FLAG_Error FLAG_Chase_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj H, FLAG_Dim k, FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const bool right = flag_is_right(&call, side);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_view h = flag_matrix(&call, "H", H), b = flag_matrix(&call, "B", B);
    flag_check_shapes(&call, h.m == h.n, "H must be square");
    if (flag_check_sweeps(&call, h, k, "B", right ? flag_transposed(b) : b)) {
        const bool adjoint = flag_transposes(trans) != right;
        const bool conj =
            (trans == FLAG_CONJ_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE) != adjoint;
        if (conj)
            FLAG_Conjugate(B);
        run_loop(&call, adjoint ? TUNABLE_CHASE_APPLY_QH : TUNABLE_CHASE_APPLY_Q, H, k,
                 right ? FLAG_Obj_transposed(B) : B, block_size(h));
        if (conj)
            FLAG_Conjugate(B);
    }
    return flag_scope_close_queued(&scope);
}

/* Smaller steps leave out more of the identity's zeros. */
FLAG_Error FLAG_Chase_form_Q(FLAG_Obj H, FLAG_Dim k, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view h = flag_matrix(&call, "H", H), q = flag_matrix(&call, "Q", Q);
    flag_check_shapes(&call, h.m == h.n, "H must be square");
    flag_check_shapes(&call, q.n <= q.m, "Q must not be wider than it is long");
    if (flag_check_sweeps(&call, h, k, "Q", q))
        run_loop(&call, TUNABLE_CHASE_FORM_Q, H, k, Q, block_size(h) / 2);
    return flag_scope_close(&scope);
}
