/* The factorizations of bands, and the solution of a band system. */
#include "measure/band.h"

#include "catalog.h"
#include "measure/band_residual.h"
#include "measure/matrix.h"

/* The flops on a band. Each step reaches some rows below the diagonal and some columns to its
   right. */
static double sum_of_steps(FLAG_Obj A, double (*step)(double below, double right))
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const FLAG_Dim kl = FLAG_Obj_lower_width(A), filled = kl + FLAG_Obj_upper_width(A);
    double sum = 0;
    for (FLAG_Dim j = 1; j <= m && j <= n; j++)
        sum += step((double)(kl < m - j ? kl : m - j), (double)(filled < n - j ? filled : n - j));
    return sum;
}

/* ---- LU with partial pivoting ---- */

static double step_lu(double below, double right)
{
    return below * (2 * right + 1);
}

static double flops_lu(const FLAG_Obj *in)
{
    return sum_of_steps(in[0], step_lu);
}

static void randomize_regular(const FLAG_Obj *in)
{
    band_randomize_regular(in[0]);
}

static double residual_lu(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_band_lu(in[0], out[0], out[1]);
}

const Operation band_lu_operation = {
    .name = "band-lu",
    .summary = "LU factorization of a band, with partial pivoting",
    .operands = {{"A", "m", "n", FLAG_IN_OUT, .band = true}, PIVOTS},
    .flops = flops_lu,
    .randomize = randomize_regular,
    .residual = residual_lu,
    .variants = {DEFAULT(FLAG_Band_LU), BAND_LU_VARIANTS(BLK, UNB)},
    .goal = "Overwrites the band A with L and U, and p with the pivots, as LAPACK's gbtrf does.",
    .blocked_hint = "FLAG_LU_piv_panel(WB1, p1) factors the panel, and\n"
                    "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, WB2) exchanges the rows\n"
                    "to its right. Those to its left stay as they are.",
    .unblocked_hint =
        "FLAG_Amax(wB1, pi1) finds the pivot,\n"
        "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, W) exchanges the rows,\n"
        "and FLAG_Divide_by_pivot(omega11, w21) makes the multipliers.",
    .builtin = &(const Builtin){.bare = true,
                                .batch_residual = residual_lu,
                                .dense = &lu_operation,
                                .zero_pivot = FLAG_ERROR_SINGULAR},
};

/* ---- Cholesky ---- */

static double step_chol(double below, double right)
{
    (void)right;
    return (below + 1) * (below + 1);
}

static double flops_chol(const FLAG_Obj *in)
{
    return sum_of_steps(in[0], step_chol);
}

static void randomize_definite(const FLAG_Obj *in)
{
    band_randomize_definite(in[0]);
}

static FLAG_Error chol(FLAG_Obj A)
{
    return FLAG_Band_Chol(FLAG_LOWER_TRIANGULAR, A);
}

static double residual_chol(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_band_cholesky(in[0], out[0]);
}

const Operation band_chol_operation = {
    .name = "band-chol",
    .summary = "Cholesky factorization of a Hermitian positive definite band",
    .operands = {{"A", "n", "n", FLAG_IN_OUT, FLAG_HERMITIAN, FLAG_LOWER, .band = true}},
    .flops = flops_chol,
    .randomize = randomize_definite,
    .residual = residual_chol,
    .variants = {DEFAULT(chol), BAND_CHOL_VARIANTS(BLK, UNB)},
    .goal = "Overwrites the lower half of the band A with L, where A = L L^H.",
    .blocked_hint = "FLAG_Chol_diag(W11) factors the diagonal block.",
    .unblocked_hint = "FLAG_Sqrt(omega11) factors the diagonal element.",
    .builtin = &(const Builtin){.bare = true,
                                .batch_residual = residual_chol,
                                .dense = &chol_operation,
                                .zero_pivot = FLAG_ERROR_NOT_POSITIVE_DEFINITE},
};

/* ---- QR ---- */

static double step_qr(double below, double right)
{
    return (below + 1) * (4 * right + 3);
}

static double flops_qr(const FLAG_Obj *in)
{
    return sum_of_steps(in[0], step_qr);
}

static double residual_qr(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_band_qr(in[0], out[0], out[1]);
}

const Operation band_qr_operation = {
    .name = "band-qr",
    .summary = "Householder QR factorization of a band",
    .operands = {{"A", "m", "n", FLAG_IN_OUT, .band = true}, TAUS},
    .flops = flops_qr,
    .residual = residual_qr,
    .variants = {DEFAULT(FLAG_Band_QR), BAND_QR_VARIANTS(BLK, UNB)},
    .not_unique = true,
    .goal = "Overwrites the band A with R and the reflectors, and t with their scalars.",
    .blocked_hint = "FLAG_QR_panel(WB1, t1) factors the panel, and\n"
                    "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, WB1, t1, WB2) applies its\n"
                    "reflectors to the columns to its right.",
    .unblocked_hint = "FLAG_Househ(wB1, tau1) makes the reflector, and\n"
                      "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, wB1, tau1, WB2) applies it\n"
                      "to the columns to its right.",
    .builtin = &(const Builtin){.bare = true, .batch_residual = residual_qr},
};

/* ---- Solving. Whatever the method, it is credited with the work of LU. ---- */

static double step_solve(double below, double right)
{
    return step_lu(below, right) + 2 * (below + right) + 1;
}

static double flops_solve(const FLAG_Obj *in)
{
    return sum_of_steps(in[0], step_solve);
}

/* The solution is random. That of a random b would be huge in a few places, and hide the others
   from the check. */
static void multiply_random(const FLAG_Obj *in)
{
    const FLAG_Obj A = in[0], b = in[1];
    FLAG_Obj x = matrix_create_beside(A, FLAG_Obj_datatype(A), FLAG_Obj_width(A), 1);
    matrix_randomize(x);
    require(FLAG_Gbmm(FLAG_NO_TRANSPOSE, FLAG_ONE, A, x, FLAG_ZERO, b));
    require(FLAG_Obj_free(&x));
}

static void randomize_system(const FLAG_Obj *in)
{
    band_randomize_regular(in[0]);
    multiply_random(in);
}

static FLAG_Error solve(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x)
{
    return FLAG_Band_solve(FLAG_NO_TRANSPOSE, A, b, x);
}

static double residual_solve(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_band_solution(in[0], out[2], in[1]);
}

const Operation band_solve_operation = {
    .name = "band-solve",
    .summary = "solution of a band system for one right-hand side",
    .operands = {{"A", "n", "n", FLAG_IN, .band = true},
                 {"b", "n", "1", .access = FLAG_IN},
                 {"x", "n", "1", .access = FLAG_OUT}},
    .flops = flops_solve,
    .randomize = randomize_system,
    .residual = residual_solve,
    .variants = {DEFAULT(solve)},
    .builtin = &(const Builtin){.bare = true,
                                .batch_residual = residual_solve,
                                .solves = true,
                                .complete = multiply_random},
};
