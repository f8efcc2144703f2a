/* Cholesky, LU and least squares. */
#include <inttypes.h>

#include "inspect.h"
#include "job.h"

static bool fail_shape(flag_collective *call, const char *rule, const FLAG_Dist *A)
{
    return flag_report_error(&call->report, FLAG_ERROR_SHAPE,
                             "A must %s, but A is %" PRId64 " x %" PRId64, rule, A->size[ROWS],
                             A->size[COLS]);
}

static bool check_square(flag_collective *call, const FLAG_Grid *grid, const FLAG_Dist *A)
{
    return flag_check_matrix(call, grid, "A", A) &&
           (A->size[ROWS] == A->size[COLS] || fail_shape(call, "be square", A));
}

static bool check_tall(flag_collective *call, const FLAG_Grid *grid, const FLAG_Dist *A)
{
    return flag_check_matrix(call, grid, "A", A) &&
           (A->size[ROWS] >= A->size[COLS] || fail_shape(call, "not be wide", A));
}

static bool check_right_side(flag_collective *call, const FLAG_Dist *A, const FLAG_Dist *B)
{
    flag_report *report = &call->report;
    if (!flag_check_matrix(call, A->grid, "B", B))
        return false;
    if (B == A)
        return flag_report_error(report, FLAG_ERROR_ARGUMENT, "B must not be A");
    if (B->type != A->type)
        return flag_report_error(report, FLAG_ERROR_TYPE, "B must have the type of A");
    if (B->size[ROWS] != A->size[ROWS])
        return flag_report_error(report, FLAG_ERROR_SHAPE,
                                 "B must have the %" PRId64 " rows of A, but has %" PRId64,
                                 A->size[ROWS], B->size[ROWS]);
    if (B->nb != A->nb)
        return flag_report_error(report, FLAG_ERROR_SHAPE,
                                 "B must have the block size %" PRId64 " of A, but has %" PRId64,
                                 A->nb, B->nb);
    return true;
}

FLAG_Error FLAG_Dist_Chol(FLAG_Grid *grid, FLAG_Dist *A)
{
    flag_collective call = flag_begin(__func__, grid);
    if (check_square(&call, grid, A) && flag_agree(&call)) {
        A->holds_lu = false;
        flag_run(&call, TASK_CHOL, A, A);
    }
    return flag_end(&call);
}

FLAG_Error FLAG_Dist_Chol_solve(FLAG_Grid *grid, const FLAG_Dist *A, FLAG_Dist *B)
{
    flag_collective call = flag_begin(__func__, grid);
    if (check_square(&call, grid, A) && check_right_side(&call, A, B) && flag_agree(&call)) {
        B->holds_lu = false;
        flag_check_diagonal(&call, A, FLAG_ERROR_NOT_POSITIVE_DEFINITE);
        flag_run_solve(&call, TASK_CHOL_SOLVE, A, B);
        flag_check_solved(&call, B);
    }
    return flag_end(&call);
}

static void make_pivots(flag_collective *call, FLAG_Dist *A)
{
    const FLAG_Dim count = flag_most(A->local[ROWS], A->local[COLS]) + A->nb;
    if (!A->has_pivots)
        A->has_pivots = flag_note(call, FLAG_Obj_create(FLAG_INT, 2 * count, 1, &A->pivots));
    if (A->has_pivots)
        flag_note(call, FLAG_Set(FLAG_ZERO, A->pivots));
}

FLAG_Error FLAG_Dist_LU(FLAG_Grid *grid, FLAG_Dist *A)
{
    flag_collective call = flag_begin(__func__, grid);
    if (check_square(&call, grid, A) && flag_agree(&call)) {
        flag_check_finite(&call, A);
        make_pivots(&call, A);
        flag_run(&call, TASK_LU, A, A);
        A->holds_lu = flag_agree(&call);
    }
    return flag_end(&call);
}

static bool check_lu(flag_collective *call, const FLAG_Grid *grid, const FLAG_Dist *A)
{
    return check_square(call, grid, A) &&
           (A->holds_lu || flag_report_error(&call->report, FLAG_ERROR_OBJECT,
                                             "A does not hold the factors of FLAG_Dist_LU"));
}

FLAG_Error FLAG_Dist_LU_solve(FLAG_Grid *grid, const FLAG_Dist *A, FLAG_Dist *B)
{
    flag_collective call = flag_begin(__func__, grid);
    if (check_lu(&call, grid, A) && check_right_side(&call, A, B) && flag_agree(&call)) {
        B->holds_lu = false;
        flag_run_solve(&call, TASK_LU_SOLVE, A, B);
        flag_check_solved(&call, B);
    }
    return flag_end(&call);
}

FLAG_Error FLAG_Dist_lstsq(FLAG_Grid *grid, FLAG_Dist *A, FLAG_Dist *B)
{
    flag_collective call = flag_begin(__func__, grid);
    if (check_tall(&call, grid, A) && check_right_side(&call, A, B) && flag_agree(&call)) {
        A->holds_lu = B->holds_lu = false;
        flag_check_finite(&call, A);
        flag_run(&call, TASK_LSTSQ, A, B);
        flag_check_solved(&call, B);
    }
    return flag_end(&call);
}
