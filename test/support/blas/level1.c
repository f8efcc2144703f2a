/* The level-1 operations and their formulas. */
#include <math.h>

#include "formula.h"
#include "support/chance.h"
#include "support/element.h"

typedef struct pair {
    operand *A, *B;
} pair;

/* Matrices with op(A) of B's shape or, now and then, vectors that need not lie the same way. */
static pair conformal_pair(trial *t)
{
    const bool vectors = !transposes(t->trans) && chance_between(0, 2) == 0;
    operand *(*const make)(trial *, dense) = vectors ? vector : matrix;
    const FLAG_Dim n = vectors ? 1 : t->n;
    operand *A = make(t, op_values(t, t->trans, t->m, n));
    return (pair){A, make(t, any_values(t, t->m, n))};
}

static FLAG_Error amax(trial *t)
{
    const operand *x = vector(t, any_values(t, t->m, 1));
    operand *index = result(t, FLAG_INT);
    FLAG_Dim largest = 0;
    for (FLAG_Dim i = 0; i < t->m; i++)
        if (magnitude(at(x->value, i, 0)->value) > magnitude(at(x->value, largest, 0)->value))
            largest = i;
    expect(index, filled(1, 1, (double)largest));
    return FLAG_Amax(x->view, index->view);
}

static FLAG_Error asum(trial *t)
{
    const operand *x = vector(t, any_values(t, t->m, 1));
    operand *total = result(t, real_type(t->type));
    long double magnitudes = 0;
    for (FLAG_Dim i = 0; i < t->m; i++)
        magnitudes += magnitude(at(x->value, i, 0)->value);
    expect(total, measurement((double)magnitudes));
    return FLAG_Asum(x->view, total->view);
}

static FLAG_Error nrm2(trial *t)
{
    const operand *x = vector(t, any_values(t, t->m, 1));
    operand *norm = result(t, real_type(t->type));
    expect(norm, measurement(frobenius_norm(x->value)));
    return FLAG_Nrm2(x->view, norm->view);
}

static FLAG_Error axpy(trial *t)
{
    const pair p = conformal_pair(t);
    const scalar alpha = any_scalar(t, t->alpha);
    expect(p.B, sum(scaled(alpha.value, op(t->trans, p.A->value)), p.B->value));
    return t->operation->takes & TRANS ? FLAG_Axpyt(t->trans, alpha.view, p.A->view, p.B->view)
                                       : FLAG_Axpy(alpha.view, p.A->view, p.B->view);
}

static FLAG_Error axpys(trial *t)
{
    const operand *A = matrix(t, alpha_values(t, t->m, t->n));
    operand *B = matrix(t, beta_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha), other = any_scalar(t, 0.5 - 2 * I);
    const scalar beta = any_scalar(t, t->beta);
    expect(B, update(alpha, scaled(other.value, A->value), beta, B->value));
    return FLAG_Axpys(alpha.view, other.view, A->view, beta.view, B->view);
}

static FLAG_Error axpyrt(trial *t)
{
    const operand *A = matrix(t, op_values(t, t->trans, t->m, t->n));
    operand *B = matrix(t, any_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha);
    const dense whole = sum(scaled(alpha.value, op(t->trans, A->value)), B->value);
    expect(B, spliced(t->uplo, whole, B->value));
    return FLAG_Axpyrt(t->uplo, t->trans, alpha.view, A->view, B->view);
}

static FLAG_Error copy(trial *t)
{
    const pair p = conformal_pair(t);
    expect(p.B, op(t->trans, p.A->value));
    return t->operation->takes & TRANS ? FLAG_Copyt(t->trans, p.A->view, p.B->view)
                                       : FLAG_Copy(p.A->view, p.B->view);
}

static FLAG_Error copyr(trial *t)
{
    const operand *A = matrix(t, op(t->trans, triangle_only(t->uplo, any_values(t, t->m, t->n))));
    operand *B = matrix(t, any_values(t, t->m, t->n));
    expect(B, spliced(t->uplo, op(t->trans, A->value), B->value));
    return t->operation->takes & TRANS ? FLAG_Copyrt(t->uplo, t->trans, A->view, B->view)
                                       : FLAG_Copyr(t->uplo, A->view, B->view);
}

