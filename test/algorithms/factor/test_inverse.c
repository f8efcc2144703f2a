/* The triangular inverse, Ttmm and the inverse of a positive definite matrix. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef enum task { TRINV, UNIT_TRINV, TTMM, SPDINV } task;

typedef struct subject {
    task task;
    method how;
} subject;

static FLAG_Error nonunit_trinv(FLAG_Uplo uplo, FLAG_Obj A)
{
    return FLAG_Trinv(uplo, FLAG_NONUNIT_DIAG, A);
}

static FLAG_Error unit_trinv(FLAG_Uplo uplo, FLAG_Obj A)
{
    return FLAG_Trinv(uplo, FLAG_UNIT_DIAG, A);
}

static const subject subjects[] = {
    {TRINV, UNBLOCKED(FLAG_Trinv_unb_var1)},
    {TRINV, BLOCKED(FLAG_Trinv_blk_var1)},
    {TRINV, UNBLOCKED(FLAG_Trinv_unb_var2)},
    {TRINV, BLOCKED(FLAG_Trinv_blk_var2)},
    {TRINV, UNBLOCKED(FLAG_Trinv_unb_var3)},
    {TRINV, BLOCKED(FLAG_Trinv_blk_var3)},
    {TRINV, UNBLOCKED(FLAG_Trinv_unb_var4)},
    {TRINV, BLOCKED(FLAG_Trinv_blk_var4)},
    {TTMM, UNBLOCKED(FLAG_Ttmm_unb_var1)},
    {TTMM, BLOCKED(FLAG_Ttmm_blk_var1)},
    {TTMM, UNBLOCKED(FLAG_Ttmm_unb_var2)},
    {TTMM, BLOCKED(FLAG_Ttmm_blk_var2)},
    {TTMM, UNBLOCKED(FLAG_Ttmm_unb_var3)},
    {TTMM, BLOCKED(FLAG_Ttmm_blk_var3)},
    {TRINV, ALGORITHM(nonunit_trinv)},
    {UNIT_TRINV, ALGORITHM(unit_trinv)},
    {TTMM, ALGORITHM(FLAG_Ttmm)},
    {SPDINV, ALGORITHM(FLAG_SPDinv)},
};

#define FOR_EACH_SUBJECT(s)                                                                        \
    for (const subject *(s) = subjects; (s) < subjects + COUNT(subjects); (s)++)

/* A well-conditioned input, with NaN wherever the library must not read. The diagonal of a triangle
   is complex, and of either sign. */
static dense input_for(task what, FLAG_Uplo uplo, FLAG_Dim n)
{
    if (what == SPDINV)
        return positive_definite(uplo, n);
    const dense T = scaled(1 / sqrt((double)n + 1), random_dense(n, n));
    for (FLAG_Dim i = 0; i < n; i++)
        at(T, i, i)->value += (chance_coin() ? 2.5 : -3) + I * chance_real();
    return triangle_only(uplo, what == UNIT_TRINV ? with_diagonal(NAN, T) : T);
}

/* The residual is held against the norms alone. LAPACK's factor n would hide a lost update. */
static void assert_inverses(FLAG_Datatype type, dense A, dense X)
{
    const dense R = sum(product(A, X), with_diagonal(-1, filled(A.m, A.n, 0)));
    const double bound = THRESHOLD * epsilon(type) * one_norm(A) * one_norm(X);
    if (!(one_norm(R) <= bound))
        fail_case("A inv(A) - I has the norm %g, above %g", one_norm(R), bound);
}

/* By naive loops. Fetching the result shows any write to a place that held NaN. */
static void check_result(task what, FLAG_Uplo uplo, const operand *A)
{
    const dense result = fetch(A);
    const FLAG_Diag diag = what == UNIT_TRINV ? FLAG_UNIT_DIAG : FLAG_NONUNIT_DIAG;
    const dense T = triangular(uplo, diag, A->value);
    if (what == TRINV || what == UNIT_TRINV) {
        assert_inverses(A->type, T, triangular(uplo, diag, result));
        return;
    }
    if (what == SPDINV) {
        for (FLAG_Dim i = 0; i < result.m; i++)
            assert_that(cimag(at(result, i, i)->value) == 0);
        assert_inverses(A->type, hermitian(uplo, A->value), hermitian(uplo, result));
        return;
    }
    const dense H = adjoint(T);
    const dense square = uplo == FLAG_LOWER_TRIANGULAR ? product(H, T) : product(T, H);
    assert_close("the product", A->type, result, triangle_only(uplo, square));
}

static void run_and_check(const subject *s, FLAG_Datatype type, FLAG_Uplo uplo, layout where,
                          FLAG_Dim n, FLAG_Dim nb)
{
    const operand *A = place(type, where, input_for(s->task, uplo, n));
    assert_success(apply(&s->how, uplo, A->view, nb));
    check_result(s->task, uplo, A);
    scratch_release();
}

