/* FLAME.h: the FLAME/C code in test/flame on FLAG and on libflame, and what libflame cannot show
   because it aborts. */
#include <dlfcn.h>
#include <fenv.h>
#include <flag/flame/FLAME.h>

#include "flame/job.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/program/shell.h"
#include "support/scratch.h"

typedef struct outcome {
    flame_job job;
    dense matrices[JOB_MATRICES];
} outcome;

/* `library` is "flag" or "libflame". The latter switches on flush-to-zero and leaves it on. */
static outcome run_on(const char *library, flame_job job, const dense inputs[JOB_MATRICES])
{
    void *handle = dlopen(build_path(scratch_text("test/flame-on-%s.so", library)), RTLD_NOW);
    if (handle == NULL)
        fail_case("%s", dlerror());
    flame_runner *run = (flame_runner *)dlsym(handle, "run_flame_job");

    const FLAG_Datatype type = FLAG_FLOAT + job.type;
    for (int k = 0; k < JOB_MATRICES; k++) {
        job.matrices[k] = poisoned_buffer(type, inputs[k].m * inputs[k].n);
        FOR_EACH_ENTRY (i, j, inputs[k])
            store(type, job.matrices[k], i + j * job.n, at(inputs[k], i, j)->value);
    }
    fenv_t environment;
    fegetenv(&environment);
    assert_that(run(&job));
    fesetenv(&environment);

    outcome result = {.job = job};
    for (int k = 0; k < JOB_MATRICES; k++) {
        result.matrices[k] = filled(job.n, job.n, 0);
        FOR_EACH_ENTRY (i, j, inputs[k])
            at(result.matrices[k], i, j)->value = load(type, job.matrices[k], i + j * job.n);
    }
    return result;
}

/* Runs a routine on both libraries, and returns the code on which they agree. Where a factorization
   fails, its block before the failure must agree too. */
static int compare(const char *routine, FLAG_Datatype type, dense A, int nb)
{
    const flame_job job = {
        .routine = routine, .type = (int)type - FLAG_FLOAT, .n = (int)A.n, .nb = nb};
    const dense inputs[] = {A, random_dense(A.m, A.n), random_dense(A.m, A.n)};
    describe_case("%s, %s, n %d, nb %d, strategy %d", routine, type_name(type), job.n, nb,
                  FLAG_Get_strategy());
    const outcome ours = run_on("flag", job, inputs), theirs = run_on("libflame", job, inputs);
    assert_success(FLAG_Sync());
    if (ours.job.code != theirs.job.code)
        fail_case("FLAG returns %d, and libflame %d", ours.job.code, theirs.job.code);
    for (int k = 0; k < JOB_ANSWERS; k++)
        if (ours.job.answers[k] != theirs.job.answers[k])
            fail_case("answer %d is %d, not %d", k, ours.job.answers[k], theirs.job.answers[k]);

    const FLAG_Dim n = ours.job.code == FLA_SUCCESS ? job.n : ours.job.code;
    for (int k = 0; k < JOB_MATRICES; k++) {
        const dense expected = window(theirs.matrices[k], 0, 0, n, n);
        const double size = max_norm(expected);
        assert_that(isfinite(size));
        FOR_EACH_ENTRY (i, j, expected)
            at(expected, i, j)->gauge = size;
        assert_close(scratch_text("%c", 'A' + k), type, window(ours.matrices[k], 0, 0, n, n),
                     expected);
    }
    scratch_release();
    return ours.job.code;
}

static dense whole_positive_definite(FLAG_Dim n)
{
    return hermitian(FLAG_LOWER_TRIANGULAR, positive_definite(FLAG_LOWER_TRIANGULAR, n));
}

enum { CHOLESKY_ROUTINES = 4 };
static const char *const variants[] = {"Chol_unb",       "Chol_lower_blk", "Chol_upper_blk",
                                       "FLA_Chol",       "Trinv_unb",      "Trinv_backward_blk",
                                       "Gemm_by_panels", "Herk_by_rows"};

