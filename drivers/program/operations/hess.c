/* The reduction to Hessenberg form, and its Q. For that, a matrix from a file is reduced first. */

#include "catalog.h"
#include "measure/matrix.h"
#include "measure/reduced.h"

static double flops(const FLAG_Obj *in)
{
    return 10 * cube_of(in) / 3;
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_hessenberg(in[0], out[0], out[1]);
}

const Operation hess_operation = {
    .name = "hess",
    .summary = "reduction to upper Hessenberg form",
    .operands = {{"A", "n", "n", .access = FLAG_IN_OUT}, {"t", "n - 1", "1", .access = FLAG_OUT}},
    .flops = flops,
    .residual = residual,
    .variants = {DEFAULT(FLAG_Hess), HESS_VARIANTS(BLK, UNB)},
    .not_unique = true,
    .goal = "Overwrites A with H and the reflectors, and t with their scalars, where A = Q H Q^H.\n"
            "The subdiagonal of H is real.",
    .blocked_hint = "FLAG_Hess_panel(ABR, t1, W) reduces the next columns. The products in the\n"
                    "workspace W then update the others, and the rows above.",
    .unblocked_hint = "FLAG_Househ_explicit(a21, tau1, v) makes the reflector, which A22 then\n"
                      "meets from both sides, and the rows above it from the right.",
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE},
};

/* ---- Its Q ---- */

static void reduce(const FLAG_Obj *in)
{
    require(FLAG_Hess(in[0], in[1]));
}

/* clang-format off */
#define REFLECTORS_AND(name, use) \
    .operands = {{"A", "m", "m", .access = FLAG_IN}, {"t", "m - 1", "1", .access = FLAG_IN}, \
                 {name, "m", "n", .access = (use)}}, \
    .randomize = reduce, \
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE, .complete = reduce}
/* clang-format on */

static FLAG_Error apply_q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B)
{
    FLAG_Hess_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, A, t, B);
    return FLAG_Status();
}

static double apply_flops(const FLAG_Obj *in)
{
    return to_band_apply_q_operation.flops(in);
}

static double apply_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_reflections(in[0], 1, in[1], in[2], out[2]);
}

const Operation hess_apply_q_operation = {
    .name = "hess-apply-q",
    .summary = "product with the Q of hess",
    REFLECTORS_AND("B", FLAG_IN_OUT),
    .flops = apply_flops,
    .residual = apply_residual,
    .variants = {DEFAULT(apply_q)},
};

static double form_flops(const FLAG_Obj *in)
{
    return form_q_operation.flops(in + 2);
}

static double form_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    require(FLAG_Set_to_identity(in[2]));
    return apply_residual(in, out);
}

const Operation hess_form_q_operation = {
    .name = "hess-form-q",
    .summary = "the first n columns of the Q of hess",
    REFLECTORS_AND("Q", FLAG_OUT),
    .condition = "m >= n",
    .flops = form_flops,
    .residual = form_residual,
    .variants = {DEFAULT(FLAG_Hess_form_Q)},
};
