/* A run leaves the ranking of the columns in p, the RSS of the sizes from 1 in t, and in x the
   coefficients of the model with half the columns. A has more rows than columns. */
#include "stepwise.h"

#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "operations/catalog.h"

/* A QR of A and one of its triangle, the inverse, and the reflections. */
static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    return 2 * m * n * n + 11 * n * n * n / 3;
}

static void randomize(const FLAG_Obj *in)
{
    lstsq_operation.randomize(in);
}

static FLAG_Error eliminate(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj p, FLAG_Obj t)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    FLAG_Stepwise_path *path = NULL;
    FLAG_Error error = FLAG_Stepwise(FLAG_STEPWISE_BACKWARD, A, b, 0, -1, &path);
    if (error != FLAG_SUCCESS)
        return error;
    int *order = allocate((size_t)n, sizeof *order);
    double *rss = allocate((size_t)n, sizeof *rss);
    for (FLAG_Dim k = 0; k < n; k++) {
        order[k] = (int)FLAG_Stepwise_column(path, k);
        rss[k] = FLAG_Stepwise_rss(path, k + 1);
    }
    matrix_set(p, order);
    matrix_set(t, rss);
    error = FLAG_Stepwise_coefficients(path, n / 2, matrix_rows(x, 0, n));
    free(rss);
    free(order);
    require(FLAG_Stepwise_free(path));
    return error;
}

/* F := the columns of the input by their ranks, and x likewise. Returns whether p is a ranking. */
static bool arrange(const FLAG_Obj *in, const FLAG_Obj *out, FLAG_Obj F, FLAG_Obj x)
{
    const FLAG_Dim n = FLAG_Obj_width(F);
    int *order = matrix_download(out[3]);
    bool *seen = allocate((size_t)n, sizeof *seen);
    FLAG_Dim k = 0;
    for (; k < n && order[k] >= 0 && order[k] < n && !seen[order[k]]; k++) {
        seen[order[k]] = true;
        require(FLAG_Copy(matrix_columns(in[0], order[k], 1), matrix_columns(F, k, 1)));
        require(FLAG_Copy(matrix_rows(out[2], order[k], 1), matrix_rows(x, k, 1)));
    }
    free(seen);
    free(order);
    return k == n;
}

/* NaN unless the columns outside the model have zeros. */
static double coefficient_residual(FLAG_Obj b, FLAG_Obj F, FLAG_Obj x)
{
    const FLAG_Dim n = FLAG_Obj_width(F), size = n / 2;
    FLAG_Obj r;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, b, &r));
    const double scaled =
        residual_of_least_squares(matrix_columns(F, 0, size), matrix_rows(x, 0, size), r);
    require(FLAG_Obj_free(&r));
    return matrix_norm(matrix_rows(x, size, n - size)) == 0 ? scaled : NAN;
}

/* With c = Q^T b, dropping column j from a model raises RSS by the square of its coefficient over
   the norm of row j of inv(R). Each model has a leading block of the one inverse, so both are
   running sums. Gives the most by which the column that left lost more of b than another would
   have. */
static double worst_choice(const double *inverse, const double *c, FLAG_Dim n)
{
    double *beta = allocate((size_t)n, sizeof *beta),
           *squares = allocate((size_t)n, sizeof *squares);
    double worst = 0;
    for (FLAG_Dim k = 0; k < n; k++) {
        for (FLAG_Dim j = 0; j <= k; j++) {
            beta[j] += inverse[j + k * n] * c[k];
            squares[j] += inverse[j + k * n] * inverse[j + k * n];
            worst = residual_worse(worst, fabs(c[k]) - fabs(beta[j]) / sqrt(squares[j]));
        }
    }
    free(squares);
    free(beta);
    return worst;
}

/* The largest error in the root of an RSS. */
static double worst_rss(const double *rss, const double *c, FLAG_Dim m, FLAG_Dim n)
{
    double rest = 0, worst = 0;
    for (FLAG_Dim size = m - 1; size > 0; size--) {
        rest = hypot(rest, c[size]);
        if (size <= n)
            worst = residual_worse(worst, fabs(sqrt(rss[size - 1]) - rest));
    }
    return worst;
}

/* Both of those, over m |b| eps, from a fresh QR that overwrites F. */
static double path_residual(FLAG_Obj b, FLAG_Obj all_rss, FLAG_Obj F)
{
    const FLAG_Dim m = FLAG_Obj_length(F), n = FLAG_Obj_width(F);
    FLAG_Obj t = matrix_create(FLAG_DOUBLE, n, 1), C;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, b, &C));
    require(FLAG_QR(F, t));
    require(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, F, t, C));
    require(FLAG_Trinv(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, matrix_rows(F, 0, n)));

    double *inverse = matrix_download(matrix_rows(F, 0, n)), *c = matrix_download(C);
    double *rss = matrix_download(all_rss);
    const double worst = residual_worse(worst_choice(inverse, c, n), worst_rss(rss, c, m, n));
    free(rss);
    free(c);
    free(inverse);
    require(FLAG_Obj_free(&C));
    require(FLAG_Obj_free(&t));
    return worst / ((double)m * matrix_frobenius(b) * residual_roundoff(F));
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj F = matrix_copy(in[0]);
    FLAG_Obj x = matrix_create(FLAG_DOUBLE, FLAG_Obj_width(F), 1);
    double worst = NAN;
    if (arrange(in, out, F, x)) {
        worst = coefficient_residual(in[1], F, x);
        worst = residual_worse(worst, path_residual(in[1], out[4], F));
    }
    require(FLAG_Obj_free(&F));
    require(FLAG_Obj_free(&x));
    return worst;
}

const Operation stepwise_operation = {
    .name = "stepwise",
    .summary = "backward elimination",
    .operands = {SYSTEM("m", "n"), PIVOTS, TAUS},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(eliminate)},
    .builtin = &(const Builtin){.bare = true},
};
