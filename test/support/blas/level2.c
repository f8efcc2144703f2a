/* The level-2 operations and their formulas. */

#include "formula.h"

static FLAG_Error gemv(trial *t)
{
    const operand *A = matrix(t, op_values(t, t->trans, t->m, t->n));
    const operand *x = vector(t, alpha_values(t, t->n, 1));
    operand *y = vector(t, beta_values(t, t->m, 1));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    const dense Ax = product(op(t->trans, A->value), conjugated(t->conj, x->value));
    expect(y, update(alpha, Ax, beta, y->value));
    return t->operation->takes & CONJ
               ? FLAG_Gemvc(t->trans, t->conj, alpha.view, A->view, x->view, beta.view, y->view)
               : FLAG_Gemv(t->trans, alpha.view, A->view, x->view, beta.view, y->view);
}

static FLAG_Error ger(trial *t)
{
    const operand *x = vector(t, alpha_values(t, t->m, 1));
    const operand *y = vector(t, alpha_values(t, t->n, 1));
    operand *A = matrix(t, any_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha);
    const dense left = conjugated(t->conj, x->value), right = conjugated(t->conjy, y->value);
    expect(A, sum(rank_k(t, alpha, left, right), A->value));
    return t->operation->takes & CONJ
               ? FLAG_Gerc(t->conj, t->conjy, alpha.view, x->view, y->view, A->view)
               : FLAG_Ger(alpha.view, x->view, y->view, A->view);
}

static FLAG_Error symv(trial *t)
{
    const operand *A = matrix(t, triangle_only(t->uplo, alpha_values(t, t->n, t->n)));
    const operand *x = vector(t, alpha_values(t, t->n, 1));
    operand *y = vector(t, beta_values(t, t->n, 1));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    const dense Ax = product(conjugated(t->conj, whole_matrix(t, A)), x->value);
    expect(y, update(alpha, Ax, beta, y->value));
    if (t->operation->takes & CONJ)
        return FLAG_Hemvc(t->uplo, t->conj, alpha.view, A->view, x->view, beta.view, y->view);
    return (is_hermitian(t) ? FLAG_Hemv : FLAG_Symv)(t->uplo, alpha.view, A->view, x->view,
                                                     beta.view, y->view);
}

static FLAG_Error syr(trial *t)
{
    const operand *x = vector(t, alpha_values(t, t->n, 1));
    operand *A = matrix(t, update_target(t, 1, any_values(t, t->n, t->n)));
    const scalar alpha = (is_hermitian(t) ? real_scalar : any_scalar)(t, t->alpha);
    const dense taken = conjugated(t->conj, x->value);
    expect_update(t, rank_k(t, alpha, taken, taken), 1, A);
    if (t->operation->takes & CONJ)
        return FLAG_Herc(t->uplo, t->conj, alpha.view, x->view, A->view);
    return (is_hermitian(t) ? FLAG_Her : FLAG_Syr)(t->uplo, alpha.view, x->view, A->view);
}

static FLAG_Error syr2(trial *t)
{
    const operand *x = vector(t, alpha_values(t, t->n, 1));
    const operand *y = vector(t, alpha_values(t, t->n, 1));
    operand *A = matrix(t, update_target(t, 1, any_values(t, t->n, t->n)));
    const scalar alpha = any_scalar(t, t->alpha);
    const dense left = conjugated(t->conj, x->value), right = conjugated(t->conj, y->value);
    expect_update(t, rank_2k(t, alpha, left, right), 1, A);
    if (t->operation->takes & CONJ)
        return FLAG_Her2c(t->uplo, t->conj, alpha.view, x->view, y->view, A->view);
    return (is_hermitian(t) ? FLAG_Her2 : FLAG_Syr2)(t->uplo, alpha.view, x->view, y->view,
                                                     A->view);
}

static FLAG_Error trmv(trial *t)
{
    const operand *A = matrix(t, triangle_values(t, t->n));
    operand *x = vector(t, any_values(t, t->n, 1));
    expect(x, product(op_triangle(t, A), x->value));
    return FLAG_Trmv(t->uplo, t->trans, t->diag, A->view, x->view);
}

static FLAG_Error trsv(trial *t)
{
    const operand *A = matrix(t, triangle_values(t, t->n));
    operand *x = vector(t, any_values(t, t->n, 1));
    expect(x, solved_with(t, A, x->value));
    return FLAG_Trsv(t->uplo, t->trans, t->diag, A->view, x->view);
}

static FLAG_Error trmvsx(trial *t)
{
    const bool solves = t->operation->takes & INVERSE;
    const operand *A = matrix(t, triangle_values(t, t->n));
    const operand *x = vector(t, alpha_values(t, t->n, 1));
    operand *y = vector(t, beta_values(t, t->n, 1));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    const dense term = solves ? solved_with(t, A, x->value) : product(op_triangle(t, A), x->value);
    expect(y, update(alpha, term, beta, y->value));
    return (solves ? FLAG_Trsvsx : FLAG_Trmvsx)(t->uplo, t->trans, t->diag, alpha.view, A->view,
                                                x->view, beta.view, y->view);
}

const operation level2_operations[] = {
    {"Gemv", TRANS | ALPHA | BETA, gemv},
    {"Gemvc", TRANS | CONJ | ALPHA | BETA, gemv},
    {"Ger", ALPHA, ger},
    {"Gerc", CONJ | CONJY | ALPHA, ger},
    {"Symv", UPLO | ALPHA | BETA, symv},
    {"Hemv", HERMITIAN | UPLO | ALPHA | BETA, symv},
    {"Syr", UPLO | ALPHA, syr},
    {"Her", HERMITIAN | UPLO | ALPHA, syr},
    {"Herc", HERMITIAN | UPLO | CONJ | ALPHA, syr},
    {"Syr2", UPLO | ALPHA, syr2},
    {"Her2", HERMITIAN | UPLO | ALPHA, syr2},
    {"Trmv", UPLO | TRANS | DIAG, trmv},
    {"Trsv", UPLO | TRANS | DIAG, trsv},
    {"Hemvc", HERMITIAN | UPLO | CONJ | ALPHA | BETA, symv},
    {"Her2c", HERMITIAN | UPLO | CONJ | ALPHA, syr2},
    {"Trmvsx", UPLO | TRANS | DIAG | ALPHA | BETA, trmvsx},
    {"Trsvsx", INVERSE | UPLO | TRANS | DIAG | ALPHA | BETA, trmvsx},
    {0},
};
