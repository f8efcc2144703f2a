/* Eigenvalues and the SVD of the small matrices that a GPU takes in one kernel. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"
#include "support/spectral/residuals.h"
#include "support/spectral/small.h"
#include "support/spectral/spectra.h"

static const FLAG_Svd_type THIN = FLAG_SVD_VECTORS_MIN_COPY;

/* The host has no paths that depend on these sizes, so it takes each in one type. */
#define FOR_EACH_TYPE_OF_CASE(type, i)                                                             \
    FOR_EACH_TYPE (type)                                                                           \
        if (on_gpu() || (type) == FLAG_FLOAT + (i) % 4)

/* The size of a thread group depends on the number of members. */
static FLAG_Dim any_count(FLAG_Dim elements)
{
    const FLAG_Dim most = on_gpu() ? least(20000, 2000000 / elements) : 3;
    return SPECTRA + (most >> chance_between(0, 5));
}

TEST(hermitian_members_of_every_order_and_kind)
{
    static const FLAG_Dim orders[] = {1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 21, 31, 32, 33, 40, 41};
    for (size_t i = 0; i < COUNT(orders); i++)
        FOR_EACH_TYPE_OF_CASE(type, i)
    try_small_hevd(type, orders[i], any_count(orders[i] * orders[i]));
}

TEST(general_members_of_every_shape_and_kind)
{
    static const FLAG_Dim shapes[][2] = {{1, 1},   {2, 2},   {3, 3},   {4, 4},   {3, 2},  {2, 4},
                                         {1, 9},   {70, 1},  {5, 5},   {8, 8},   {6, 17}, {21, 21},
                                         {32, 32}, {40, 33}, {200, 8}, {5, 150}, {64, 32}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        FOR_EACH_TYPE_OF_CASE(type, i)
    try_small_svd(type, shapes[i][0], shapes[i][1], any_count(shapes[i][0] * shapes[i][1]));
}

TEST(tall_matrices_around_the_limits_of_one_kernel)
{
    static const FLAG_Dim shapes[][2] = {{7168, 1}, {7168, 2}, {7169, 2},
                                         {1024, 8}, {750, 8},  {256, 16}};
    FOR_EACH_KERNELS (kernels)
        for (size_t i = 0; i < COUNT(shapes); i++)
            FOR_EACH_TYPE_OF_CASE(type, i)
            {
                const FLAG_Dim m = shapes[i][0], n = shapes[i][1];
                describe_case("%s, %d x %d", type_name(type), (int)m, (int)n);
                assert_success(FLAG_Set_kernels(kernels));
                const FLAG_Obj A = random_object(type, m, n),
                               s = scratch_object(real_type(type), n, 1);
                const FLAG_Obj U = scratch_object(type, m, n), V = scratch_object(type, n, n);
                assert_success(FLAG_Svd(THIN, THIN, duplicate(A), s, U, V));
                check_large_singular_triplets(A, s, U, V);
                scratch_release();
            }
}

/* Exact zeros, equal values and tiny elements in every position */
static dense sparse(FLAG_Datatype type, FLAG_Dim n)
{
    const double small = epsilon(type), band = (double)chance_between(1, n);
    const double elements[] = {0,  0,     0,         1,           1,
                               -1, small, 4 * small, sqrt(small), small * small * small};
    const dense A = filled(n, n, 0);
    FOR_EACH_ENTRY (i, j, A)
        if (j >= i && (double)(j - i) <= band)
            at(A, i, j)->value = CHANCE_PICK(elements);
    return A;
}

TEST(members_with_zeros_and_tiny_elements_converge)
{
    static const FLAG_Dim orders[] = {2, 3, 4, 6, 11};
    const FLAG_Dim count = on_gpu() ? 400 : 30;
    for (size_t i = 0; i < COUNT(orders); i++)
        FOR_EACH_TYPE_OF_CASE(type, i)
        {
            const FLAG_Dim n = orders[i];
            describe_case("%s of order %d", type_name(type), (int)n);
            dense *a = new_members(count);
            for (FLAG_Dim k = 0; k < count; k++)
                a[k] = sparse(type, n);
            const FLAG_Obj A = batch_of(type, a, count), Z = duplicate_batch(A);
            const FLAG_Obj U = duplicate_batch(A), V = duplicate_batch(A);
            const FLAG_Obj l = scratch_batch(real_type(type), n, 1, count), s = duplicate_batch(l);
            assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, FLAG_UPPER_TRIANGULAR, Z, l));
            assert_success(FLAG_Svd(THIN, THIN, A, s, U, V));
            const dense *ls = members_of(l), *zs = members_of(Z);
            const dense *ss = members_of(s), *us = members_of(U), *vs = members_of(V);
            for (FLAG_Dim k = 0; k < count; k++) {
                check_eigenpairs(type, hermitian(FLAG_UPPER_TRIANGULAR, a[k]), ls[k], zs[k]);
                check_singular_triplets(type, a[k], ss[k], us[k], vs[k]);
            }
            scratch_release();
        }
}

