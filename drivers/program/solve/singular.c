/* Where rounding hides a zero pivot, the part of b outside the range of A is divided by that
   rounding. So x is huge, and shrinks in proportion when A is perturbed by more. Its residual,
   being rounding too, may be anything. A regular matrix gives itself away by an x that survives a
   perturbation of its last bits. The perturbations are relative, so no scaling of the rows or the
   columns misleads them. */
#include "singular.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"

/* By chance one perturbation may leave the rounding as it was. */
enum { FINE_TRIALS = 3 };

static const double FINE = 8 * DBL_EPSILON, MOST_CHANGE = 0.25;
static const double COARSE = 0x1p30 * DBL_EPSILON, MOST_SHRINKAGE = 1e6;

typedef struct Trial {
    FLAG_Obj A, B, X;
    FLAG_Obj P, Y; /* a perturbed A, and its solutions */
    unsigned short random[3];
} Trial;

static double size_of(FLAG_Obj X, FLAG_Dim j)
{
    return matrix_measure(FLAG_Max_abs_value, matrix_columns(X, j, 1));
}

/* Each part of each element changes by up to `amount` of itself. Returns whether there is a Y. */
static bool solve_perturbed(Trial *t, double amount)
{
    const Shape shape = matrix_shape(t->A);
    const FLAG_Dim rows = FLAG_Obj_is_band(t->A) ? shape.kl + shape.ku + 1 : shape.m;
    const FLAG_Dim count = rows * shape.n * (FLAG_Obj_is_complex(t->A) ? 2 : 1);
    double *parts = matrix_download(t->A);
    for (FLAG_Dim k = 0; k < count; k++)
        parts[k] -= parts[k] * amount * erand48(t->random);
    matrix_set(t->P, parts);
    free(parts);

    const FLAG_Error error = FLAG_Solve(FLAG_METHOD_LU, FLAG_NO_REFINE, t->P, t->B, t->Y, NULL);
    if (!is_numerical(error))
        require(error);
    FLAG_Status_clear();
    return error == FLAG_SUCCESS || error == FLAG_WARNING_ILL_CONDITIONED;
}

/* Marks the columns whose x is far from solving, or owes its size to a tiny pivot. Returns whether
   there are any. */
static bool find_suspects(Trial *t, FLAG_Obj R, bool *suspects)
{
    const bool has_y = solve_perturbed(t, COARSE);
    bool any = false;
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(t->B); j++) {
        suspects[j] = size_of(R, j) > GROSS_RESIDUAL * size_of(t->B, j) ||
                      (has_y && size_of(t->X, j) > MOST_SHRINKAGE * size_of(t->Y, j));
        any = any || suspects[j];
    }
    return any;
}

static bool is_made_by_rounding(Trial *t, const bool *suspects)
{
    if (!solve_perturbed(t, FINE))
        return true;
    require(FLAG_Axpy(FLAG_MINUS_ONE, t->X, t->Y));
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(t->B); j++)
        if (suspects[j] && size_of(t->Y, j) > MOST_CHANGE * size_of(t->X, j))
            return true;
    return false;
}

bool has_no_solution(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, FLAG_Obj R)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    Trial t = {.A = A, .B = B, .X = X, .random = {0x330e, 0xabcd, 0x1234}};
    t.P = matrix_create_shaped(type, matrix_shape(A), FLAG_Obj_is_band(A));
    t.Y = matrix_create(type, FLAG_Obj_length(X), FLAG_Obj_width(X));
    bool *suspects = allocate((size_t)FLAG_Obj_width(B), sizeof *suspects);

    bool has_none = false;
    if (find_suspects(&t, R, suspects))
        for (int k = 0; k < FINE_TRIALS && !has_none; k++)
            has_none = is_made_by_rounding(&t, suspects);
    free(suspects);
    require(FLAG_Obj_free(&t.Y));
    require(FLAG_Obj_free(&t.P));
    return has_none;
}
