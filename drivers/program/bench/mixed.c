#include "mixed.h"

#include "measure/matrix.h"
#include "measure/residual.h"
#include "operations/catalog.h"

/* F and p are for the solve in double precision, which keeps its matrix as the mixed one does. It
   estimates no condition, and does not refine. */
#define OPERANDS                                                                                   \
    SYSTEM("n", "n"), {"F", "n", "n", .access = FLAG_WORK},                                        \
    {                                                                                              \
        "p", "n", "1", FLAG_WORK, .elements = FLAG_INTEGERS                                        \
    }
#define BASELINE(f)                                                                                \
    {                                                                                              \
        "FLAG in double precision", FLAG_FUNCTION(f), .kind = FLAG_UNBLOCKED                       \
    }

static double flops_of_chol(const FLAG_Obj *in)
{
    return chol_operation.flops(in) + 2 * rows_of(in) * columns_of(in);
}

static double flops_of_lu(const FLAG_Obj *in)
{
    return lu_operation.flops(in) + 2 * rows_of(in) * columns_of(in);
}

static void randomize_definite(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[0]);
    matrix_randomize(in[1]);
}

static FLAG_Error solve_mixed(FLAG_Method method, FLAG_Obj A, FLAG_Obj b, FLAG_Obj x)
{
    FLAG_Report report;
    const FLAG_Error error = FLAG_Solve_mixed(method, A, b, x, &report);
    if (FLAG_Report_figure(&report, FLAG_FIGURE_FELL_BACK) == 1)
        warning("a solve in mixed precision fell back to double precision");
    return error;
}

static FLAG_Error mixed_chol(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj F, FLAG_Obj p)
{
    (void)F, (void)p;
    return solve_mixed(FLAG_METHOD_CHOL, A, b, x);
}

static FLAG_Error mixed_lu(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj F, FLAG_Obj p)
{
    (void)F, (void)p;
    return solve_mixed(FLAG_METHOD_LU, A, b, x);
}

static FLAG_Error double_chol(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj F, FLAG_Obj p)
{
    (void)p;
    require(FLAG_Copyr(FLAG_LOWER_TRIANGULAR, A, F));
    const FLAG_Error error = FLAG_Chol(FLAG_LOWER_TRIANGULAR, F);
    return error ? error : FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, F, b, x);
}

static FLAG_Error double_lu(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj F, FLAG_Obj p)
{
    require(FLAG_Copy(A, F));
    const FLAG_Error error = FLAG_LU_piv(F, p);
    return error ? error : FLAG_LU_piv_solve(F, p, b, x);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj r = matrix_copy(in[1]);
    const double scaled = residual_of_solution(in[0], out[2], r);
    require(FLAG_Obj_free(&r));
    return scaled;
}

const Operation mixed_chol_operation = {
    .name = "mixed-chol",
    .operands = {OPERANDS},
    .flops = flops_of_chol,
    .randomize = randomize_definite,
    .residual = residual,
    .variants = {DEFAULT(mixed_chol), BASELINE(double_chol)},
    .builtin = &(const Builtin){.bare = true, .solves = true},
};

const Operation mixed_lu_operation = {
    .name = "mixed-lu",
    .operands = {OPERANDS},
    .flops = flops_of_lu,
    .residual = residual,
    .variants = {DEFAULT(mixed_lu), BASELINE(double_lu)},
    .builtin = &(const Builtin){.bare = true, .solves = true},
};

const Operation mixed_gesv_operation = {
    .name = "mixed-gesv",
    .operands = {OPERANDS},
    .flops = flops_of_lu,
    .residual = residual,
    .variants = {DEFAULT(mixed_lu)},
    .builtin = &(const Builtin){.bare = true, .may_miss = true, .solves = true},
};
