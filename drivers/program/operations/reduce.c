/* The two-sided reductions, in one stage and to a band. The shape of the reflectors' scalars tells
   the number k of the band's diagonals. */

#include "band_width.h"
#include "measure/reduced.h"

/* clang-format off */
#define MATRIX              {"A", "m", "n", .access = FLAG_IN_OUT}
#define SCALARS(name, rows) {name, rows, "1", .access = FLAG_OUT}
/* clang-format on */

static double hermitian_flops(const FLAG_Obj *in)
{
    return eig_values_operation.flops(in);
}

static double general_flops(const FLAG_Obj *in)
{
    return svd_values_operation.flops(in);
}

/* ---- In one stage ---- */

static FLAG_Error tridiag(FLAG_Obj A, FLAG_Obj t)
{
    return FLAG_Tridiag(FLAG_LOWER_TRIANGULAR, A, t);
}

static double tridiag_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_hermitian_reduction(in[0], out[0], 1, out[1], true);
}

const Operation tridiag_operation = {
    .name = "tridiag",
    .summary = "reduction of a Hermitian matrix to tridiagonal form",
    .operands = {HERMITIAN("A", FLAG_IN_OUT), SCALARS("t", "n - 1")},
    .flops = hermitian_flops,
    .residual = tridiag_residual,
    .variants = {DEFAULT(tridiag), TRIDIAG_VARIANTS(BLK, UNB)},
    .not_unique = true,
    .goal =
        "Overwrites the lower triangle of A with a real tridiagonal T and the reflectors, and t\n"
        "with their scalars, where A = Q T Q^H.",
    .blocked_hint = "FLAG_Tridiag_panel(ABR, t1) reduces the next columns, and updates A22.",
    .unblocked_hint = "FLAG_Househ_explicit(a21, tau1, v) makes the reflector, which A22 then\n"
                      "meets from both sides.",
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE},
};

static double bidiag_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_general_reduction(in[0], out[0], 1, out[1], out[2], true);
}

const Operation bidiag_operation = {
    .name = "bidiag",
    .summary = "reduction to bidiagonal form",
    .operands = {MATRIX, SCALARS("tu", "n"), SCALARS("tv", "n")},
    .condition = "m >= n",
    .flops = general_flops,
    .residual = bidiag_residual,
    .variants = {DEFAULT(FLAG_Bidiag), BIDIAG_VARIANTS(BLK, UNB)},
    .not_unique = true,
    .goal =
        "Overwrites A with a real upper bidiagonal B and the reflectors, and tu and tv with their\n"
        "scalars, where A = U B V^H. The last element of tv is 0.",
    .blocked_hint = "FLAG_Bidiag_panel(ABR, tu1, tv1) reduces the next columns and rows, and\n"
                    "updates A22.",
    .unblocked_hint = "FLAG_Househ_explicit makes the reflector of the column, and after that has\n"
                      "met the rest, the one of the conjugated row a12t.",
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE},
};

/* ---- To a band ---- */

static FLAG_Error hermitian_to_band(FLAG_Obj A, FLAG_Obj t)
{
    return FLAG_Hermitian_to_band(FLAG_LOWER_TRIANGULAR, A, band_width_of(A, t), t);
}

static double hermitian_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_hermitian_reduction(in[0], out[0], band_width_of(out[0], out[1]), out[1],
                                           false);
}

HERMITIAN_TO_BAND_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

const Operation hermitian_to_band_operation = {
    .name = "hermitian-to-band",
    .summary = "reduction of a Hermitian matrix to a band with k diagonals on each side",
    .operands = {HERMITIAN("A", FLAG_IN_OUT), SCALARS("t", "n - k")},
    .condition = "k >= 1",
    .flops = hermitian_flops,
    .residual = hermitian_residual,
    .variants = {DEFAULT(hermitian_to_band), HERMITIAN_TO_BAND_VARIANTS(CALLED_BLK, CALLED_UNB)},
    .not_unique = true,
    .goal =
        "Overwrites the lower triangle of A with a band B and the reflectors, and t with their\n"
        "scalars, where A = Q B Q^H. The band has k diagonals below the main one, and t has\n"
        "k elements fewer than A has columns.",
    .blocked_hint = "FLAG_QR_panel_expanded factors up to k columns below the band.",
    .unblocked_hint = "FLAG_Househ_explicit makes the reflector of the column below the band.",
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE, .proportions = NARROW_BAND},
};

static FLAG_Error general_to_band(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    return FLAG_General_to_band(A, band_width_of(A, tv), tu, tv);
}

static double general_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_general_reduction(in[0], out[0], band_width_of(out[0], out[2]), out[1],
                                         out[2], false);
}

GENERAL_TO_BAND_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

const Operation general_to_band_operation = {
    .name = "general-to-band",
    .summary = "reduction to an upper triangular band with k diagonals above the main one",
    .operands = {MATRIX, SCALARS("tu", "n"), SCALARS("tv", "n - k")},
    .condition = "m >= n, k >= 1",
    .flops = general_flops,
    .residual = general_residual,
    .variants = {DEFAULT(general_to_band), GENERAL_TO_BAND_VARIANTS(CALLED_BLK, CALLED_UNB)},
    .not_unique = true,
    .goal =
        "Overwrites A with a band B and the reflectors, and tu and tv with their scalars, where\n"
        "A = U B V^H. The band has k diagonals above the main one, and tv has k elements fewer\n"
        "than tu.",
    .blocked_hint = "FLAG_QR_panel_expanded factors up to k columns, and likewise the adjoint of\n"
                    "as many rows beyond the band. The last k columns get a QR after the loop.",
    .unblocked_hint = "FLAG_Househ_explicit makes the reflector of the column, and the one of the\n"
                      "conjugated row beyond the band. The last k columns get a QR after the loop.",
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE, .proportions = NARROW_BAND},
};
