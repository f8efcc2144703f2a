/* FLAG_Hevd and its forms for a range, a band and a pencil, on ordinary input. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"
#include "support/spectral/residuals.h"
#include "support/spectral/routes.h"
#include "support/spectral/spectra.h"

static const FLAG_Uplo LOWER = FLAG_LOWER_TRIANGULAR, UPPER = FLAG_UPPER_TRIANGULAR;

/* The imaginary parts of its diagonal are not to be read either. */
static operand *place_triangle(FLAG_Datatype type, layout where, FLAG_Uplo uplo, dense A)
{
    const dense stored = triangle_only(uplo, A);
    for (FLAG_Dim i = 0; i < A.n; i++)
        at(stored, i, i)->value += 1e30 * I;
    return place(type, where, stored);
}

static operand *place_values(FLAG_Datatype type, FLAG_Dim n)
{
    return place(real_type(type), any_layout(), filled(n, 1, -7));
}

static dense overwritten(operand *A)
{
    expect(A, filled(A->value.m, A->value.n, 0));
    return fetch(A);
}

static FLAG_Uplo any_uplo(void)
{
    return chance_coin() ? LOWER : UPPER;
}

static void describe(const char *what, FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n)
{
    describe_case("%s, %s, uplo %d, order %ld, reduction %d", what, type_name(type), uplo, n,
                  FLAG_Get_reduction());
}

/* Gives the values, which the vectors have proved. */
static dense try_whole(const char *what, FLAG_Datatype type, layout where, FLAG_Uplo uplo, dense M)
{
    describe(what, type, uplo, M.n);
    operand *A = place_triangle(type, where, uplo, M), *l = place_values(type, M.n);
    const dense whole = hermitian(uplo, A->value);
    assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, uplo, A->view, l->view));
    const dense values = fetch(l);
    check_eigenpairs(type, whole, values, overwritten(A));

    A = place_triangle(type, where, uplo, M);
    l = place_values(type, M.n);
    assert_success(FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, uplo, A->view, l->view));
    check_values(type, whole, fetch(l), values);
    fetch(A);
    return values;
}

TEST(every_order_around_the_boundaries)
{
    static const FLAG_Dim orders[] = {0, 1, 2, 3, 5, 31, 32, 33, 34, 65, 67};
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type)
            for (size_t k = 0; k < COUNT(orders); k++) {
                try_whole("random", type, any_layout(), any_uplo(),
                          hermitian_of(SPECTRUM_RANDOM, type, orders[k]));
                scratch_release();
            }
}

TEST(every_layout_and_triangle)
{
    FOR_EACH_REDUCTION (way)
        FOR_EACH_LAYOUT (where)
            FOR_EACH_UPLO (uplo) {
                const FLAG_Datatype type = any_type();
                begin_batches();
                try_whole(layout_name(where), type, where, uplo,
                          hermitian_of(SPECTRUM_RANDOM, type, chance_coin() ? 7 : 35));
                scratch_release();
            }
}

TEST(every_kind_of_spectrum)
{
    FOR_EACH_REDUCTION (way)
        FOR_EACH_SPECTRUM (kind)
            FOR_EACH_TYPE (type) {
                try_whole(spectrum_name(kind), type, any_layout(), any_uplo(),
                          hermitian_of(kind, type, on_gpu() ? 75 : 43));
                scratch_release();
            }
}

/* Of the matrix M, for which the view A stands. */
static void try_range(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Obj A, dense M, dense all,
                      bool has_vectors)
{
    const FLAG_Dim first = chance_between(0, M.n), count = chance_between(0, M.n - first);
    const operand *l = place_values(type, count);
    const operand *Z = place(type, any_layout(), filled(M.n, count, -7));
    assert_success(FLAG_Hevd_range(uplo, A, first, l->view, has_vectors ? &Z->view : NULL));
    check_values(type, M, fetch(l), window(all, first, 0, count, 1));
    if (has_vectors)
        check_eigenpairs(type, M, fetch(l), fetch(Z));
}