TEST(variants_agree_with_libflame)
{
    static const int shapes[][2] = {{1, 1}, {7, 3}, {16, 4}, {37, 8}, {20, 100}};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (size_t v = 0; v < COUNT(variants); v++)
            FOR_EACH_TYPE (type)
                for (size_t s = 0; s < COUNT(shapes); s++)
                    assert_that(compare(variants[v], type, whole_positive_definite(shapes[s][0]),
                                        shapes[s][1]) == FLA_SUCCESS);
    }
}

TEST(single_calls_agree_with_libflame)
{
    static const char *const groups[] = {"level1",   "level2",  "level3",    "utilities",
                                         "inverses", "queries", "extra_blas"};
    for (size_t g = 0; g < COUNT(groups); g++)
        FOR_EACH_TYPE (type)
            compare(groups[g], type, whole_positive_definite(9), 0);
}

TEST(control_trees_agree_with_libflame)
{
    FOR_EACH_TYPE (type) {
        assert_that(compare("Chol_by_tree", type, whole_positive_definite(23), 6) == FLA_SUCCESS);
        const dense A = whole_positive_definite(23);
        at(A, 17, 17)->value = -1;
        assert_that(compare("Chol_by_tree", type, A, 6) == 17);
        compare("equations", type, whole_positive_definite(11), 4);
    }
}

TEST(a_missing_tree_has_block_sizes_and_no_subtrees)
{
    fla_gemm_t *inner = FLA_Cntl_gemm_obj_create(FLA_FLAT, FLA_SUBPROBLEM, NULL, NULL, NULL);
    fla_hemm_t *outer =
        FLA_Cntl_hemm_obj_create(FLA_FLAT, FLA_BLOCKED_VARIANT1, NULL, NULL, NULL, NULL, inner);
    assert_that(FLA_Cntl_sub_gemm2(outer) == inner);
    assert_that(FLA_Cntl_sub_gemm(outer) == NULL);
    const fla_gemm_t *missing = FLA_Cntl_sub_gemm1(outer);
    assert_that(missing == NULL && FLA_Cntl_sub_scal(missing) == NULL);
    assert_that(FLA_Blocksize_extract(FLA_DOUBLE, FLA_Cntl_blocksize(missing)) ==
                FLA_Query_blocksize(FLA_DOUBLE, FLA_DIMENSION_MIN));
    FLA_Cntl_obj_free(outer);
    FLA_Cntl_obj_free(inner);
}

/* A variant would take a scaled block, or what a failure left, for its part of the solution. */
TEST(a_block_of_an_equation_is_unscaled_or_not_finite)
{
    const FLA_Obj A = scratch_object(FLAG_DOUBLE, 1, 1), C = scratch_object(FLAG_DOUBLE, 1, 1);
    const FLA_Obj scale = scratch_object(FLAG_DOUBLE, 1, 1);
    FLA_Set(FLAG_Scalar(0x1p-100), A);
    FLA_Set(FLAG_Scalar(0x1p1000), C);
    assert_that(FLA_Lyap(FLA_NO_TRANSPOSE, FLA_ONE, A, C, scale) == FLA_SUCCESS);
    assert_that(FLA_Obj_lt(scale, FLA_ONE) && isfinite(flag_flame_real(C)));

    FLA_Set(FLAG_Scalar(0x1p1000), C);
    FLA_Lyap_internal(FLA_NO_TRANSPOSE, FLA_ONE, A, C, scale, NULL);
    assert_that(FLA_Obj_equals(scale, FLA_ONE) && isinf(flag_flame_real(C)));

    FLA_Set(FLA_ONE, C);
    assert_that(FLA_Sylv_internal(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A, A, C, scale,
                                  NULL) == 0);
    assert_that(isnan(flag_flame_real(C)));
}

/* A well-conditioned matrix with its rows out of order, so that each pivot is beyond doubt. */
static dense shuffled(FLAG_Dim n)
{
    const dense ordered = whole_positive_definite(n), A = filled(n, n, 0);
    FOR_EACH_ENTRY (i, j, A)
        *at(A, i, j) = *at(ordered, (5 * i + 3) % n, j);
    return A;
}