TEST(every_method_strategy_type_and_triangle)
{
    static const FLAG_Dim block_sizes[] = {1, 3, 5, 8, 16, 1000};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_SUBJECT (s)
            FOR_EACH_TYPE (type)
                FOR_EACH_UPLO (uplo)
                    run_and_check(s, type, uplo, backend_layout(), chance_between(17, 35),
                                  CHANCE_PICK(block_sizes));
    }
}

TEST(tiny_matrices_in_every_layout)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_SUBJECT (s)
            FOR_EACH_LAYOUT (where)
                run_and_check(s, any_type(), any_uplo(), where, (where + strategy) % 6, 2);
    }
}

TEST(algorithms_around_the_boundaries)
{
    FOR_EACH_SUBJECT (s)
        for (FLAG_Dim boundary = 8; boundary <= 256 && s->how.algorithm != NULL; boundary *= 2)
            for (FLAG_Dim n = boundary - 1; n <= boundary + 1; n++)
                FOR_EACH_TYPE (type)
                    if (n < 200 || on_gpu() || type == FLAG_DOUBLE)
                        run_and_check(s, type, any_uplo(), any_layout(), n, 0);
}

TEST(blocked_variants_with_every_kernel)
{
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        FOR_EACH_SUBJECT (s)
            for (FLAG_Dim nb = 31; nb <= 33 && s->how.blocked != NULL; nb++)
                run_and_check(s, any_type(), any_uplo(), backend_layout(),
                              3 * nb + chance_between(-1, 1), nb);
    }
}

/* ---- Large matrices, checked by the library's own FLAG_Gemm ---- */

/* Makes A the whole matrix for which its `uplo` triangle stands, in a task's input or result. */
static void complete(task what, bool is_result, FLAG_Uplo uplo, FLAG_Obj A)
{
    if (what == SPDINV || (what == TTMM && is_result))
        assert_success(FLAG_Hermitianize(uplo, A));
    else
        assert_success(
            FLAG_Triangularize(uplo, what == UNIT_TRINV ? FLAG_UNIT_DIAG : FLAG_NONUNIT_DIAG, A));
}

static void run_and_check_large(const subject *s, FLAG_Datatype type, FLAG_Dim n)
{
    const FLAG_Uplo uplo = any_uplo();
    const bool lower = uplo == FLAG_LOWER_TRIANGULAR;
    const FLAG_Obj A = positive_definite_object(type, n);
    assert_success(FLAG_Scal(FLAG_Scalar(0.5 / sqrt((double)n)), A));
    const FLAG_Obj X = duplicate(A), R = scratch_object(type, n, n);
    assert_success(apply(&s->how, uplo, X, 256));
    complete(s->task, false, uplo, A);
    complete(s->task, true, uplo, X);

    assert_success(s->task == TTMM ? FLAG_Copy(X, R) : FLAG_Set_to_identity(R));
    const double size = norm_by(FLAG_Norm_frob, R);
    const FLAG_Trans left = s->task == TTMM && lower ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const FLAG_Trans right = s->task == TTMM && !lower ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    assert_success(FLAG_Gemm(left, right, FLAG_MINUS_ONE, A, s->task == TTMM ? A : X, FLAG_ONE, R));
    const double ratio = norm_by(FLAG_Norm_frob, R) / (size * epsilon(type));
    if (!(ratio <= THRESHOLD))
        fail_case("the residual is %g epsilons", ratio);
    scratch_release();
}

TEST(several_large_blocks)
{
    FOR_EACH_SUBJECT (s)
        if (s->how.unblocked == NULL) {
            assert_success(
                FLAG_Set_strategy(chance_coin() ? FLAG_STRATEGY_DEVICE : FLAG_STRATEGY_IMP2));
            run_and_check_large(s, any_type(), s->how.blocked != NULL ? 601 : 1061);
        }
}

#ifdef FLAG_WITH_CUDA
TEST(matrices_that_fill_the_gpu)
{
    FOR_EACH_SUBJECT (s)
        FOR_EACH_TYPE (type)
            if (s->how.unblocked == NULL)
                run_and_check_large(s, type, 2500 + chance_between(0, 3));
}
#endif

/* ---- Failures ---- */

/* The last column is bad too, and must not win. The other triangle stays untouched. */
static void check_failure(const subject *s, FLAG_Dim n, FLAG_Dim column, double bad)
{
    const FLAG_Uplo uplo = any_uplo();
    const dense values = input_for(s->task, uplo, n);
    at(values, column - 1, column - 1)->value = at(values, n - 1, n - 1)->value = bad;
    operand *A = place(any_type(), backend_layout(), values);
    expect(A, triangle_only(uplo, filled(n, n, 0)));
    assert_failure(apply(&s->how, uplo, A->view, 8),
                   s->task == SPDINV ? FLAG_ERROR_NOT_POSITIVE_DEFINITE : FLAG_ERROR_SINGULAR,
                   column);
    fetch(A);
    scratch_release();
}