TEST(a_range_by_index)
{
    FOR_EACH_REDUCTION (way)
        for (int round = 0; round < 24; round++) {
            const FLAG_Datatype type = any_type();
            const FLAG_Uplo uplo = any_uplo();
            const dense M = hermitian_of(SPECTRUM_RANDOM, type, chance_between(1, 40));
            begin_batches();
            const dense all = try_whole("a range", type, any_layout(), uplo, M);
            const operand *A = place_triangle(type, any_layout(), uplo, M);
            try_range(type, uplo, A->view, hermitian(uplo, A->value), all, round % 3 > 0);
            fetch(A);
            scratch_release();
        }
}

TEST(a_band_is_left_as_it_is)
{
    static const FLAG_Dim widths[] = {0, 1, 2, 7, 32, 40, 69};
    for (size_t w = 0; w < COUNT(widths); w++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim k = widths[w], n = k + chance_between(1, 12);
            const FLAG_Uplo uplo = any_uplo();
            const dense M = hermitian_of(chance_coin() ? SPECTRUM_RANDOM : SPECTRUM_TINY, type, n);
            FOR_EACH_ENTRY (i, j, M)
                at(M, i, j)->value *= i - j <= k && j - i <= k;
            const dense all = try_whole(scratch_text("%ld diagonals", k), type, 0, uplo, M);
            const operand *full = place_triangle(type, ALIGNED_COLUMNS, uplo, M);
            FLAG_Obj *A = scratch_memory(sizeof *A);
            assert_success(
                FLAG_Obj_create_band(type, n, n, uplo == LOWER ? k : 1, uplo == LOWER ? 1 : k, A));
            scratch_own(A);
            assert_success(FLAG_Band_copy(full->view, *A));

            const dense whole = hermitian(uplo, full->value);
            try_range(type, uplo, *A, whole, all, true);
            try_range(type, uplo, FLAG_Obj_as_band(full->view, k, k), whole, all, true);
            const operand *l = place_values(type, n);
            assert_success(FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, uplo, *A, l->view));
            check_values(type, whole, fetch(l), all);
            assert_that(are_same(fetch(full), full->value));
            scratch_release();
        }
}

/* 1, 2, ..., n, plus a shift. */
static dense whole_numbers(FLAG_Dim n, double shift)
{
    const dense values = filled(n, 1, 0);
    for (FLAG_Dim i = 0; i < n; i++)
        at(values, i, 0)->value = (double)i + 1 + shift;
    return values;
}

static void check_interval(FLAG_Datatype type, dense M, dense expected, dense l, const dense *Z)
{
    const FLAG_Dim count = expected.m, rest = l.m - count;
    check_values(type, M, window(l, 0, 0, count, 1), expected);
    assert_that(max_norm(window(l, count, 0, rest, 1)) == 0);
    if (Z == NULL)
        return;
    check_eigenpairs(type, M, window(l, 0, 0, count, 1), window(*Z, 0, 0, M.n, count));
    assert_that(max_norm(window(*Z, 0, count, M.n, rest)) == 0);
}

TEST(a_range_by_value)
{
    enum { N = 36, ROOM = 40 };
    static const struct {
        double low, high;
        FLAG_Dim first, count;
    } cases[] = {
        {2.5, 9.5, 2, 7}, {-INFINITY, INFINITY, 0, N}, {30.5, 99, 30, 6}, {3.2, 3.7, 0, 0}};
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type)
            for (size_t c = 0; c < COUNT(cases); c++) {
                const dense all = whole_numbers(N, 0);
                const operand *A = place(type, any_layout(), with_eigenvalues(type, all));
                const operand *l = place_values(type, ROOM);
                const operand *Z = place(type, any_layout(), filled(N, ROOM, -7));
                const bool has_vectors = chance_between(0, 2) > 0;
                FLAG_Dim count = -1;
                describe(scratch_text("interval %zu", c), type, LOWER, N);
                assert_success(FLAG_Hevd_interval(LOWER, A->view, cases[c].low, cases[c].high,
                                                  l->view, has_vectors ? &Z->view : NULL, &count));
                assert_int_equal(count, cases[c].count);
                const dense vectors = fetch(Z);
                check_interval(type, A->value, window(all, cases[c].first, 0, count, 1), fetch(l),
                               has_vectors ? &vectors : NULL);
                scratch_release();
            }
}

