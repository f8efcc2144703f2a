/* The QR factorization, without column pivoting and with it, and least squares. */
#include <math.h>

#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

/* The leading terms of LAPACK Working Note 41. */
static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    const double k = fmin(m, n);
    return 2 * k * k * (fmax(m, n) - k / 3);
}

/* ---- Without pivoting ---- */

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_qr(in[0], out[0], out[1], NULL);
}

const Operation qr_operation = {
    .name = "qr",
    .summary = "Householder QR factorization",
    .operands = {{"A", "m", "n", .access = FLAG_IN_OUT}, TAUS},
    .flops = flops,
    .residual = residual,
    .variants = {DEFAULT(FLAG_QR), QR_VARIANTS(BLK, UNB) TALL_QR_VARIANTS(TALL_BLK, TALL_UNB)},
    .not_unique = true,
    .goal = "Overwrites A with R and the reflectors, and t with their scalars, where A = Q R.",
    .blocked_hint = "FLAG_QR_panel(AB1, t1) factors the panel, and\n"
                    "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AB1, t1, AB2) applies its\n"
                    "reflectors to the columns to its right.",
    .unblocked_hint = "FLAG_Househ(aB1, tau1) makes the reflector, and\n"
                      "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, aB1, tau1, AB2) applies it\n"
                      "to the columns to its right.",
    .builtin = &(
        const Builtin){.bare = true, .needs_columns = true, .batch_residual = batch_residual_of_qr},
};

/* ---- With it ---- */

/* With a tolerance of 0 it stops early only if nothing is left to factor. */
static FLAG_Error qr_piv(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    return FLAG_QR_piv(A, t, p, 0, NULL);
}

static double residual_piv(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_qr(in[0], out[0], out[1], &out[2]);
}

const Operation qr_piv_operation = {
    .name = "qr-piv",
    .summary = "QR factorization with column pivoting",
    .operands = {{"A", "m", "n", .access = FLAG_IN_OUT}, TAUS, PIVOTS},
    .flops = flops,
    .residual = residual_piv,
    .variants = {DEFAULT(qr_piv), QR_PIV_VARIANTS(BLK, UNB)},
    .builtin = &(const Builtin){.bare = true,
                                .tunes_apart = true,
                                .peer = PEER_NONE,
                                .batch_residual = batch_residual_of_pivoted_qr},
};

/* ---- Least squares ---- */

/* The observations of a regression on n columns: b := A beta + N(0, 1) / (n + 1). */
static void observe(const FLAG_Obj *in)
{
    const FLAG_Obj A = in[0], b = in[1];
    const FLAG_Dim n = FLAG_Obj_width(A);
    FLAG_Obj beta = matrix_create_beside(A, FLAG_Obj_datatype(A), n, 1);
    matrix_randomize_positive(beta);
    matrix_randomize_normal(b);
    require(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, beta,
                      FLAG_Scalar(1 / ((double)n + 1)), b));
    require(FLAG_Obj_free(&beta));
}

static void randomize_regression(const FLAG_Obj *in)
{
    matrix_randomize_positive(in[0]);
    observe(in);
}

static FLAG_Error lstsq(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x)
{
    return (FLAG_Obj_is_batch(A) ? FLAG_Batch_lstsq : FLAG_Lstsq)(
        A, b, matrix_rows(x, 0, FLAG_Obj_width(A)), FLAG_RANK_TOLERANCE, NULL, NULL);
}

static double residual_lstsq(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj r = matrix_copy(in[1]);
    const FLAG_Obj x = matrix_rows(out[2], 0, FLAG_Obj_width(in[0]));
    const double scaled = residual_of_least_squares(in[0], x, r);
    require(FLAG_Obj_free(&r));
    return scaled;
}

const Operation lstsq_operation = {
    .name = "lstsq",
    .summary = "least-squares solution for one right-hand side",
    .operands = {SYSTEM("m", "n")},
    .flops = flops,
    .randomize = randomize_regression,
    .residual = residual_lstsq,
    .variants = {DEFAULT(lstsq)},
    .not_unique = true,
    .builtin = &(const Builtin){.bare = true,
                                .solves = true,
                                .needs_columns = true,
                                .proportions = TALL_SHAPE,
                                .complete = observe,
                                .batch_residual = batch_residual_of_least_squares},
};
