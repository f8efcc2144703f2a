#include "reference.h"

#include <math.h>
#include <stdlib.h>

#include "measure/band.h"
#include "measure/matrix.h"
#include "measure/residual.h"

enum { REFERENCE_BLOCK_SIZE = 32 };

static Problem create_problem(const Case *where)
{
    const Operation *operation = where->operation;
    if (where->file)
        return problem_create(operation, where->shape, matrix_copy(where->matrix));
    const Problem problem = problem_create_random(operation, where->type, where->shape);
    if (operation_is_builtin(operation) && operation_is_banded(operation) &&
        operation_has_pivots(operation)) /* short enough to be regular, and pivots reach further */
        require(FLAG_Band_random(problem.input));
    return problem;
}

/* Returns whether there are results. */
static bool solve(const Problem *problem, const Case *where, Snapshot result[])
{
    const Operation *operation = problem->operation;
    require(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE));
    problem_reset(problem);
    const FLAG_Error returned = problem_run(problem, operation_reference(operation));
    if (FLAG_Sync() || returned)
        return false;
    for (int k = 0; operation->operands[k].name; k++)
        if (operand_is_result(&operation->operands[k]))
            result[k] = snapshot_of(problem->operand[k], where);
    return true;
}

/* The largest |x - y| that is a number, among the elements that count. Without y it is 0. */
static double largest_difference(const Case *where, int k, const Snapshot *x, const Snapshot *y)
{
    const FLAG_Uplo uplo = operand_uplo(&where->operation->operands[k]);
    double largest = 0;
    for (FLAG_Dim b = 0; b == 0 || b < where->shape.members; b++) {
        for (FLAG_Dim j = 0; j < x->n; j++) {
            const FLAG_Dim end = uplo == FLAG_UPPER_TRIANGULAR && j < x->m ? j + 1 : x->m;
            for (FLAG_Dim i = uplo == FLAG_LOWER_TRIANGULAR ? j : 0; i < end; i++)
                largest = fmax(largest, cabs(snapshot_value(x, b, i, j) -
                                             (y ? snapshot_value(y, b, i, j) : 0)));
        }
    }
    return largest;
}

/* 30 n eps, for the longest side n of any operand. */
static double allowance(const Problem *problem)
{
    FLAG_Dim n = 1;
    for (int k = 0; problem->operation->operands[k].name; k++)
        n = FLAG_Obj_max_dim(problem->operand[k]) > n ? FLAG_Obj_max_dim(problem->operand[k]) : n;
    return residual_allowance(problem->spare, n);
}

static _Noreturn void refuse_reference(const Case *where, double residual)
{
    const Operation *operation = where->operation;
    Case plain = {operation, where->type, FLAG_STRATEGY_DEVICE, .shape = where->shape};
    Text text = {0};
    case_print(&text, &plain);
    if (FLAG_Status())
        text_print(&text, ", with %s", FLAG_Status_message());
    else
        text_print(&text, ", with a scaled residual of %.3g", residual);
    refuse("%s's reference variant, %s, fails %s. So it cannot judge another", operation->name,
           operation_reference(operation)->name, text.bytes);
}

Reference reference_create(Case *where)
{
    Reference reference = {.problem = create_problem(where)};
    Problem *problem = &reference.problem;
    where->shape = problem->shape;
    problem->nb = REFERENCE_BLOCK_SIZE;
    const double residual =
        solve(problem, where, reference.result) ? problem_residual(problem) : NAN;
    if (!residual_passes(residual))
        refuse_reference(where, residual);
    for (int k = 0; k < FLAG_MAX_OPERANDS; k++)
        if (reference.result[k].bytes && reference.result[k].type != FLAG_INT)
            reference.tolerance[k] =
                allowance(problem) * largest_difference(where, k, &reference.result[k], NULL);
    return reference;
}

/* Moves each element by up to that share of itself. */
static void perturb(FLAG_Obj A, double share)
{
    unsigned short seed[3] = {1, 2, 3};
    const FLAG_Dim rows = FLAG_Obj_is_band(A) ? band_diagonals(A) : FLAG_Obj_length(A);
    double complex *values = matrix_download_complex(A);
    for (FLAG_Dim k = 0; k < rows * FLAG_Obj_width(A) * FLAG_Obj_member_count(A); k++)
        values[k] *= 1 + share * (2 * erand48(seed) - 1);
    matrix_upload_complex(values, A);
    free(values);
}

void reference_measure_condition(Reference *reference, const Case *where)
{
    const FLAG_Operand *operands = where->operation->operands;
    if (reference->knows_condition || !operation_is_unique(where->operation))
        return;
    reference->knows_condition = true;
    Reference near = {.problem = create_problem(where)};
    near.problem.nb = REFERENCE_BLOCK_SIZE;
    for (int k = 0; operands[k].name; k++)
        if (operand_is_read(&operands[k]) && operands[k].elements != FLAG_INTEGERS)
            perturb(near.problem.given[k], allowance(&near.problem));
    solve(&near.problem, where, near.result);
    FLAG_Status_clear();
    for (int k = 0; operands[k].name; k++)
        if (near.result[k].bytes)
            reference->tolerance[k] +=
                largest_difference(where, k, &reference->result[k], &near.result[k]);
    reference_free(&near);
}

void reference_free(Reference *reference)
{
    problem_free(&reference->problem);
    for (int k = 0; k < FLAG_MAX_OPERANDS; k++)
        free(reference->result[k].bytes);
}