TEST(an_interval_has_its_upper_end_alone)
{
    const operand *A = place(FLAG_DOUBLE, 0, MATRIX(2, 2, 0, 0, 0, 0));
    const operand *l = place_values(FLAG_DOUBLE, 2), *Z = place(FLAG_DOUBLE, 0, filled(2, 2, 0));
    FLAG_Dim count = -1;
    assert_success(FLAG_Hevd_interval(LOWER, A->view, 0, 1, l->view, &Z->view, &count));
    assert_int_equal(count, 0);
    assert_success(FLAG_Hevd_interval(LOWER, A->view, -1, 0, l->view, &Z->view, &count));
    assert_int_equal(count, 2);
}

/* Member k has the values from k + 1 on, of which those from 6 to 11 count. */
TEST(each_member_has_its_own_part_of_an_interval)
{
    enum { N = 9, MEMBERS = 13, ROOM = 5 };
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type) {
            dense *M = new_members(MEMBERS);
            for (FLAG_Dim k = 0; k < MEMBERS; k++)
                M[k] = with_eigenvalues(type, whole_numbers(N, (double)k));
            const FLAG_Obj A = batch_of(type, M, MEMBERS),
                           Z = scratch_batch(type, N, ROOM, MEMBERS);
            const FLAG_Obj l = scratch_batch(real_type(type), ROOM, 1, MEMBERS);
            FLAG_Dim counts[MEMBERS];
            describe("members", type, UPPER, N);
            assert_error(FLAG_Hevd_interval(UPPER, A, 5.5, 11.5, l, &Z, counts), FLAG_ERROR_SHAPE,
                         "holds 6 eigenvalues", "room for 5", "member 2");
            const dense *values = members_of(l), *vectors = members_of(Z);
            for (FLAG_Dim k = 0; k < MEMBERS; k++) {
                const FLAG_Dim lowest = k < 5 ? 6 : k + 1, count = least(k + N, 11) - lowest + 1;
                assert_int_equal(counts[k], count > 0 ? count : 0);
                check_interval(type, M[k],
                               whole_numbers(least(counts[k], ROOM), (double)lowest - 1), values[k],
                               &vectors[k]);
            }
            scratch_release();
        }
}

/* With B = L L^H the vectors Y = L^H X, or inv(L) X, are orthonormal ones of a matrix C. */
static void check_pencil(FLAG_Datatype type, FLAG_Pencil pencil, dense A, dense L, dense l, dense X)
{
    const dense C = pencil == FLAG_AX_LBX ? solved(LOWER, L, adjoint(solved(LOWER, L, A)))
                                          : product(adjoint(L), product(A, L));
    check_eigenpairs(type, C, l,
                     pencil == FLAG_BAX_LX ? solved(LOWER, L, X) : product(adjoint(L), X));
}

