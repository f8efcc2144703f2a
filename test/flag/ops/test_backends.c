/* The GPU against the host backend, operation by operation, on the same operands. */
#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
/* The two backends' contexts, until the end of the case. */
typedef struct rivals {
    FLAG_Context *gpu, *host;
} rivals;

static rivals open_rivals(void)
{
    return (rivals){FLAG_Get_context(), scratch_context(FLAG_BACKEND_HOST)};
}

/* The host's values, with the error bounds that the reference found. */
static void expect_like(operand *A, const operand *on_host, rivals contexts)
{
    assert_success(FLAG_Set_context(contexts.host));
    const dense values = fetch(on_host);
    FOR_EACH_ENTRY (i, j, values)
        at(A->expected, i, j)->value = at(values, i, j)->value;
    assert_success(FLAG_Set_context(contexts.gpu));
}

static void compare(trial t)
{
    const rivals contexts = open_rivals();
    const uint64_t seed = (uint64_t)chance_between(0, INT32_MAX);

    assert_success(FLAG_Set_context(contexts.host));
    chance_seed(seed);
    assert_success(start_trial(&t));
    const operand *const last_on_host = newest_operand();

    assert_success(FLAG_Set_context(contexts.gpu));
    chance_seed(seed);
    assert_success(start_trial(&t));

    const operand *twin = last_on_host;
    for (operand *A = newest_operand(); A != last_on_host; A = A->older, twin = twin->older) {
        expect_like(A, twin, contexts);
        assert_close("the GPU against the host", A->type, fetch(A), A->expected);
    }
    scratch_release();
}

TEST(operations_agree)
{
    for (size_t i = 0; operation_number(i) != NULL; i++)
        FOR_EACH_TYPE (type)
            compare(any_trial(operation_number(i), type, 100));
}

/* Two random matrices and a positive definite one, side by side. */
static dense random_matrices(FLAG_Context *context, FLAG_Datatype type, FLAG_Uplo uplo)
{
    const FLAG_Dim n = 131;
    assert_success(FLAG_Set_context(context));
    assert_success(FLAG_Set_seed(0xfedcba9876543210U + type));
    const FLAG_Obj A = scratch_object(type, n, n + 40);
    assert_success(FLAG_Set(FLAG_ZERO, A));
    assert_success(FLAG_Random_matrix(FLAG_Obj_view(A, 0, n, n, 33)));
    assert_success(FLAG_Random_matrix(FLAG_Obj_transposed(FLAG_Obj_view(A, 0, n + 33, n, 7))));
    assert_success(FLAG_Random_spd_matrix(uplo, FLAG_Obj_view(A, 0, 0, n, n)));
    return contents(A);
}

TEST(random_matrices_agree_bit_for_bit)
{
    const rivals contexts = open_rivals();
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const dense on_host = random_matrices(contexts.host, type, uplo);
            assert_close(type_name(type), type, random_matrices(contexts.gpu, type, uplo), on_host);
        }
}

static dense factor_on(FLAG_Context *context, int which, FLAG_Datatype type, FLAG_Uplo uplo,
                       dense A)
{
    assert_success(FLAG_Set_context(context));
    const operand *F = place(type, ODD_COLUMNS, A);
    assert_success(factor(which, uplo, F->view, 32));
    return triangular(uplo, FLAG_NONUNIT_DIAG, fetch(F));
}

/* The matrices are well conditioned, so their factors are close too. */
TEST(factors_agree)
{
    const rivals contexts = open_rivals();
    for (int which = 0; which < METHOD_COUNT; which++)
        FOR_EACH_TYPE (type) {
            const FLAG_Uplo uplo = any_uplo();
            const dense A = positive_definite(uplo, 70);
            const dense on_host = factor_on(contexts.host, which, type, uplo, A);
            const dense on_device = factor_on(contexts.gpu, which, type, uplo, A);
            assert_that(distance(on_device, on_host) <=
                        THRESHOLD * epsilon(type) * max_norm(on_host));
        }
}

/* The factors, and then the pivots. */
static void lu_on(FLAG_Context *context, const lu_method *how, FLAG_Datatype type, dense A,
                  dense results[2])
{
    assert_success(FLAG_Set_context(context));
    const operand *F = place(type, ODD_COLUMNS, A), *p = place_pivots(how, ODD_COLUMNS, A);
    assert_success(factor_lu(how, F->view, p->view, 32));
    results[0] = fetch(F);
    results[1] = fetch(p);
}

/* The pivots are the large diagonal, wherever its rows have gone, so rounding decides none. */
TEST(lu_factors_and_pivots_agree)
{
    enum { ROWS = 90, COLUMNS = 70 };
    const rivals contexts = open_rivals();
    FOR_EACH_LU (how)
        FOR_EACH_TYPE (type) {
            const dense shuffle = filled(is_pivoting(how) ? ROWS : 0, 1, 0);
            for (FLAG_Dim i = 0; i < shuffle.m; i++)
                at(shuffle, i, 0)->value = (double)chance_between(0, ROWS - 1 - i);
            const dense A =
                permuted(FLAG_NO_TRANSPOSE, shuffle, lu_input(lu_named("nopiv"), ROWS, COLUMNS));
            dense on_host[2], on_device[2];
            lu_on(contexts.host, how, type, A, on_host);
            lu_on(contexts.gpu, how, type, A, on_device);
            assert_that(distance(on_device[0], on_host[0]) <=
                        THRESHOLD * epsilon(type) * max_norm(on_host[0]));
            assert_close("p", FLAG_INT, on_device[1], on_host[1]);
        }
}

/* The factors, and then the taus. */
static void qr_on(FLAG_Context *context, const qr_method *how, FLAG_Datatype type, dense A,
                  dense results[2])
{
    assert_success(FLAG_Set_context(context));
    const operand *F = place(type, ODD_COLUMNS, A), *t = place_taus(type, ODD_COLUMNS, A);
    assert_success(factor_qr(how, F->view, t->view, 32));
    results[0] = fetch(F);
    results[1] = fetch(t);
}

TEST(qr_factors_and_taus_agree)
{
    const rivals contexts = open_rivals();
    FOR_EACH_QR (how)
        FOR_EACH_TYPE (type) {
            const dense A = chance_coin() ? steady_input(90, 70) : steady_input(70, 90);
            dense on_host[2], on_device[2];
            qr_on(contexts.host, how, type, A, on_host);
            qr_on(contexts.gpu, how, type, A, on_device);
            assert_same_factors(type, on_device[0], on_device[1], on_host[0], on_host[1]);
        }
}

TEST(the_host_backend_refuses_objects_of_the_gpu)
{
    const rivals contexts = open_rivals();
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 2, 2);
    assert_success(FLAG_Set_context(contexts.host));
    assert_error(FLAG_Set(FLAG_ONE, A), FLAG_ERROR_OBJECT, "FLAG_Set", "GPU");
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(operations_agree),
        gpu_test(random_matrices_agree_bit_for_bit),
        gpu_test(factors_agree),
        gpu_test(lu_factors_and_pivots_agree),
        gpu_test(qr_factors_and_taus_agree),
        gpu_test(the_host_backend_refuses_objects_of_the_gpu),
    };
    return RUN_TESTS(tests, argc, argv);
}
