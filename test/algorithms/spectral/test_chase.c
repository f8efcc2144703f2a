/* From a band to a tridiagonal or bidiagonal matrix. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/factor/chase.h"
#include "support/factor/members.h"
#include "support/scratch.h"

static void check_random(chase_form form, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim k)
{
    describe_case("form %d, %s, order %d, width %d", form, type_name(type), (int)n, (int)k);
    begin_batches();
    check_chase(form, type, random_dense(n, n), k);
    end_batches();
    scratch_release();
}

TEST(orders_and_widths)
{
    static const FLAG_Dim sizes[][2] = {{0, 2},   {1, 0},   {1, 3},   {2, 1},   {3, 2},   {5, 0},
                                        {6, 1},   {7, 9},   {20, 2},  {21, 5},  {33, 32}, {34, 32},
                                        {50, 16}, {65, 32}, {66, 31}, {75, 33}, {99, 32}, {90, 70}};
    FOR_EACH_CHASE (form)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(sizes); i++)
                check_random(form, type, sizes[i][0], sizes[i][1]);
}

#ifdef FLAG_WITH_CUDA
/* Many stations share a block, or do not fit on chip; a reflector does not fit in shared memory. */
TEST(long_and_wide_bands)
{
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        for (chase_form form = CHASE_UPPER; form <= CHASE_BIDIAGONAL; form++) {
            check_random(form, FLAG_FLOAT, 800, 1);
            check_random(form, FLAG_DOUBLE, 700, 32);
            check_random(form, FLAG_COMPLEX, 1100, 2);
            check_random(form, FLAG_DOUBLE_COMPLEX, 450, kernels == FLAG_KERNELS_AUTO ? 400 : 64);
        }
    }
}

static dense values_by_chase(chase_form form, FLAG_Obj A, FLAG_Dim k, bool with_reflectors)
{
    const FLAG_Dim n = FLAG_Obj_length(A);
    const FLAG_Obj d = scratch_object(FLAG_DOUBLE, n, 1), e = scratch_object(FLAG_DOUBLE, n - 1, 1);
    const FLAG_Obj values = scratch_object(FLAG_DOUBLE, n, 1);
    const FLAG_Obj HU = scratch_object(FLAG_DOUBLE, n, n), HV = FLAG_Obj_transposed(HU);
    assert_success(
        chase(form, A, k, d, e, with_reflectors ? &HU : NULL, with_reflectors ? &HV : NULL));
    assert_success(form == CHASE_BIDIAGONAL ? FLAG_Bsvd_values(d, e, values)
                                            : FLAG_Tevd_values(d, e, 0, values));
    return contents(values);
}

/* Without reflectors it is chased as a wider one. */
TEST(a_long_and_narrow_band_has_the_same_values_both_ways)
{
    enum { N = 2200, K = 2 };
    const FLAG_Obj A = random_object(FLAG_DOUBLE, N, N);
    for (chase_form form = CHASE_UPPER; form <= CHASE_BIDIAGONAL; form++) {
        const dense expected = values_by_chase(form, A, K, true);
        assert_that(distance(values_by_chase(form, A, K, false), expected) <=
                    THRESHOLD * epsilon(FLAG_DOUBLE) * sqrt(N) * max_norm(expected));
    }
}
#endif

/* Element (i, j) is multiplied by first * ratio^(i + j). */
static dense graded(dense A, double first, double ratio)
{
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value *= first * pow(ratio, (double)i) * pow(ratio, (double)j);
    return A;
}

static dense with_holes(dense A)
{
    FOR_EACH_ENTRY (i, j, A)
        if (chance_between(0, 15) > 0)
            at(A, i, j)->value = 0;
    return A;
}

/* The graded ones reach through the subnormal numbers to zero. */
TEST(zeros_and_the_ends_of_the_range)
{
    enum { N = 45 };
    FOR_EACH_CHASE (form)
        FOR_EACH_TYPE (type)
            for (FLAG_Dim k = 6; k < N; k += 28) {
                const double huge = is_single(type) ? 1e35 : 1e305;
                const double ratio = is_single(type) ? 0.25 : 1e-4;
                const dense cases[] = {filled(N, N, 0),
                                       identity(N, N),
                                       filled(N, N, 1),
                                       with_holes(random_dense(N, N)),
                                       scaled(huge, random_dense(N, N)),
                                       scaled(1 / huge, random_dense(N, N)),
                                       graded(random_dense(N, N), 1, ratio),
                                       graded(random_dense(N, N), 1 / huge, 1 / ratio / 2)};
                for (size_t i = 0; i < COUNT(cases); i++) {
                    describe_case("form %d, %s, k %d, case %zu", form, type_name(type), (int)k, i);
                    check_chase(form, type, cases[i], k);
                }
                scratch_release();
            }
}

/* The band has fewer diagonals than k on one side, and more on the other. */
TEST(band_objects_and_no_reflectors)
{
    enum { N = 30, K = 4 };
    FOR_EACH_CHASE (form)
        FOR_EACH_STORAGE (storage) {
            const FLAG_Datatype type = any_type();
            const FLAG_Obj A = place_band(type, storage, K - 1, K + 2, random_dense(N, N));
            const FLAG_Obj d = scratch_object(real_type(type), 1, N);
            const FLAG_Obj e = scratch_object(real_type(type), 1, N - 1);
            const FLAG_Obj HU = scratch_object(type, N, N), HV = scratch_object(type, N, N);
            assert_success(chase(form, A, K, d, e, &HU, &HV));
            assert_success(FLAG_Set(FLAG_ZERO, d));
            assert_success(FLAG_Set(FLAG_ZERO, e));
            assert_success(chase(form, A, K, d, e, NULL, NULL));
            assert_chased(
                form, type, band_contents(A), K,
                (chased){adjoint(contents(d)), adjoint(contents(e)), contents(HU), contents(HV)});
        }
}

