#include "cg.h"

#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "singular.h"

static const Choice preconditioners[] = {
    {"jacobi", FLAG_JACOBI}, {"none", FLAG_NO_PRECONDITIONER}, {0}};

CgSettings cg_parse(const char *tolerance, const char *limit, const char *preconditioner)
{
    CgSettings settings = {.limit = FLAG_CG_DEFAULT_LIMIT};
    settings.preconditioner = (FLAG_Preconditioner)choice_value(
        "--preconditioner", given_or(preconditioner, "jacobi"), preconditioners);
    if (tolerance) {
        char *end = NULL;
        settings.tolerance = strtod(tolerance, &end);
        if (*end || !(settings.tolerance > 0 && settings.tolerance < 1))
            refuse("--tolerance: '%s' is not a number between 0 and 1", tolerance);
    }
    if (limit)
        settings.limit = one_number("--iterations", limit, 0, INT64_MAX);
    return settings;
}

/* Whether x is as good as a factorization's. */
static bool is_backward_stable(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x)
{
    FLAG_Obj r;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, b, &r));
    const double residual = residual_of_solution(A, x, r);
    require(FLAG_Obj_free(&r));
    return residual_passes(residual);
}

/* Without a tolerance it aims at rounding errors in b. Those in A x may stop it short of that. */
CgResult cg_solve(const CgSettings *settings, const char *path, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const double rounding = 4 * sqrt((double)FLAG_Obj_length(A)) * residual_roundoff(A);
    const double tolerance = settings->tolerance > 0 ? settings->tolerance : rounding;
    CgResult result = {0};
    require(FLAG_Set(FLAG_ZERO, X));
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(B) && !result.failure; j++) {
        const FLAG_Obj b = matrix_columns(B, j, 1), x = matrix_columns(X, j, 1);
        FLAG_Dim iterations = 0;
        double residual = 0;
        const FLAG_Error error = FLAG_CG(FLAG_LOWER_TRIANGULAR, settings->preconditioner, A, b, x,
                                         tolerance, settings->limit, &iterations, &residual);
        result.iterations = iterations > result.iterations ? iterations : result.iterations;
        result.residual = residual_worse(result.residual, residual);
        if (!is_numerical(error))
            require(error);
        FLAG_Status_clear();
        if (error == FLAG_ERROR_NOT_POSITIVE_DEFINITE) {
            say("%s is not positive definite, as step %lld shows; --method lu needs no such matrix",
                path, (long long)iterations + 1);
            result.failure = "not_positive_definite";
        } else if (error && (settings->tolerance > 0 || residual > GROSS_RESIDUAL ||
                             !is_backward_stable(A, b, x))) {
            say("%s: |b - A x| is still %.2g |b| after %lld steps; raise --iterations or "
                "--tolerance, or factor the matrix",
                path, residual, (long long)iterations);
            result.failure = "no_convergence";
        }
    }
    return result;
}