static FLAG_Error setr(trial *t)
{
    operand *A = matrix(t, any_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha);
    const FLAG_Uplo kept =
        t->uplo == FLAG_LOWER_TRIANGULAR ? FLAG_UPPER_TRIANGULAR : FLAG_LOWER_TRIANGULAR;
    expect(A, spliced(kept, A->value, filled(t->m, t->n, alpha.value)));
    return FLAG_Setr(t->uplo, alpha.view, A->view);
}

static FLAG_Error swap(trial *t)
{
    const pair p = conformal_pair(t);
    expect(p.A, op(t->trans, p.B->value));
    expect(p.B, op(t->trans, p.A->value));
    return t->operation->takes & TRANS ? FLAG_Swapt(t->trans, p.A->view, p.B->view)
                                       : FLAG_Swap(p.A->view, p.B->view);
}

static dense inner_product(const trial *t, const operand *x, const operand *y)
{
    return product(op(FLAG_TRANSPOSE, conjugated(t->conj, x->value)), y->value);
}

static FLAG_Error dot(trial *t)
{
    const operand *x = vector(t, any_values(t, t->m, 1)), *y = vector(t, any_values(t, t->m, 1));
    operand *rho = result(t, t->type);
    expect(rho, inner_product(t, x, y));
    return t->operation->takes & CONJ ? FLAG_Dotc(t->conj, x->view, y->view, rho->view)
                                      : FLAG_Dot(x->view, y->view, rho->view);
}

static FLAG_Error dots(trial *t)
{
    const operand *x = vector(t, alpha_values(t, t->m, 1));
    const operand *y = vector(t, alpha_values(t, t->m, 1));
    operand *rho = matrix(t, beta_values(t, 1, 1));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    expect(rho, update(alpha, inner_product(t, x, y), beta, rho->value));
    return t->operation->takes & CONJ
               ? FLAG_Dotcs(t->conj, alpha.view, x->view, y->view, beta.view, rho->view)
               : FLAG_Dots(alpha.view, x->view, y->view, beta.view, rho->view);
}

static FLAG_Error dot2s(trial *t)
{
    const operand *x = vector(t, alpha_values(t, t->m, 1));
    const operand *y = vector(t, alpha_values(t, t->m, 1));
    operand *rho = matrix(t, beta_values(t, 1, 1));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    const dense first = update(alpha, inner_product(t, x, y), beta, rho->value);
    expect(rho, sum(scaled(conj(alpha.value), inner_product(t, y, x)), first));
    return t->operation->takes & CONJ
               ? FLAG_Dot2cs(t->conj, alpha.view, x->view, y->view, beta.view, rho->view)
               : FLAG_Dot2s(alpha.view, x->view, y->view, beta.view, rho->view);
}

static double complex conjugated_value(const trial *t, scalar alpha)
{
    return t->conj == FLAG_CONJUGATE ? conj(alpha.value) : alpha.value;
}

static FLAG_Error scal(trial *t)
{
    operand *A = matrix(t, alpha_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha);
    expect(A, scaled(conjugated_value(t, alpha), A->value));
    return t->operation->takes & CONJ ? FLAG_Scalc(t->conj, alpha.view, A->view)
                                      : FLAG_Scal(alpha.view, A->view);
}

static FLAG_Error inv_scal(trial *t)
{
    operand *A = matrix(t, any_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha);
    expect(A, scaled(1 / conjugated_value(t, alpha), A->value));
    return t->operation->takes & CONJ ? FLAG_Inv_scalc(t->conj, alpha.view, A->view)
                                      : FLAG_Inv_scal(alpha.view, A->view);
}

static FLAG_Error column_norms(trial *t)
{
    const operand *A = matrix(t, any_values(t, t->m, t->n));
    const dense expected = filled(t->n, 1, NAN);
    operand *norms = real_vector(t, expected);
    for (FLAG_Dim j = 0; j < t->n; j++) {
        const double norm = frobenius_norm(window(A->value, 0, j, t->m, 1));
        *at(expected, j, 0) = (entry){norm, norm};
    }
    expect(norms, expected);
    return FLAG_Column_norms(A->view, norms->view);
}