static void try_pencil(FLAG_Datatype type, FLAG_Pencil pencil, FLAG_Uplo uplo, FLAG_Dim n)
{
    const dense M = hermitian_of(SPECTRUM_RANDOM, type, n);
    const dense D = with_eigenvalues(type, geometric_values(n, 0.2));
    describe(scratch_text("pencil %d", pencil), type, uplo, n);
    operand *A = place(type, any_layout(), triangle_only(uplo, M));
    const operand *B = place(type, any_layout(), triangle_only(uplo, D));
    const operand *l = place_values(type, n);
    const dense whole = hermitian(uplo, A->value);
    assert_success(
        FLAG_Hevd_general(pencil, FLAG_EVD_WITH_VECTORS, uplo, A->view, B->view, l->view));
    const dense F = triangular(uplo, FLAG_NONUNIT_DIAG, fetch(B));
    const dense L = uplo == LOWER ? F : adjoint(F), all = fetch(l);
    check_values(type, D, product(L, adjoint(L)), hermitian(uplo, B->value));
    check_pencil(type, pencil, whole, L, all, overwritten(A));

    const FLAG_Dim first = n / 3, count = n / 2;
    A = place(type, any_layout(), triangle_only(uplo, M));
    B = place(type, any_layout(), triangle_only(uplo, D));
    l = place_values(type, count);
    const operand *Z = place(type, any_layout(), filled(n, count, -7));
    assert_success(
        FLAG_Hevd_general_range(pencil, uplo, A->view, B->view, first, l->view, &Z->view));
    check_values(type, scaled(5, whole), fetch(l), window(all, first, 0, count, 1));
    check_pencil(type, pencil, whole, L, fetch(l), fetch(Z));
}

TEST(the_three_pencils)
{
    static const FLAG_Dim orders[] = {0, 1, 6, 37};
    for (FLAG_Pencil pencil = FLAG_AX_LBX; pencil <= FLAG_BAX_LX; pencil++)
        FOR_EACH_UPLO (uplo)
            FOR_EACH_TYPE (type) {
                try_pencil(type, pencil, uplo, orders[3]);
                try_pencil(type, pencil, uplo, CHANCE_PICK(orders));
                scratch_release();
            }
}

enum { MOST_NAMES = 200 };

static void note_stage(const char *stage, void *names)
{
    const size_t used = strlen(names);
    snprintf((char *)names + used, MOST_NAMES - used, "%s; ", stage);
}

TEST(a_watcher_is_told_each_stage)
{
    char names[MOST_NAMES] = "";
    assert_success(FLAG_Set_stage_watcher(note_stage, names));
    assert_success(FLAG_Set_reduction(FLAG_REDUCTION_TWO_STAGES));
    assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, LOWER, random_object(FLAG_DOUBLE, 40, 40),
                             scratch_object(FLAG_DOUBLE, 40, 1)));
    assert_string_equal(names, "scale; to band; chase; divide and conquer; back from the chase; "
                               "back to the matrix; ");

    names[0] = '\0';
    assert_success(FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, LOWER,
                             FLAG_Obj_as_band(random_object(FLAG_DOUBLE, 40, 40), 3, 3),
                             scratch_object(FLAG_DOUBLE, 40, 1)));
    assert_string_equal(names, "scale; chase; bisect; ");
}

