/* The statuses of eigenvalues and the SVD, for one matrix and for the members of a batch. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"
#include "support/spectral/residuals.h"
#include "support/spectral/routes.h"
#include "support/spectral/spectra.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define THIN FLAG_SVD_VECTORS_MIN_COPY

static FLAG_Error decompose(bool is_svd, bool has_vectors, FLAG_Obj A, FLAG_Obj values, FLAG_Obj V)
{
    if (is_svd)
        return FLAG_Svd(has_vectors ? FLAG_SVD_VECTORS_MIN_OVERWRITE : FLAG_SVD_VECTORS_NONE,
                        has_vectors ? THIN : FLAG_SVD_VECTORS_NONE, A, values, V, V);
    return FLAG_Hevd(has_vectors ? FLAG_EVD_WITH_VECTORS : FLAG_EVD_WITHOUT_VECTORS, LOWER, A,
                     values);
}

/* With a NaN, with an infinity, or with finite elements whose largest value is not. */
static dense spoilt(FLAG_Datatype type, FLAG_Dim n, int how)
{
    if (how == 2)
        return filled(n, n, is_single(type) ? 0.75 * FLT_MAX : 0.75 * DBL_MAX);
    const dense M = hermitian_of(SPECTRUM_RANDOM, type, n);
    at(M, n - 1, chance_between(0, n - 1))->value = how == 0 ? NAN : -INFINITY;
    return M;
}

TEST(a_number_that_is_not_finite_is_a_status)
{
    static const FLAG_Dim orders[] = {3, 20, 45};
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type)
            for (int c = 0; c < 12; c++) {
                const FLAG_Dim n = CHANCE_PICK(orders);
                const dense M = spoilt(type, n, c % 3);
                describe_route(scratch_text("case %d", c), type, M);
                assert_error(decompose(c / 6, c / 3 % 2, object_of(type, M),
                                       scratch_object(real_type(type), n, 1),
                                       scratch_object(type, n, n)),
                             FLAG_ERROR_SINGULAR, c / 6 ? "FLAG_Svd" : "FLAG_Hevd", "not finite");
                scratch_release();
            }
}

static void count_stage(const char *stage, void *count)
{
    (void)stage;
    ++*(int *)count;
}

TEST(a_large_matrix_with_a_nan_gets_no_further_than_its_scaling)
{
    enum { N = 600 };
    for (int is_svd = 0; is_svd < 2; is_svd++) {
        const FLAG_Obj A = random_object(FLAG_DOUBLE, N, N);
        int stages = 0;
        assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(A, N - 1, 7, 1, 1)));
        assert_success(FLAG_Set_stage_watcher(count_stage, &stages));
        assert_error(decompose(is_svd, true, A, scratch_object(FLAG_DOUBLE, N, 1),
                               scratch_object(FLAG_DOUBLE, N, N)),
                     FLAG_ERROR_SINGULAR, "not finite");
        assert_int_equal(stages, 1);
    }
}

/* On the host the largest members take several chunks. The second run has no bad member. */
static void try_bad_members(FLAG_Datatype type, FLAG_Dim n, bool is_svd, bool has_vectors)
{
    enum { MEMBERS = 12, BAD = 8, LAST = MEMBERS - 1 };
    dense *M = new_members(MEMBERS);
    for (FLAG_Dim k = 0; k < MEMBERS; k++)
        M[k] = hermitian_of(k == 1 ? SPECTRUM_HUGE : k == 9 ? SPECTRUM_TINY : 0, type, n);
    describe_route(scratch_text("SVD %d, vectors %d", is_svd, has_vectors), type, M[0]);
    const FLAG_Obj A = scratch_batch(type, n, n, MEMBERS), V = scratch_batch(type, n, n, MEMBERS);
    const FLAG_Obj values = scratch_batch(real_type(type), n, 1, MEMBERS);
    for (FLAG_Dim k = 0; k < MEMBERS; k++)
        set_member(A, k, k == BAD ? spoilt(type, n, 0) : k == LAST ? spoilt(type, n, 1) : M[k]);
    assert_error(decompose(is_svd, has_vectors, A, values, V), FLAG_ERROR_SINGULAR, "member 8");
    const dense *beside = members_of(values), *vectors_beside = members_of(A);
    const statuses first = statuses_of(A);

    for (FLAG_Dim k = 0; k < MEMBERS; k++)
        set_member(A, k, M[k]);
    assert_success(decompose(is_svd, has_vectors, A, values, V));
    const dense *alone = members_of(values), *vectors_alone = members_of(A);
    const statuses second = statuses_of(A);
    for (FLAG_Dim k = 0; k < MEMBERS; k++) {
        const bool is_bad = k == BAD || k == LAST;
        assert_int_equal(first.codes[k], is_bad ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS);
        assert_int_equal(second.codes[k], FLAG_SUCCESS);
        assert_that(is_bad || are_same(beside[k], alone[k]));
        assert_that(is_bad || !has_vectors || are_same(vectors_beside[k], vectors_alone[k]));
    }
    if (has_vectors && !is_svd)
        check_eigenpairs(type, M[9], alone[9], vectors_alone[9]);
}

