/* The level-3 operations and their formulas. */

#include "formula.h"

/* The order of the matrix that stands on the trial's side of an m x n one. */
static FLAG_Dim side_order(const trial *t)
{
    return t->side == FLAG_RIGHT ? t->n : t->m;
}

static dense side_product(const trial *t, dense A, dense B)
{
    return t->side == FLAG_RIGHT ? product(B, A) : product(A, B);
}

static FLAG_Error gemm(trial *t)
{
    const operand *A = matrix(t, op_values(t, t->trans, t->m, t->k));
    const operand *B = matrix(t, op_values(t, t->transb, t->k, t->n));
    operand *C = matrix(t, beta_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    const dense AB = product(op(t->trans, A->value), op(t->transb, B->value));
    expect(C, update(alpha, AB, beta, C->value));
    return FLAG_Gemm(t->trans, t->transb, alpha.view, A->view, B->view, beta.view, C->view);
}

static FLAG_Error gemmt(trial *t)
{
    const operand *A = matrix(t, op_values(t, t->trans, t->n, t->k));
    const operand *B = matrix(t, op_values(t, t->transb, t->k, t->n));
    operand *C = matrix(t, triangle_only(t->uplo, beta_values(t, t->n, t->n)));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    const dense AB = product(op(t->trans, A->value), op(t->transb, B->value));
    expect(C, spliced(t->uplo, update(alpha, AB, beta, C->value), C->value));
    return FLAG_Gemmt(t->uplo, t->trans, t->transb, alpha.view, A->view, B->view, beta.view,
                      C->view);
}

static FLAG_Error symm(trial *t)
{
    const FLAG_Dim order = side_order(t);
    const operand *A = matrix(t, triangle_only(t->uplo, alpha_values(t, order, order)));
    const operand *B = matrix(t, alpha_values(t, t->m, t->n));
    operand *C = matrix(t, beta_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    expect(C, update(alpha, side_product(t, whole_matrix(t, A), B->value), beta, C->value));
    return (is_hermitian(t) ? FLAG_Hemm : FLAG_Symm)(t->side, t->uplo, alpha.view, A->view, B->view,
                                                     beta.view, C->view);
}

static FLAG_Error syrk(trial *t)
{
    const operand *A = matrix(t, op_values(t, t->trans, t->n, t->k));
    operand *C = matrix(t, update_target(t, t->k, beta_values(t, t->n, t->n)));
    const scalar alpha = (is_hermitian(t) ? real_scalar : any_scalar)(t, t->alpha);
    const scalar beta = (is_hermitian(t) ? real_scalar : any_scalar)(t, t->beta);
    const dense X = op(t->trans, A->value);
    expect_update(t, rank_k(t, alpha, X, X), beta.value, C);
    return (is_hermitian(t) ? FLAG_Herk : FLAG_Syrk)(t->uplo, t->trans, alpha.view, A->view,
                                                     beta.view, C->view);
}

static FLAG_Error syr2k(trial *t)
{
    const operand *A = matrix(t, op_values(t, t->trans, t->n, t->k));
    const operand *B = matrix(t, op_values(t, t->trans, t->n, t->k));
    operand *C = matrix(t, update_target(t, t->k, beta_values(t, t->n, t->n)));
    const scalar alpha = any_scalar(t, t->alpha);
    const scalar beta = (is_hermitian(t) ? real_scalar : any_scalar)(t, t->beta);
    const dense X = op(t->trans, A->value), Y = op(t->trans, B->value);
    expect_update(t, rank_2k(t, alpha, X, Y), beta.value, C);
    return (is_hermitian(t) ? FLAG_Her2k : FLAG_Syr2k)(t->uplo, t->trans, alpha.view, A->view,
                                                       B->view, beta.view, C->view);
}

static FLAG_Error trmm(trial *t)
{
    const operand *A = matrix(t, triangle_values(t, side_order(t)));
    operand *B = matrix(t, alpha_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha);
    expect(B, scaled(alpha.value, side_product(t, op_triangle(t, A), B->value)));
    return FLAG_Trmm(t->side, t->uplo, t->trans, t->diag, alpha.view, A->view, B->view);
}

static FLAG_Error trsm(trial *t)
{
    const operand *A = matrix(t, triangle_values(t, side_order(t)));
    operand *B = matrix(t, alpha_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha);
    expect(B, scaled(alpha.value, solved_with(t, A, B->value)));
    return FLAG_Trsm(t->side, t->uplo, t->trans, t->diag, alpha.view, A->view, B->view);
}

static FLAG_Error trmmsx(trial *t)
{
    const bool solves = t->operation->takes & INVERSE;
    const operand *A = matrix(t, triangle_values(t, side_order(t)));
    const operand *B = matrix(t, alpha_values(t, t->m, t->n));
    operand *C = matrix(t, beta_values(t, t->m, t->n));
    const scalar alpha = any_scalar(t, t->alpha), beta = any_scalar(t, t->beta);
    const dense term =
        solves ? solved_with(t, A, B->value) : side_product(t, op_triangle(t, A), B->value);
    expect(C, update(alpha, term, beta, C->value));
    return (solves ? FLAG_Trsmsx : FLAG_Trmmsx)(t->side, t->uplo, t->trans, t->diag, alpha.view,
                                                A->view, B->view, beta.view, C->view);
}

const operation level3_operations[] = {
    {"Gemm", TRANS | TRANSB | ALPHA | BETA, gemm},
    {"Gemmt", UPLO | TRANS | TRANSB | ALPHA | BETA, gemmt},
    {"Symm", SIDE | UPLO | ALPHA | BETA, symm},
    {"Hemm", HERMITIAN | SIDE | UPLO | ALPHA | BETA, symm},
    {"Syrk", UPLO | TRANS | ALPHA | BETA, syrk},
    {"Herk", HERMITIAN | UPLO | TRANS | ALPHA | BETA, syrk},
    {"Syr2k", UPLO | TRANS | ALPHA | BETA, syr2k},
    {"Her2k", HERMITIAN | UPLO | TRANS | ALPHA | BETA, syr2k},
    {"Trmm", SIDE | UPLO | TRANS | DIAG | ALPHA, trmm},
    {"Trsm", SIDE | UPLO | TRANS | DIAG | ALPHA, trsm},
    {"Trmmsx", SIDE | UPLO | TRANS | DIAG | ALPHA | BETA, trmmsx},
    {"Trsmsx", INVERSE | SIDE | UPLO | TRANS | DIAG | ALPHA | BETA, trmmsx},
    {0},
};
