#include "mixed.h"

#include "measure/matrix.h"
#include "measure/residual.h"
#include "operations/catalog.h"

const Variant double_solve = {.name = "FLAG in double precision", .kind = VARIANT_default};

static double flops_of_chol(double m, double n)
{
    return chol_operation.flops(m, n) + 2 * m * n;
}

static double flops_of_lu(double m, double n)
{
    return lu_operation.flops(m, n) + 2 * m * n;
}

static void right_side(FLAG_Obj A, FLAG_Obj b)
{
    (void)A;
    matrix_randomize(b);
}

static FLAG_Error solve_mixed(FLAG_Method method, const Problem *problem)
{
    FLAG_Report report;
    const FLAG_Error error = FLAG_Solve_mixed(method, problem->A, problem->b, problem->x, &report);
    if (FLAG_Report_figure(&report, FLAG_FIGURE_FELL_BACK) == 1)
        warning("a solve in mixed precision fell back to double precision");
    return error;
}

/* Like the mixed solve, that in double precision keeps its matrix. It estimates no condition, and
   does not refine. */
static FLAG_Error run_chol(const Variant *variant, const Problem *problem)
{
    if (variant != &double_solve)
        return solve_mixed(FLAG_METHOD_CHOL, problem);
    require(FLAG_Copyr(problem->uplo, problem->A, problem->scratch));
    const FLAG_Error error = FLAG_Chol(problem->uplo, problem->scratch);
    return error ? error : FLAG_Chol_solve(problem->uplo, problem->scratch, problem->b, problem->x);
}

static FLAG_Error run_lu(const Variant *variant, const Problem *problem)
{
    if (variant != &double_solve)
        return solve_mixed(FLAG_METHOD_LU, problem);
    require(FLAG_Copy(problem->A, problem->scratch));
    const FLAG_Error error = FLAG_LU_piv(problem->scratch, problem->p);
    return error ? error : FLAG_LU_piv_solve(problem->scratch, problem->p, problem->b, problem->x);
}

static double residual(const Problem *problem)
{
    const FLAG_Obj r = matrix_columns(problem->scratch, 0, 1);
    require(FLAG_Copy(problem->b, r));
    return residual_of_solution(problem->input, problem->x, r);
}

const Operation mixed_chol_operation = {
    .name = "mixed-chol",
    .square = true,
    .flops = flops_of_chol,
    .randomize = matrix_randomize_definite,
    .right_side = right_side,
    .run = run_chol,
    .residual = residual,
};

const Operation mixed_lu_operation = {
    .name = "mixed-lu",
    .square = true,
    .flops = flops_of_lu,
    .randomize = matrix_randomize,
    .right_side = right_side,
    .run = run_lu,
    .residual = residual,
};

const Operation mixed_gesv_operation = {
    .name = "mixed-gesv",
    .square = true,
    .may_miss = true,
    .flops = flops_of_lu,
    .randomize = matrix_randomize,
    .right_side = right_side,
    .run = run_lu,
    .residual = residual,
};