/* A watcher's waits bring the failure to light before the later stages and chunks. */
TEST(a_bad_member_leaves_its_neighbours_exact)
{
    int stages = 0;
    const FLAG_Dim orders[] = {3, 24, on_gpu() ? 150 : 66};
    FOR_EACH_REDUCTION (way)
        for (size_t k = 0; k < COUNT(orders); k++)
            for (int c = 0; c < 4; c++) {
                assert_success(FLAG_Set_stage_watcher(k == 1 ? NULL : count_stage, &stages));
                try_bad_members(k == 2 && c == 3 ? FLAG_DOUBLE_COMPLEX : any_type(), orders[k],
                                c / 2, c % 2);
                scratch_release();
            }
}

static dense indefinite_at(FLAG_Dim column, FLAG_Dim n)
{
    const dense B = identity(n, n);
    at(B, column - 1, column - 1)->value = -1;
    return B;
}

TEST(a_pencil_that_is_not_definite)
{
    enum { N = 40 };
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo)
            for (FLAG_Pencil pencil = FLAG_AX_LBX; pencil <= FLAG_BAX_LX; pencil++) {
                const FLAG_Obj l = scratch_object(real_type(type), N, 1);
                const dense M = hermitian_of(SPECTRUM_RANDOM, type, N), endless = identity(N, N);
                at(endless, 3, 3)->value = INFINITY;
                assert_error(FLAG_Hevd_general(pencil, FLAG_EVD_WITH_VECTORS, uplo,
                                               object_of(type, M),
                                               object_of(type, indefinite_at(35, N)), l),
                             FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Hevd_general", "column 35");
                assert_fails(FLAG_Hevd_general(pencil, FLAG_EVD_WITHOUT_VECTORS, uplo,
                                               object_of(type, M), object_of(type, endless), l));
                scratch_release();
            }
}

TEST(each_member_of_a_pencil_has_its_own_status)
{
    enum { N = 6, MEMBERS = 5 };
    const FLAG_Error codes[MEMBERS] = {FLAG_SUCCESS, FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                                       FLAG_ERROR_SINGULAR, FLAG_SUCCESS, FLAG_ERROR_SINGULAR};
    int stages = 0;
    FOR_EACH_REDUCTION (way) {
        assert_success(
            FLAG_Set_stage_watcher(way == FLAG_REDUCTION_TWO_STAGES ? count_stage : NULL, &stages));
        dense *M = new_members(MEMBERS), *D = new_members(MEMBERS);
        for (FLAG_Dim k = 0; k < MEMBERS; k++) {
            M[k] = k == 2 ? spoilt(FLAG_DOUBLE, N, 0) : hermitian_of(0, FLAG_DOUBLE, N);
            D[k] = k == 1 ? indefinite_at(4, N) : scaled(4, identity(N, N));
        }
        at(D[4], 2, 2)->value = INFINITY;
        const FLAG_Obj A = batch_of(FLAG_DOUBLE, M, MEMBERS), B = batch_of(FLAG_DOUBLE, D, MEMBERS);
        const FLAG_Obj l = scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS);
        assert_error(FLAG_Hevd_general(FLAG_AX_LBX, FLAG_EVD_WITH_VECTORS, LOWER, A, B, l),
                     FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 4 in member 1");
        const statuses kept = statuses_of(A);
        assert_memory_equal(kept.codes, codes, sizeof codes);
        assert_int_equal(kept.indices[1], 4);
        for (FLAG_Dim k = 0; k < MEMBERS; k += 3)
            check_eigenpairs(FLAG_DOUBLE, M[k], scaled(4, members_of(l)[k]),
                             scaled(2, members_of(A)[k]));
    }
}