TEST(both_reflectors_in_place_of_the_band)
{
    enum { N = 20, K = 3 };
    FOR_EACH_LAYOUT (where) {
        const FLAG_Datatype type = any_type();
        const operand *A = place(type, where, random_dense(N, N));
        const FLAG_Obj d = scratch_object(real_type(type), N, 1);
        const FLAG_Obj e = scratch_object(real_type(type), N - 1, 1);
        const FLAG_Obj HV = FLAG_Obj_transposed(A->view);
        assert_success(FLAG_Band_bidiag(A->view, K, d, e, &A->view, &HV));
        const dense H = fetch(A);
        assert_chased(CHASE_BIDIAGONAL, type, A->value, K,
                      (chased){contents(d), contents(e), H, op(FLAG_TRANSPOSE, H)});
    }
}

/* On a GPU there are more members than one launch takes. All but one are the same matrix. */
TEST(a_nan_stays_in_its_member)
{
    enum { N = 36 };
    for (chase_form form = CHASE_UPPER; form <= CHASE_BIDIAGONAL; form++)
        for (FLAG_Dim k = 3; k < N; k += 30) {
            const FLAG_Dim count = on_gpu() ? 2200 : 3;
            const FLAG_Obj A = scratch_batch(FLAG_FLOAT, N, N, count);
            const FLAG_Obj d = scratch_batch(FLAG_FLOAT, N, 1, count);
            const FLAG_Obj e = scratch_batch(FLAG_FLOAT, N - 1, 1, count);
            const FLAG_Obj HU = scratch_batch(FLAG_FLOAT, N, N, count);
            const FLAG_Obj HV = scratch_batch(FLAG_FLOAT, N, N, count);
            const FLAG_Obj good = random_object(FLAG_FLOAT, N, N);
            const dense bad = contents(good);
            at(bad, 7, 9)->value = NAN;
            assert_success(FLAG_Copy(good, A));
            set_member(A, 1, bad);
            assert_success(chase(form, A, k, d, e, &HU, &HV));

            const dense *ds = members_of(d), *es = members_of(e);
            assert_that(isnan(max_norm(ds[1])));
            for (FLAG_Dim i = 2; i < count; i++)
                assert_that(are_same(ds[i], ds[0]) && are_same(es[i], es[0]));
            assert_chased(form, FLAG_FLOAT, contents(good), k,
                          (chased){ds[0], es[0], contents(FLAG_Obj_member(HU, count - 1)),
                                   contents(FLAG_Obj_member(HV, count - 1))});
            scratch_release();
        }
}

TEST(bad_arguments)
{
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const FLAG_Obj A = random_object(FLAG_COMPLEX, 4, 4), H = scratch_object(FLAG_COMPLEX, 4, 4);
    const FLAG_Obj d = scratch_object(FLAG_FLOAT, 4, 1), e = scratch_object(FLAG_FLOAT, 3, 1);
    const FLAG_Obj wide = FLAG_Obj_view(H, 0, 0, 3, 4), column = FLAG_Obj_view(H, 0, 0, 4, 1);
    assert_error(FLAG_Band_tridiag((FLAG_Uplo)0, A, 2, d, e, NULL), FLAG_ERROR_ARGUMENT, "uplo");
    assert_error(FLAG_Band_tridiag(lower, A, -1, d, e, NULL), FLAG_ERROR_ARGUMENT, "k is -1");
    assert_error(FLAG_Band_tridiag(lower, wide, 2, d, e, NULL), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Band_tridiag(lower, A, 2, column, e, NULL), FLAG_ERROR_TYPE, "FLAG_FLOAT");
    assert_error(FLAG_Band_tridiag(lower, A, 2, e, d, NULL), FLAG_ERROR_SHAPE, "d and e");
    assert_error(FLAG_Band_tridiag(lower, A, 2, d, FLAG_Obj_view(d, 1, 0, 3, 1), NULL),
                 FLAG_ERROR_ARGUMENT, "d overlaps e");
    assert_error(FLAG_Band_tridiag(lower, A, 2, d, e, &wide), FLAG_ERROR_SHAPE, "reflectors");
    assert_error(FLAG_Band_tridiag(lower, scratch_batch(FLAG_FLOAT, 4, 4, 2), 2, d, e, NULL),
                 FLAG_ERROR_SHAPE, "batch");
    assert_error(FLAG_Band_bidiag(A, 2, d, e, &H, NULL), FLAG_ERROR_ARGUMENT, "both be NULL");
    assert_error(FLAG_Band_bidiag(A, 2, d, e, &H, &H), FLAG_ERROR_ARGUMENT, "HU overlaps HV");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(orders_and_widths),
        batched_test(orders_and_widths),
        gpu_test(long_and_wide_bands),
        gpu_test(a_long_and_narrow_band_has_the_same_values_both_ways),
        library_test(zeros_and_the_ends_of_the_range),
        library_test(band_objects_and_no_reflectors),
        library_test(both_reflectors_in_place_of_the_band),
        library_test(a_nan_stays_in_its_member),
        library_test(bad_arguments),
    };
    return RUN_TESTS(tests, argc, argv);
}
