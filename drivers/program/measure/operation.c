#include "operation.h"

const Variant default_variant = {.name = "default", .kind = VARIANT_default};

bool variant_takes_threads(const Variant *variant)
{
    return variant->kind == VARIANT_unb && variant->function.unb_A_t == FLAG_QR_streams;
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