TEST(one_matrix_serves_a_batch_of_results)
{
    enum { MEMBERS = 3 };
    const dense M = MATRIX(2, 2, 2, 1, 1, 2);
    const FLAG_Obj A = object_of(FLAG_DOUBLE, M), X = scratch_batch(FLAG_DOUBLE, 2, 2, MEMBERS);
    const FLAG_Obj l = scratch_batch(FLAG_DOUBLE, 2, 1, MEMBERS),
                   B = batch_in(0, FLAG_DOUBLE, 2, 2, MEMBERS);
    assert_success(FLAG_Pinv(A, 0, X));
    check_values(FLAG_DOUBLE, M, product(M, members_of(X)[MEMBERS - 1]), identity(2, 2));
    assert_success(FLAG_Hevd_range(LOWER, FLAG_Obj_as_band(A, 1, 1), 0, l, &X));
    check_eigenpairs(FLAG_DOUBLE, M, members_of(l)[MEMBERS - 1], members_of(X)[MEMBERS - 1]);
    assert_success(FLAG_Copy(A, B));
    assert_success(FLAG_Hevd_general(FLAG_AX_LBX, FLAG_EVD_WITH_VECTORS, LOWER, B, A, l));
    check_values(FLAG_DOUBLE, M, members_of(l)[MEMBERS - 1], filled(2, 1, 1));

    assert_error(FLAG_Pinv(object_of(FLAG_DOUBLE, filled(2, 2, NAN)), 0, X), FLAG_ERROR_SINGULAR,
                 "not finite");
    assert_int_equal(statuses_of(X).codes[MEMBERS - 1], FLAG_ERROR_SINGULAR);
}

TEST(a_batch_without_members)
{
    const FLAG_Obj A = scratch_batch(FLAG_FLOAT, 3, 3, 0), B = scratch_batch(FLAG_FLOAT, 3, 3, 0);
    const FLAG_Obj l = scratch_batch(FLAG_FLOAT, 3, 1, 0);
    FLAG_Dim untouched = -1;
    assert_success(FLAG_Hevd_general(FLAG_AX_LBX, FLAG_EVD_WITH_VECTORS, LOWER, A, B, l));
    assert_success(FLAG_Hevd_interval(LOWER, A, 0, 1, l, &B, &untouched));
    assert_success(decompose(true, true, A, l, B));
    assert_success(FLAG_Pinv(A, 0, B));
    assert_success(FLAG_Batch_rank(A, 0, &untouched));
    assert_int_equal(untouched, -1);
}

TEST(a_pseudo_inverse_that_overflows)
{
    assert_error(
        FLAG_Pinv(object_of(FLAG_FLOAT, MATRIX(1, 1, 1e-40)), 0, scratch_object(FLAG_FLOAT, 1, 1)),
        FLAG_ERROR_SINGULAR, "FLAG_Pinv", "overflows");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_number_that_is_not_finite_is_a_status),
        library_test(a_large_matrix_with_a_nan_gets_no_further_than_its_scaling),
        library_test(a_bad_member_leaves_its_neighbours_exact),
        library_test(a_pencil_that_is_not_definite),
        library_test(each_member_of_a_pencil_has_its_own_status),
        library_test(one_matrix_serves_a_batch_of_results),
        library_test(a_batch_without_members),
        library_test(a_pseudo_inverse_that_overflows),
    };
    return RUN_TESTS(tests, argc, argv);
}
