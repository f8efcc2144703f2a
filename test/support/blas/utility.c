/* The utility operations and their formulas. */
#include <math.h>

#include "formula.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"

static FLAG_Error set(trial *t)
{
    operand *A = matrix(t, filled(t->m, t->n, NAN));
    const scalar alpha = any_scalar(t, t->alpha);
    expect(A, filled(t->m, t->n, alpha.value));
    return FLAG_Set(alpha.view, A->view);
}

static FLAG_Error set_to_identity(trial *t)
{
    operand *A = matrix(t, filled(t->m, t->n, NAN));
    expect(A, identity(t->m, t->n));
    return FLAG_Set_to_identity(A->view);
}

static FLAG_Error shift_diag(trial *t)
{
    operand *A = matrix(t, any_values(t, t->m, t->n));
    const scalar sigma = any_scalar(t, t->alpha);
    const dense shift = conjugated(t->conj, filled(1, 1, sigma.value));
    for (FLAG_Dim i = 0; i < t->m && i < t->n; i++)
        assign(window(A->expected, i, i, 1, 1), sum(window(A->value, i, i, 1, 1), shift));
    return FLAG_Shift_diag(t->conj, sigma.view, A->view);
}

static FLAG_Error trace(trial *t)
{
    const operand *A = matrix(t, any_values(t, t->m, t->n));
    operand *total = result(t, t->type);
    const dense diagonal = diagonal_at(0, A->value);
    expect(total, product(filled(1, diagonal.m, 1), diagonal));
    return FLAG_Trace(A->view, total->view);
}

static FLAG_Error triangularize(trial *t)
{
    operand *A = matrix(t, triangle_only(t->uplo, any_values(t, t->m, t->n)));
    expect(A, triangular(t->uplo, t->diag, A->value));
    return FLAG_Triangularize(t->uplo, t->diag, A->view);
}

static FLAG_Error symmetrize(trial *t)
{
    operand *A = matrix(t, triangle_only(t->uplo, any_values(t, t->n, t->n)));
    expect(A, whole_matrix(t, A));
    return (is_hermitian(t) ? FLAG_Hermitianize : FLAG_Symmetrize)(t->uplo, A->view);
}

static FLAG_Error transpose(trial *t)
{
    operand *A = matrix(t, any_values(t, t->n, t->n));
    expect(A, op(FLAG_TRANSPOSE, A->value));
    return FLAG_Transpose(A->view);
}

static FLAG_Error conjugate(trial *t)
{
    operand *A = matrix(t, any_values(t, t->m, t->n));
    expect(A, conjugated(FLAG_CONJUGATE, A->value));
    return FLAG_Conjugate(A->view);
}

static FLAG_Error invert(trial *t)
{
    operand *alpha = matrix(t, any_values(t, 1, 1));
    const double complex value = at(conjugated(t->conj, alpha->value), 0, 0)->value;
    expect(alpha, scaled(1 / value, filled(1, 1, 1)));
    return FLAG_Invert(t->conj, alpha->view);
}

static FLAG_Error absolute_square(trial *t)
{
    operand *alpha = matrix(t, any_values(t, 1, 1));
    expect(alpha, product(conjugated(FLAG_CONJUGATE, alpha->value), alpha->value));
    return FLAG_Absolute_square(alpha->view);
}

static FLAG_Error measure(trial *t, FLAG_Error (*call)(FLAG_Obj, FLAG_Obj), double (*naive)(dense))
{
    const operand *A = matrix(t, any_values(t, t->m, t->n));
    operand *norm = result(t, real_type(t->type));
    expect(norm, measurement(naive(A->value)));
    return call(A->view, norm->view);
}

static FLAG_Error norm1(trial *t)
{
    return measure(t, FLAG_Norm1, one_norm);
}

static FLAG_Error norm_inf(trial *t)
{
    return measure(t, FLAG_Norm_inf, infinity_norm);
}

static FLAG_Error norm_frob(trial *t)
{
    return measure(t, FLAG_Norm_frob, frobenius_norm);
}

static FLAG_Error max_abs_value(trial *t)
{
    return measure(t, FLAG_Max_abs_value, max_norm);
}

static FLAG_Error apply_pivots(trial *t)
{
    const FLAG_Trans flip = t->side == FLAG_RIGHT ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const dense pivots = filled(t->k < t->m ? t->k : t->m, 1, 0);
    for (FLAG_Dim i = 0; i < pivots.m; i++)
        at(pivots, i, 0)->value = (double)chance_between(0, t->m - 1 - i);
    const operand *p = integers(t, pivots);
    operand *A = matrix(t, op(flip, any_values(t, t->m, t->n)));
    expect(A, permuted_on(t->side, t->trans, pivots, A->value));
    return FLAG_Apply_pivots(t->side, t->trans, p->view, A->view);
}

const operation utility_operations[] = {
    {"Set", ALPHA | INTEGERS | ANY_SHAPE | ANY_TYPE, set},
    {"Set_to_identity", ANY_SHAPE | ANY_TYPE, set_to_identity},
    {"Shift_diag", CONJ | ALPHA | ANY_SHAPE | ANY_TYPE, shift_diag},
    {"Trace", ANY_SHAPE, trace},
    {"Triangularize", UPLO | DIAG | ZERO_DIAG | ANY_SHAPE | ANY_TYPE, triangularize},
    {"Symmetrize", UPLO | ANY_TYPE, symmetrize},
    {"Hermitianize", HERMITIAN | UPLO | ANY_TYPE, symmetrize},
    {"Transpose", ANY_TYPE, transpose},
    {"Conjugate", ANY_SHAPE | ANY_TYPE, conjugate},
    {"Invert", CONJ | ANY_TYPE, invert},
    {"Absolute_square", ANY_TYPE, absolute_square},
    {"Norm1", ANY_SHAPE, norm1},
    {"Norm_inf", ANY_SHAPE, norm_inf},
    {"Norm_frob", ANY_SHAPE, norm_frob},
    {"Max_abs_value", ANY_SHAPE, max_abs_value},
    {"Apply_pivots", SIDE | TRANS | INTEGERS | ANY_SHAPE | ANY_TYPE | DISJOINT, apply_pivots},
    {0},
};