TEST(lu_and_its_pivots_agree_with_libflame)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_TYPE (type) {
            for (int form = 0; form < 4; form++)
                compare("Apply_pivots", type, shuffled(13), form);
            compare("LU_solves", type, whole_positive_definite(13), 0);
        }
        for (int nb = 0; nb <= 8; nb += 4) {
            assert_that(compare("LU_piv", any_type(), shuffled(21), nb) == FLA_SUCCESS);
            const dense A = shuffled(21);
            for (FLAG_Dim i = 0; i < A.m; i++)
                at(A, i, 20)->value = 0;
            assert_that(compare("LU_piv", any_type(), A, nb) == 20);
        }
    }
}

/* No status is cleared here: each failure must leave the next call alone. */
TEST(failures_agree_with_libflame)
{
    static const int columns[] = {0, 1, 7, 8, 9, 20};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (size_t v = 0; v < CHOLESKY_ROUTINES; v++)
            for (size_t c = 0; c < COUNT(columns); c++) {
                const dense A = whole_positive_definite(21);
                at(A, columns[c], columns[c])->value = -1;
                assert_that(compare(variants[v], any_type(), A, 8) == columns[c]);
                assert_that(compare(variants[v], any_type(), whole_positive_definite(9), 8) ==
                            FLA_SUCCESS);
            }
    }
}

TEST(a_failure_counts_from_the_block_that_was_passed)
{
    FOR_EACH_STRATEGY (strategy)
        for (int async = 0; async <= 1; async++) {
            assert_success(FLAG_Set_strategy(strategy));
            assert_success(FLAG_Set_async(async));
            const FLA_Obj A = scratch_object(FLAG_DOUBLE, 9, 7);
            FLA_Obj TL, TR, BL, BR;
            FLA_Part_2x2(A, &TL, &TR, &BL, &BR, 4, 4, FLA_BR);
            FLA_Set_to_identity(BR);
            FLA_Set(FLA_ZERO, FLAG_Obj_view(BR, 2, 2, 1, 1));
            const FLA_Obj original = duplicate(BR);
#define ON_FRESH_BLOCK(call) (FLA_Copy(original, BR), call)
            assert_int_equal(ON_FRESH_BLOCK(FLA_Chol_l_unb_ext(BR)), 2);
            assert_int_equal(ON_FRESH_BLOCK(FLA_Chol_u_unb_ext(BR)), 2);
            assert_int_equal(ON_FRESH_BLOCK(FLA_Chol_u_blk_ext(BR)), 2);
            assert_int_equal(ON_FRESH_BLOCK(FLA_Trinv_un_unb_ext(BR)), 2);
            assert_int_equal(ON_FRESH_BLOCK(FLA_Trinv_ln_blk_ext(BR)), 2);
            assert_int_equal(ON_FRESH_BLOCK(FLA_SPDinv(FLA_LOWER_TRIANGULAR, BR)), 2);
            assert_that(ON_FRESH_BLOCK(FLA_Trinv_lu_unb_ext(BR)) == FLA_SUCCESS);
            assert_that(FLA_Sqrt(FLAG_Obj_view(BR, 2, 2, 1, 1)) == FLA_FAILURE);
            assert_that(FLA_Invert(FLA_NO_CONJUGATE, FLAG_Obj_view(BR, 2, 2, 1, 1)) == FLA_FAILURE);
            assert_success(FLAG_Sync());
        }
}

TEST(diagonal_blocks_follow_the_strategy)
{
    static const int64_t trips[] = {0, 12, 1};
    FOR_EACH_STRATEGY (strategy) {
        const FLA_Obj A = positive_definite_object(FLAG_DOUBLE, 12);
        assert_success(FLAG_Set_strategy(strategy));
        assert_success(FLAG_Reset_counts());
        assert_that(FLA_Chol_unb_external(FLA_LOWER_TRIANGULAR, A) == FLA_SUCCESS);
        assert_that(FLA_Trinv_unb_external(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A) ==
                    FLA_SUCCESS);
        assert_that(FLA_Chol(FLA_LOWER_TRIANGULAR, positive_definite_object(FLAG_FLOAT, 12)) ==
                    FLA_SUCCESS);
        assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) ==
                    3 * trips[strategy - FLAG_STRATEGY_DEVICE]);
    }
}