static FLAG_Error column_dots(trial *t)
{
    const operand *A = matrix(t, any_values(t, t->m, t->n));
    const operand *B = matrix(t, any_values(t, t->m, t->n));
    operand *sums = vector(t, filled(t->n, 1, NAN));
    const dense terms = elementwise_product(conjugated(t->conj, A->value), B->value);
    expect(sums, product(op(FLAG_TRANSPOSE, terms), filled(t->m, 1, 1)));
    return FLAG_Column_dots(t->conj, A->view, B->view, sums->view);
}

static bool divides(const trial *t)
{
    return t->operation->takes & INVERSE;
}

/* B times or over A, element by element. */
static dense scaled_by(const trial *t, dense A, dense B)
{
    const dense factors = copy_of(A);
    FOR_EACH_ENTRY (i, j, factors)
        at(factors, i, j)->value = divides(t) ? 1 / at(A, i, j)->value : at(A, i, j)->value;
    return elementwise_product(factors, B);
}

static FLAG_Error apply_diag_matrix(trial *t)
{
    const bool left = t->side == FLAG_LEFT, is_real = chance_coin();
    const operand *x = (is_real ? real_vector : vector)(t, any_values(t, left ? t->m : t->n, 1));
    operand *A = matrix(t, any_values(t, t->m, t->n));
    const dense D = filled(t->m, t->n, 0), d = conjugated(t->conj, x->value);
    FOR_EACH_ENTRY (i, j, D)
        *at(D, i, j) = *at(d, left ? i : j, 0);
    expect(A, scaled_by(t, D, A->value));
    return (divides(t) ? FLAG_Apply_inv_diag_matrix : FLAG_Apply_diag_matrix)(t->side, t->conj,
                                                                              x->view, A->view);
}

static FLAG_Error scal_elemwise(trial *t)
{
    const pair p = conformal_pair(t);
    expect(p.B, scaled_by(t, op(t->trans, p.A->value), p.B->value));
    return (divides(t) ? FLAG_Inv_scal_elemwise : FLAG_Scal_elemwise)(t->trans, p.A->view,
                                                                      p.B->view);
}

const operation level1_operations[] = {
    {"Amax", ANY_TYPE, amax},
    {"Asum", 0, asum},
    {"Nrm2", 0, nrm2},
    {"Axpy", ALPHA, axpy},
    {"Axpyt", TRANS | ALPHA, axpy},
    {"Copy", INTEGERS, copy},
    {"Copyt", TRANS | INTEGERS, copy},
    {"Copyr", UPLO, copyr},
    {"Swap", INTEGERS | DISJOINT, swap},
    {"Dot", 0, dot},
    {"Dotc", CONJ, dot},
    {"Dots", ALPHA | BETA, dots},
    {"Dotcs", CONJ | ALPHA | BETA, dots},
    {"Scal", ALPHA | ANY_SHAPE | ANY_TYPE, scal},
    {"Scalc", CONJ | ALPHA | ANY_SHAPE | ANY_TYPE, scal},
    {"Inv_scal", ANY_SHAPE | ANY_TYPE, inv_scal},
    {"Inv_scalc", CONJ | ANY_SHAPE | ANY_TYPE, inv_scal},
    {"Apply_diag_matrix", SIDE | CONJ, apply_diag_matrix},
    {"Apply_inv_diag_matrix", SIDE | CONJ | INVERSE, apply_diag_matrix},
    {"Scal_elemwise", TRANS, scal_elemwise},
    {"Inv_scal_elemwise", TRANS | INVERSE, scal_elemwise},
    {"Column_norms", 0, column_norms},
    {"Column_dots", CONJ, column_dots},
    {"Axpys", ALPHA | BETA, axpys},
    {"Axpyrt", UPLO | TRANS | ALPHA, axpyrt},
    {"Copyrt", UPLO | TRANS, copyr},
    {"Setr", UPLO | ANY_SHAPE | ANY_TYPE, setr},
    {"Swapt", TRANS | INTEGERS | DISJOINT, swap},
    {"Dot2s", ALPHA | BETA, dot2s},
    {"Dot2cs", CONJ | ALPHA | BETA, dot2s},
    {0},
};