static FLAG_Error decompose(bool is_svd, FLAG_Obj A, FLAG_Obj values, FLAG_Obj vectors)
{
    return is_svd ? FLAG_Svd(THIN, FLAG_SVD_VECTORS_NONE, A, values, vectors, vectors)
                  : FLAG_Hevd(FLAG_EVD_WITH_VECTORS, FLAG_LOWER_TRIANGULAR, A, values);
}

static void try_bad_members(bool is_svd, FLAG_Datatype type, FLAG_Dim n)
{
    enum { WITH_A_NAN = 1, WITH_AN_INFINITY = 3, OVERFLOWING = 4, MEMBERS = 7 };
    describe_case("%s of order %d, SVD %d", type_name(type), (int)n, is_svd);
    const FLAG_Obj A = scratch_batch(type, n, n, MEMBERS), U = scratch_batch(type, n, n, MEMBERS);
    assert_success(FLAG_Random_matrix(A));
    const FLAG_Obj B = duplicate_batch(A), l = scratch_batch(real_type(type), n, 1, MEMBERS);
    assert_success(decompose(is_svd, A, l, U));
    const dense *values = members_of(l), *vectors = members_of(is_svd ? U : A);

    FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(FLAG_Obj_member(B, WITH_A_NAN), n - 1, 0, 1, 1));
    FLAG_Set(FLAG_Scalar(INFINITY),
             FLAG_Obj_view(FLAG_Obj_member(B, WITH_AN_INFINITY), 1, 1, 1, 1));
    FLAG_Set(FLAG_Scalar(is_single(type) ? FLT_MAX : DBL_MAX), FLAG_Obj_member(B, OVERFLOWING));
    assert_error(decompose(is_svd, B, l, U), FLAG_ERROR_SINGULAR, "member");
    const statuses kept = statuses_of(B);
    const dense *new_values = members_of(l), *new_vectors = members_of(is_svd ? U : B);
    for (FLAG_Dim k = 0; k < MEMBERS; k++) {
        const bool is_bad = k == WITH_A_NAN || k == WITH_AN_INFINITY || k == OVERFLOWING;
        assert_int_equal(kept.codes[k], is_bad ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS);
        assert_that(is_bad ||
                    (are_same(new_values[k], values[k]) && are_same(new_vectors[k], vectors[k])));
    }

    assert_success(FLAG_Random_matrix(B));
    assert_success(decompose(is_svd, B, l, U));
    assert_int_equal(statuses_of(B).codes[WITH_A_NAN], FLAG_SUCCESS);
    scratch_release();
}

TEST(a_bad_member_fails_alone)
{
    static const FLAG_Dim orders[] = {2, 3, 6, 20};
    for (size_t i = 0; i < COUNT(orders); i++)
        FOR_EACH_TYPE_OF_CASE(type, i)
        {
            try_bad_members(false, type, orders[i]);
            try_bad_members(true, type, orders[i]);
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(hermitian_members_of_every_order_and_kind),
        library_test(general_members_of_every_shape_and_kind),
        library_test(tall_matrices_around_the_limits_of_one_kernel),
        library_test(members_with_zeros_and_tiny_elements_converge),
        library_test(a_bad_member_fails_alone),
    };
    return RUN_TESTS(tests, argc, argv);
}
