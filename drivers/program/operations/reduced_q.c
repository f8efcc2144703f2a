/* The back-transformations: products with the Q of a reduction to a band, and with that of the
   chase that follows. A matrix from a file is reduced first. */

#include "band_width.h"
#include "measure/matrix.h"
#include "measure/reduced.h"

/* clang-format off */
#define REFLECTORS(name)   {name, "m", "m", .access = FLAG_IN}
#define MATRIX(name, use)  {name, "m", "n", .access = (use)}
#define ROOM_FOR_REFLECTOR {"v", "k", "1", .access = FLAG_WORK}

#define PREPARED_BY(prepare) \
    .randomize = (prepare), \
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE, .proportions = NARROW_BAND, \
                                .complete = (prepare)}
/* clang-format on */

/* ---- Of the reduction to a band ---- */

static double flops(const FLAG_Obj *in)
{
    return 2 * rows_of(in + 1) * rows_of(in + 1) * columns_of(in + 2);
}

static void make_reflectors(const FLAG_Obj *in)
{
    const FLAG_Dim steps = FLAG_Obj_length(in[1]);
    require(FLAG_QR(FLAG_Obj_view(in[0], FLAG_Obj_length(in[0]) - steps, 0, steps, steps), in[1]));
}

static FLAG_Error apply_q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B)
{
    FLAG_Hermitian_to_band_apply_Q(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, A,
                                   band_width_of(A, t), t, B);
    return FLAG_Status();
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_reflections(in[0], band_width_of(in[0], in[1]), in[1], in[2], out[2]);
}

TO_BAND_APPLY_Q_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

const Operation to_band_apply_q_operation = {
    .name = "to-band-apply-q",
    .summary = "product with the Q of hermitian-to-band, or for k = 1 with that of tridiag",
    .operands = {REFLECTORS("A"), {"t", "m - k", "1", .access = FLAG_IN}, MATRIX("B", FLAG_IN_OUT)},
    .condition = "k >= 1",
    .flops = flops,
    .residual = residual,
    .variants = {DEFAULT(apply_q), TO_BAND_APPLY_Q_VARIANTS(CALLED_BLK, CALLED_UNB)},
    .goal = "B := Q B, where Q is that of a QR in the rows of A from k on, and t has k elements\n"
            "fewer than A has rows.",
    .blocked_hint = "FLAG_QR_apply_Q applies a block of reflectors. The last comes first.",
    .unblocked_hint = "FLAG_QR_apply_Q applies one reflector. The last comes first.",
    PREPARED_BY(make_reflectors),
};

/* ---- Of the chase ---- */

static double chase_flops(const FLAG_Obj *in)
{
    return 2 * rows_of(in) * rows_of(in) * columns_of(in + 1);
}

static void make_sweeps(const FLAG_Obj *in)
{
    const FLAG_Dim m = FLAG_Obj_length(in[0]);
    FLAG_Obj A = matrix_copy(in[0]);
    FLAG_Obj T = matrix_create(FLAG_Obj_datatype_proj_to_real(A), m, 2);
    require(FLAG_Band_tridiag(FLAG_LOWER_TRIANGULAR, A, FLAG_Obj_length(in[2]),
                              matrix_columns(T, 0, 1), FLAG_Obj_view(T, 0, 1, m - (m > 0), 1), in));
    require(FLAG_Obj_free(&A));
    require(FLAG_Obj_free(&T));
}

static FLAG_Error chase_apply(FLAG_Trans trans, FLAG_Obj H, FLAG_Obj B, FLAG_Obj v)
{
    FLAG_Chase_apply_Q(FLAG_LEFT, trans, H, FLAG_Obj_length(v), B);
    return FLAG_Status();
}

static FLAG_Error chase_apply_q(FLAG_Obj H, FLAG_Obj B, FLAG_Obj v)
{
    return chase_apply(FLAG_NO_TRANSPOSE, H, B, v);
}

static FLAG_Error chase_apply_qh(FLAG_Obj H, FLAG_Obj B, FLAG_Obj v)
{
    return chase_apply(FLAG_CONJ_TRANSPOSE, H, B, v);
}

static FLAG_Error chase_form_q(FLAG_Obj H, FLAG_Obj Q, FLAG_Obj v)
{
    return FLAG_Chase_form_Q(H, FLAG_Obj_length(v), Q);
}

static double residual_q(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_sweeps(false, in[0], FLAG_Obj_length(in[2]), in[1], out[1]);
}

static double residual_qh(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_sweeps(true, in[0], FLAG_Obj_length(in[2]), in[1], out[1]);
}

static double residual_form(const FLAG_Obj *in, const FLAG_Obj *out)
{
    require(FLAG_Set_to_identity(in[1]));
    return residual_q(in, out);
}

/* The identity's zeros save a part. */
static double form_flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in + 1);
    return 2 * n * (m * n - n * n / 3);
}

CHASE_APPLY_Q_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)
CHASE_APPLY_QH_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)
CHASE_FORM_Q_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

#define OF_SWEEPS                                                                                  \
    ", for the sweeps in H, as chase.h describes them.\n"                                          \
    "Their reflectors have k rows, as has the workspace v."
#define SWEEPS_HINT                                                                                \
    "FLAG_Chase_apply_sweeps applies those of the columns of H from the diagonal down."

const Operation chase_apply_q_operation = {
    .name = "chase-apply-q",
    .summary = "product with the Q of a chase of bulges in a band with k diagonals",
    .operands = {REFLECTORS("H"), MATRIX("B", FLAG_IN_OUT), ROOM_FOR_REFLECTOR},
    .condition = "k >= 1",
    .flops = chase_flops,
    .residual = residual_q,
    .variants = {DEFAULT(chase_apply_q), CHASE_APPLY_Q_VARIANTS(CALLED_BLK, CALLED_UNB)},
    .goal = "B := Q B" OF_SWEEPS " The last sweep comes first.",
    .blocked_hint = SWEEPS_HINT,
    .unblocked_hint = SWEEPS_HINT,
    PREPARED_BY(make_sweeps),
};

const Operation chase_apply_qh_operation = {
    .name = "chase-apply-qh",
    .summary = "product with the adjoint of that Q",
    .operands = {REFLECTORS("H"), MATRIX("B", FLAG_IN_OUT), ROOM_FOR_REFLECTOR},
    .condition = "k >= 1",
    .flops = chase_flops,
    .residual = residual_qh,
    .variants = {DEFAULT(chase_apply_qh), CHASE_APPLY_QH_VARIANTS(CALLED_BLK, CALLED_UNB)},
    .goal = "B := Q^H B" OF_SWEEPS,
    .blocked_hint = SWEEPS_HINT,
    .unblocked_hint = SWEEPS_HINT,
    PREPARED_BY(make_sweeps),
};

const Operation chase_form_q_operation = {
    .name = "chase-form-q",
    .summary = "the first n columns of that Q",
    .operands = {REFLECTORS("H"), MATRIX("Q", FLAG_OUT), ROOM_FOR_REFLECTOR},
    .condition = "m >= n, k >= 1",
    .flops = form_flops,
    .residual = residual_form,
    .variants = {DEFAULT(chase_form_q), CHASE_FORM_Q_VARIANTS(CALLED_BLK, CALLED_UNB)},
    .goal = "Q := its first columns" OF_SWEEPS " The last sweep comes first.",
    .blocked_hint = SWEEPS_HINT,
    .unblocked_hint = SWEEPS_HINT,
    PREPARED_BY(make_sweeps),
};