TEST(the_first_zero_or_nan_on_the_diagonal_is_reported)
{
    static const FLAG_Dim columns[] = {1, 8, 9, 21};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_SUBJECT (s)
            for (size_t c = 0; c < COUNT(columns) && (s->task == TRINV || s->task == SPDINV); c++) {
                check_failure(s, 21, columns[c], 0);
                check_failure(s, 21, columns[c], NAN);
            }
    }
}

TEST(failures_deep_in_a_matrix)
{
    static const FLAG_Dim columns[] = {32, 33, 65, 200, 1025};
    const subject inverse = {TRINV, ALGORITHM(nonunit_trinv)};
    const subject positive_inverse = {SPDINV, ALGORITHM(FLAG_SPDinv)};
    for (size_t c = 0; c < COUNT(columns); c++) {
        check_failure(&inverse, columns[c] + 40, columns[c], 0);
        check_failure(&positive_inverse, columns[c] + 40, columns[c], -1);
    }
}

TEST(a_unit_diagonal_of_zeros_is_not_singular_and_stays)
{
    operand *A = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(3, 3, 0, 7, 7, 2, 0, 7, 3, 4, 0));
    expect(A, MATRIX(3, 3, 0, 7, 7, -2, 0, 7, 5, -4, 0));
    assert_success(FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, A->view));
    check_operands();
}

TEST(zero_and_nan_have_no_inverse)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_TYPE (type) {
            const operand *alpha = place(type, any_layout(), filled(1, 1, chance_coin() ? 0 : NAN));
            assert_success(FLAG_Invert(FLAG_NO_CONJUGATE, alpha->view));
            assert_failure(FLAG_Status(), FLAG_ERROR_SINGULAR, 1);
        }
    }
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 4);
    FOR_EACH_SUBJECT (s) {
        const FLAG_Obj tall = FLAG_Obj_view(duplicate(A), 0, 0, 4, 3);
        assert_that(apply(&s->how, FLAG_LOWER_TRIANGULAR, tall, 2) != FLAG_SUCCESS);
        assert_that(FLAG_Status_clear() != FLAG_SUCCESS);
        if (s->how.blocked != NULL)
            assert_error(s->how.blocked(A, 0), FLAG_ERROR_ARGUMENT, "FLAG_Block_size");
        if (s->how.algorithm != NULL) {
            assert_error(s->how.algorithm(FLAG_UPPER_TRIANGULAR, tall), FLAG_ERROR_SHAPE, "4 x 3");
            assert_error(s->how.algorithm((FLAG_Uplo)FLAG_LEFT, A), FLAG_ERROR_ARGUMENT, "uplo");
        }
    }
    assert_error(FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_ZERO_DIAG, A), FLAG_ERROR_ARGUMENT,
                 "FLAG_Trinv", "diag");
}

/* The paper's model: the inverse moves what Cholesky moves. Ttmm needs no CPU under imp1. */
TEST(strategies_move_what_they_should)
{
    enum { N = 21, NB = 8, IN_BLOCKS = 2 * NB * NB + 5 * 5 };
    static const int64_t elements[][3] = {[TRINV] = {0, N, IN_BLOCKS}, [TTMM] = {0, 0, IN_BLOCKS}};
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_SUBJECT (s)
            if (s->how.blocked != NULL) {
                const FLAG_Obj A = positive_definite_object(FLAG_FLOAT, N);
                const int64_t bytes = 4 * elements[s->task][strategy - FLAG_STRATEGY_DEVICE];
                assert_success(FLAG_Set_strategy(strategy));
                assert_success(FLAG_Reset_counts());
                assert_success(apply(&s->how, any_uplo(), A, NB));
                assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN) == bytes);
                assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_UP) == bytes);
            }
}

TEST(the_lu_variant_takes_its_block_size_from_its_workspace)
{
    const FLAG_Dim n = 7;
    for (FLAG_Dim nb = 1; nb <= n + 3; nb += 3) {
        const FLAG_Datatype type = any_type();
        const operand *A = place(type, backend_layout(), random_dense(n, n));
        assert_success(FLAG_LU_inverse_var1(A->view, scratch_object(type, n, nb)));
        const dense X = fetch(A), L = triangular(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, A->value);
        assert_close("X L", type, triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A->value),
                     product(X, L));
        assert_error(FLAG_LU_inverse_var1(A->view, scratch_object(type, n, 0)), FLAG_ERROR_ARGUMENT,
                     "block size");
    }
}

