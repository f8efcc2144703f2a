#include "cholesky.h"

#include <math.h>
#include <string.h>

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

/* clang-format off */
const method methods[METHOD_COUNT] = {
    CHOL_VARIANTS(SKIP_VARIANT, LISTED_UNBLOCKED)
    CHOL_VARIANTS(LISTED_BLOCKED, SKIP_VARIANT)
    ALGORITHM(FLAG_Chol),
};
/* clang-format on */

int chol_named(const char *variant)
{
    for (int which = 0; which < CHOL; which++)
        if (strcmp(methods[which].name + strlen("FLAG_Chol_"), variant) == 0)
            return which;
    fail_case("no method is called FLAG_Chol_%s", variant);
}

FLAG_Error factor(int which, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim nb)
{
    return apply(&methods[which], uplo, A, nb);
}

/* The eigenvalues of a random Hermitian matrix with parts in [-1, 1) stay near 1.7 sqrt(n). */
dense positive_definite(FLAG_Uplo uplo, FLAG_Dim n)
{
    const dense A = triangle_only(uplo, random_dense(n, n));
    for (FLAG_Dim i = 0; i < n; i++)
        at(A, i, i)->value = creal(at(A, i, i)->value) + 2.5 * sqrt((double)n) + 2;
    return A;
}

FLAG_Obj positive_definite_object(FLAG_Datatype type, FLAG_Dim n)
{
    const FLAG_Obj A = scratch_object(type, n, n);
    assert_success(FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A));
    assert_success(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
    return A;
}

void check_factor(FLAG_Uplo uplo, const operand *A, FLAG_Dim order)
{
    const dense F = triangular(uplo, FLAG_NONUNIT_DIAG, window(fetch(A), 0, 0, order, order));
    for (FLAG_Dim i = 0; i < order; i++)
        assert_that(creal(at(F, i, i)->value) > 0 && cimag(at(F, i, i)->value) == 0);

    const dense H = adjoint(F);
    const dense rebuilt = uplo == FLAG_LOWER_TRIANGULAR ? product(F, H) : product(H, F);
    const dense original = hermitian(uplo, window(A->value, 0, 0, order, order));

    /* Element by element, and then LAPACK's test, whose epsilon is the unit roundoff. */
    assert_close("A against the product of its factors", A->type, original, rebuilt);
    const double residual = one_norm(difference(rebuilt, original));
    assert_that(residual <= THRESHOLD * (double)order * one_norm(original) * epsilon(A->type) / 2);
}

/* LAPACK's bound has a factor n, which at these sizes would hide a lost update. */
void check_large_factor(FLAG_Uplo uplo, FLAG_Obj F, FLAG_Obj A)
{
    const bool lower = uplo == FLAG_LOWER_TRIANGULAR;
    const double size = norm_by(FLAG_Norm_frob, A);
    assert_success(FLAG_Triangularize(uplo, FLAG_NONUNIT_DIAG, F));
    assert_success(FLAG_Gemm(lower ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE,
                             lower ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, F, F,
                             FLAG_ONE, A));
    const double ratio = norm_by(FLAG_Norm_frob, A) / (size * epsilon(FLAG_Obj_datatype(A)));
    if (!(ratio <= THRESHOLD))
        fail_case("the residual is %g epsilons", ratio);
}

void try_chol(int which, FLAG_Datatype type, FLAG_Uplo uplo, layout where, FLAG_Dim n, FLAG_Dim nb)
{
    const operand *A = place(type, where, positive_definite(uplo, n));
    assert_success(factor(which, uplo, A->view, nb));
    check_factor(uplo, A, n);
    scratch_release();
}

void try_chol_changes(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim k)
{
    const FLAG_Obj A = positive_definite_object(type, n), F = duplicate(A), sum = duplicate(A);
    const FLAG_Obj X = random_object(type, n, k);
    const double eigenvalue = norm_by(FLAG_Norm_frob, A) / sqrt((double)n);
    assert_success(FLAG_Scal(FLAG_Scalar(sqrt(eigenvalue / (double)n)), X));
    assert_success(
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_ONE, X, X, FLAG_ONE, sum));
    assert_success(FLAG_Chol(uplo, F));
    assert_success(FLAG_Chol_update(uplo, F, X));
    check_large_factor(uplo, duplicate(F), sum);
    assert_success(FLAG_Chol_downdate(uplo, F, X));
    check_large_factor(uplo, F, A);
}