TEST(a_bad_argument_is_kept_through_later_calls)
{
    const FLA_Obj A = positive_definite_object(FLAG_DOUBLE, 4), tall = FLAG_Obj_view(A, 0, 0, 4, 2);
    assert_that(FLA_Copy(tall, A) == FLAG_FLAME_ERROR);
    assert_that(FLA_Chol(FLA_LOWER_TRIANGULAR, A) == FLAG_FLAME_ERROR);
    assert_that(FLA_Set(FLA_MINUS_ONE, A) == FLA_SUCCESS);
    assert_that(FLA_Sqrt(FLAG_Obj_view(A, 0, 0, 1, 1)) == FLAG_FLAME_ERROR);
    assert_that(FLA_Chol_l_unb_ext(A) == FLAG_FLAME_ERROR);
    assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "FLAG_Copy", "4 x 2");

    assert_that(FLA_Chol_unb_external(FLA_LEFT, A) == FLAG_FLAME_ERROR);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "uplo");
    assert_that(FLA_Ttmm_unb_external(FLA_LEFT, A) == FLAG_FLAME_ERROR);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "uplo");
    assert_that(FLA_Trinv_unb_external(FLA_LOWER_TRIANGULAR, FLA_ZERO_DIAG, A) == FLAG_FLAME_ERROR);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "diag");
    assert_that(isnan(FLA_Max_elemwise_diff(A, tall)));
    assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "4 x 2");
}

/* The variant adds its offset to the code of each block. With FLA_FAILURE for a bad argument, a
   failure in the second column would come back as FLA_SUCCESS. */
TEST(no_offset_turns_a_bad_argument_into_success)
{
    const FLA_Obj A = scratch_object(FLAG_INT, 1, 1);
    for (dim_t offset = 0; offset < 1000000000; offset = 2 * offset + 1)
        assert_that((FLA_Error)(offset + FLA_Chol(FLA_LOWER_TRIANGULAR, A)) < FLA_FAILURE);
    assert_error(FLAG_Status(), FLAG_ERROR_TYPE, "FLAG_Chol");
}

TEST(a_block_size_of_zero_ends_the_loop_with_an_error)
{
    const dense A = whole_positive_definite(5), inputs[] = {A, A, A};
    const flame_job job = {.routine = "Chol_upper_blk", .n = 5, .nb = 0};
    assert_that(run_on("flag", job, inputs).job.code < FLA_FAILURE);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "FLAG_Repart_2x2_to_3x3");
}

/* libflame's own FLA_Merge_2x2 refuses neighbours, and its random numbers are others. */
TEST(calls_that_cannot_be_compared)
{
    const FLA_Obj A = scratch_object(FLAG_DOUBLE, 6, 6);
    FLA_Obj TL, TR, BL, BR, merged;
    FLA_Part_2x2(A, &TL, &TR, &BL, &BR, 2, 3, FLA_TL);
    assert_that(FLA_Merge_2x2(TL, TR, BL, BR, &merged) == FLA_SUCCESS);
    assert_that(FLA_Random_matrix(merged) == FLA_SUCCESS);
    assert_that(FLA_Obj_equals(merged, A));
    assert_that(FLA_Chol(FLA_UPPER_TRIANGULAR, A) >= 0);
    assert_that(FLA_Random_spd_matrix(FLA_UPPER_TRIANGULAR, merged) == FLA_SUCCESS);
    assert_that(FLA_Chol(FLA_UPPER_TRIANGULAR, A) == FLA_SUCCESS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(variants_agree_with_libflame),
        library_test(single_calls_agree_with_libflame),
        library_test(control_trees_agree_with_libflame),
        library_test(a_missing_tree_has_block_sizes_and_no_subtrees),
        library_test(a_block_of_an_equation_is_unscaled_or_not_finite),
        library_test(lu_and_its_pivots_agree_with_libflame),
        library_test(failures_agree_with_libflame),
        library_test(calls_that_cannot_be_compared),
        library_test(a_failure_counts_from_the_block_that_was_passed),
        library_test(diagonal_blocks_follow_the_strategy),
        library_test(a_bad_argument_is_kept_through_later_calls),
        library_test(no_offset_turns_a_bad_argument_into_success),
        library_test(a_block_size_of_zero_ends_the_loop_with_an_error),
    };
    return RUN_TESTS(tests, argc, argv);
}