/* ---- Batches ---- */

/* The other members are multiples of the subject, which need not be positive. */
TEST(the_algorithms_take_a_batch)
{
    static const FLAG_Dim orders[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 33, 70};
    for (size_t k = 0; k < COUNT(orders); k++) {
        const FLAG_Dim n = orders[k];
        FOR_EACH_TYPE (type) {
            FOR_EACH_SUBJECT (s)
                if (s->how.algorithm != NULL) {
                    place_in_any_batches();
                    run_and_check(s, type, any_uplo(), any_layout(), n, 0);
                }
            place_in_any_batches();
            const operand *A = place(type, any_layout(), random_dense(n, n));
            const FLAG_Obj p = place(FLAG_INT, any_layout(), filled(n, 1, 0))->view;
            assert_success(FLAG_Inverse(A->view, p));
            assert_inverses(type, fetch(A), A->value);
            scratch_release();
        }
    }
}

/* On the host the members fill several chunks. In host memory a failure shows early. On a GPU the
   smaller order takes one launch. */
TEST(a_member_without_an_inverse_leaves_the_others_theirs)
{
    enum { MEMBERS = 100, SINGULAR = 93, OVERFLOWING = 96 };
    for (int round = 0; round < 6; round++) {
        const bool by_lu = round % 2 == 1;
        const FLAG_Dim N = round < 4 ? 20 : 5;
        double *memory = scratch_memory(sizeof *memory * N * N * MEMBERS);
        const FLAG_Obj A = round / 2 != 1 ? scratch_batch(FLAG_DOUBLE, N, N, MEMBERS)
                                          : scratch_attached_batch(FLAG_DOUBLE, N, N, MEMBERS,
                                                                   memory, 1, N, N * N);
        const FLAG_Obj p = scratch_batch(FLAG_INT, N, 1, MEMBERS);
        const FLAG_Obj pivot = FLAG_Obj_view(A, 4, 4, 1, 1);
        const operand *S =
            place(FLAG_DOUBLE, ODD_ROWS,
                  hermitian(FLAG_LOWER_TRIANGULAR, positive_definite(FLAG_LOWER_TRIANGULAR, N)));
        assert_success(FLAG_Copy(S->view, A));
        assert_success(FLAG_Set_to_identity(FLAG_Obj_members(A, SINGULAR, 4)));
        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_member(pivot, SINGULAR)));
        assert_success(FLAG_Set(FLAG_Scalar(1e-310), FLAG_Obj_member(pivot, OVERFLOWING)));

        const FLAG_Error code = by_lu ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE;
        assert_error(by_lu ? FLAG_Inverse(A, p) : FLAG_SPDinv(FLAG_LOWER_TRIANGULAR, A), code,
                     "column 5 in member 93");
        FLAG_Error codes[MEMBERS];
        assert_success(FLAG_Batch_status(A, codes, NULL));
        for (int k = 0; k < MEMBERS; k++)
            assert_int_equal(codes[k], k == SINGULAR      ? code
                                       : k == OVERFLOWING ? FLAG_ERROR_SINGULAR
                                                          : FLAG_SUCCESS);
        for (int k = 0; k < MEMBERS; k += MEMBERS - 1)
            assert_inverses(FLAG_DOUBLE, S->value,
                            hermitian(FLAG_LOWER_TRIANGULAR, contents(FLAG_Obj_member(A, k))));

        assert_success(FLAG_Copy(S->view, A));
        assert_success(by_lu ? FLAG_Inverse(A, p) : FLAG_SPDinv(FLAG_LOWER_TRIANGULAR, A));
        assert_success(FLAG_Batch_status(A, codes, NULL));
        assert_int_equal(codes[SINGULAR], FLAG_SUCCESS);
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_method_strategy_type_and_triangle),
        library_test(tiny_matrices_in_every_layout),
        library_test(algorithms_around_the_boundaries),
        library_test(blocked_variants_with_every_kernel),
        library_test(several_large_blocks),
        gpu_test(matrices_that_fill_the_gpu),
        library_test(the_first_zero_or_nan_on_the_diagonal_is_reported),
        library_test(failures_deep_in_a_matrix),
        library_test(a_unit_diagonal_of_zeros_is_not_singular_and_stays),
        library_test(zero_and_nan_have_no_inverse),
        library_test(bad_arguments_are_refused),
        library_test(strategies_move_what_they_should),
        library_test(the_lu_variant_takes_its_block_size_from_its_workspace),
        library_test(the_algorithms_take_a_batch),
        library_test(a_member_without_an_inverse_leaves_the_others_theirs),
    };
    return RUN_TESTS(tests, argc, argv);
}