TEST(bad_arguments_are_refused_before_any_write)
{
    const FLAG_Evd_type WITH = FLAG_EVD_WITH_VECTORS;
    const operand *square = place(FLAG_DOUBLE, 0, random_dense(4, 4));
    const FLAG_Obj A = square->view, B = place(FLAG_DOUBLE, 0, scaled(4, identity(4, 4)))->view;
    const FLAG_Obj l = place_values(FLAG_DOUBLE, 4)->view, two = FLAG_Obj_view(l, 0, 0, 2, 1);
    const FLAG_Obj band = FLAG_Obj_as_band(A, 1, 1), Z = FLAG_Obj_view(A, 0, 0, 4, 2);
    const FLAG_Obj batch = scratch_batch(FLAG_DOUBLE, 4, 4, 3);
    FLAG_Dim count = 0;

    assert_error(FLAG_Hevd((FLAG_Evd_type)0, LOWER, A, l), FLAG_ERROR_ARGUMENT, "jobz");
    assert_error(FLAG_Hevd(WITH, (FLAG_Uplo)0, A, l), FLAG_ERROR_ARGUMENT, "uplo");
    assert_error(FLAG_Hevd(WITH, LOWER, Z, l), FLAG_ERROR_SHAPE, "FLAG_Hevd", "square");
    assert_error(FLAG_Hevd(WITH, LOWER, A, two), FLAG_ERROR_SHAPE, "l is 2 x 1");
    assert_error(FLAG_Hevd(WITH, LOWER, A, FLAG_Obj_transposed(l)), FLAG_ERROR_SHAPE, "column");
    assert_error(FLAG_Hevd(WITH, LOWER, A, scratch_object(FLAG_FLOAT, 4, 1)), FLAG_ERROR_TYPE,
                 "l must be FLAG_DOUBLE");
    assert_error(FLAG_Hevd(WITH, LOWER, A, FLAG_Obj_view(A, 0, 1, 4, 1)), FLAG_ERROR_ARGUMENT,
                 "l overlaps A");
    assert_error(FLAG_Hevd(WITH, LOWER, band, l), FLAG_ERROR_SHAPE, "band", "FLAG_Hevd_range");
    assert_error(FLAG_Hevd(WITH, LOWER, batch, l), FLAG_ERROR_SHAPE, "A is a batch");
    assert_error(FLAG_Hevd(WITH, LOWER, (FLAG_Obj){{0}}, l), FLAG_ERROR_OBJECT, "A is not");

    assert_error(FLAG_Hevd_range(LOWER, A, 3, two, NULL), FLAG_ERROR_SHAPE, "from number 3");
    assert_error(FLAG_Hevd_range(LOWER, A, -1, two, NULL), FLAG_ERROR_SHAPE, "from number -1");
    assert_error(FLAG_Hevd_range(LOWER, A, 0, two, &B), FLAG_ERROR_SHAPE, "Z is 4 x 4");
    assert_error(FLAG_Hevd_range(LOWER, A, 0, two, &Z), FLAG_ERROR_ARGUMENT, "Z overlaps A");
    assert_error(FLAG_Hevd_interval(LOWER, A, 2, 1, l, NULL, &count), FLAG_ERROR_ARGUMENT,
                 "2 to 1");
    assert_error(FLAG_Hevd_interval(LOWER, A, NAN, 1, l, NULL, &count), FLAG_ERROR_ARGUMENT, "nan");
    assert_error(FLAG_Hevd_interval(LOWER, A, 0, 1, l, NULL, NULL), FLAG_ERROR_ARGUMENT, "count");

    assert_error(FLAG_Hevd_general((FLAG_Pencil)1, WITH, LOWER, A, B, l), FLAG_ERROR_ARGUMENT,
                 "pencil");
    assert_error(FLAG_Hevd_general(FLAG_AX_LBX, WITH, LOWER, A, A, l), FLAG_ERROR_ARGUMENT,
                 "B overlaps A");
    assert_error(FLAG_Hevd_general(FLAG_AX_LBX, WITH, LOWER, A, FLAG_Obj_view(B, 0, 0, 3, 3), l),
                 FLAG_ERROR_SHAPE, "B is 3 x 3");
    assert_error(FLAG_Hevd_general_range(FLAG_AX_LBX, LOWER, band, B, 0, l, NULL), FLAG_ERROR_SHAPE,
                 "A is a band");
    assert_error(FLAG_Set_reduction((FLAG_Reduction)2), FLAG_ERROR_ARGUMENT, "reduction");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_order_around_the_boundaries),
        library_test(every_layout_and_triangle),
        batched_test(every_layout_and_triangle),
        library_test(every_kind_of_spectrum),
        library_test(a_range_by_index),
        batched_test(a_range_by_index),
        library_test(a_band_is_left_as_it_is),
        library_test(a_range_by_value),
        library_test(an_interval_has_its_upper_end_alone),
        library_test(each_member_has_its_own_part_of_an_interval),
        library_test(the_three_pencils),
        library_test(a_watcher_is_told_each_stage),
        library_test(bad_arguments_are_refused_before_any_write),
    };
    return RUN_TESTS(tests, argc, argv);
}
