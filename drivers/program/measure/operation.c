#include "operation.h"

#include <string.h>

#include "matrix.h"
#include "studies/study.h"

const Operation *const operations[] = {&chol_operation,       &lu_operation,
                                       &lu_nopiv_operation,   &qr_operation,
                                       &qr_piv_operation,     &lstsq_operation,
                                       &trinv_operation,      &ttmm_operation,
                                       &spdinv_operation,     &band_lu_operation,
                                       &band_chol_operation,  &band_qr_operation,
                                       &band_solve_operation, NULL};

const Variant default_variant = {.name = "default", .kind = VARIANT_default};

const Operation *operation_find(const char *name)
{
    for (const Operation *const *operation = operations; *operation; operation++)
        if (strcmp(name, (*operation)->name) == 0)
            return *operation;
    refuse("unknown operation '%s'; 'flag list' shows them all", name);
}

bool operation_has(const Operation *operation, const Variant *variant)
{
    return strcmp(operation->name, variant->operation) == 0;
}

bool variant_takes_threads(const Variant *variant)
{
    return variant->kind == VARIANT_unb && variant->function.unb_A_t == FLAG_QR_streams;
}

bool variant_takes_batches(const Variant *variant)
{
    return variant->kind == VARIANT_blk ? variant->function.blk_A_t != FLAG_QR_tsqr
                                        : variant->function.unb_A_t != FLAG_QR_cholqr;
}

const Operation *operation_find_for_variant(const char *name)
{
    const Operation *operation = study_find(name) ? NULL : operation_find(name);
    if (!operation || !operation->goal)
        refuse("%s is composed of other operations, and takes no variant of yours", name);
    return operation;
}

bool operation_accepts_all(FLAG_Obj A, const char *path)
{
    (void)A;
    (void)path;
    return true;
}

/* The view of A in which the problem's triangle is the lower one. */
static FLAG_Obj as_lower(const Problem *problem, FLAG_Obj A)
{
    return problem->uplo == FLAG_LOWER_TRIANGULAR ? A : FLAG_Obj_transposed(A);
}

FLAG_Error variant_run_on(const Variant *variant, FLAG_Obj A, FLAG_Dim nb)
{
    return variant->kind == VARIANT_blk ? variant->function.blk_A(A, nb)
                                        : variant->function.unb_A(A);
}

FLAG_Error variant_run_on_triangle(const Variant *variant, const Problem *problem,
                                   FLAG_Error (*algorithm)(FLAG_Uplo uplo, FLAG_Obj A))
{
    if (variant->kind == VARIANT_default)
        return algorithm(problem->uplo, problem->A);
    return variant_run_on(variant, as_lower(problem, problem->A), problem->nb);
}

static double band_flops(const Operation *operation, FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const FLAG_Dim kl = FLAG_Obj_lower_width(A), filled = kl + FLAG_Obj_upper_width(A);
    double sum = 0;
    for (FLAG_Dim j = 1; j <= m && j <= n; j++)
        sum += operation->step_flops((double)(kl < m - j ? kl : m - j),
                                     (double)(filled < n - j ? filled : n - j));
    return sum;
}

double operation_flops(const Operation *operation, FLAG_Obj A)
{
    const double real =
        operation->banded ? band_flops(operation, A)
                          : operation->flops((double)FLAG_Obj_length(A), (double)FLAG_Obj_width(A));
    return (FLAG_Obj_is_complex(A) ? 4 * real : real) * (double)FLAG_Obj_member_count(A);
}

double problem_triangle_residual(const Problem *problem,
                                 double (*of_lower)(FLAG_Obj input, FLAG_Obj A, FLAG_Obj scratch))
{
    return of_lower(as_lower(problem, problem->input), as_lower(problem, problem->A),
                    as_lower(problem, problem->scratch));
}
