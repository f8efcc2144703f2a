/* Making bands, their views, and their way to and from host memory. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/program/files.h"
#include "support/scratch.h"

enum { CASES = 60 };

typedef struct sample {
    FLAG_Datatype type;
    FLAG_Dim m, n, kl, ku;
    dense value; /* of the type, and not zero beyond the band */
} sample;

static sample any_sample(FLAG_Dim shortest)
{
    sample s = {.type = any_type()};
    s.m = chance_between(shortest, chance_coin() ? 5 : 90);
    s.n = chance_between(shortest, chance_coin() ? 5 : 90);
    s.kl = chance_between(0, chance_coin() ? 2 : 12);
    s.ku = chance_between(0, chance_coin() ? 2 : 12);
    s.value = place(s.type, HOST_COLUMNS, random_dense(s.m, s.n))->value;
    describe_case("%s, %ld x %ld, kl %ld, ku %ld", type_name(s.type), s.m, s.n, s.kl, s.ku);
    return s;
}

static FLAG_Obj placed(sample s)
{
    return place_band(s.type, chance_coin() ? BAND_STORAGE : FULL_STORAGE, s.kl, s.ku, s.value);
}

/* ---- Making ---- */

TEST(a_new_band_is_zero_with_room_for_fill)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample(0);
        const FLAG_Obj A = scratch_band(s.type, s.m, s.n, s.kl, s.ku);
        assert_that(FLAG_Obj_is_band(A) && FLAG_Obj_length(A) == s.m && FLAG_Obj_width(A) == s.n);
        assert_that(FLAG_Obj_lower_width(A) == (s.m > 0 ? least(s.kl, s.m - 1) : 0));
        assert_that(FLAG_Obj_upper_width(A) == (s.n > 0 ? least(s.ku, s.n - 1) : 0));
        const FLAG_Dim kl = FLAG_Obj_lower_width(A), ku = kl + FLAG_Obj_upper_width(A);
        const FLAG_Obj wide = FLAG_Obj_as_band(A, kl, ku);
        assert_that(max_norm(band_contents(wide)) == 0);
        assert_success(FLAG_Band_copy(place(s.type, any_layout(), s.value)->view, wide));
        assert_close("fill", s.type, band_contents(wide), band_of(kl, ku, s.value));
    }
}

TEST(a_band_may_have_a_size_that_no_dense_matrix_can)
{
    const FLAG_Dim vast = INT64_C(1) << 59, shapes[][2] = {{100, vast}, {vast, 100}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const FLAG_Obj A = scratch_band(FLAG_DOUBLE, shapes[k][0], shapes[k][1], 2, 3);
        const FLAG_Obj B = scratch_band(FLAG_DOUBLE, shapes[k][1], shapes[k][0], 3, 2);
        assert_success(FLAG_Band_random(A));
        assert_success(FLAG_Band_copy(FLAG_Obj_transposed(A), B));
        const dense part = band_contents(
            FLAG_Obj_view(A, 0, 0, least(shapes[k][0], 110), least(shapes[k][1], 110)));
        assert_that(one_norm(part) > 3);
        assert_that(fabs(norm_by(FLAG_Band_norm1, A) - one_norm(part)) < 1e-14);
        assert_that(fabs(norm_by(FLAG_Band_norm1, B) - infinity_norm(part)) < 1e-14);
    }
}

TEST(a_band_takes_memory_in_proportion_to_its_width)
{
    const FLAG_Obj tridiagonal = scratch_band(FLAG_DOUBLE, 1000, 1000, 1, 1);
    assert_that(FLAG_Obj_row_stride(tridiagonal) == 1 && FLAG_Obj_col_stride(tridiagonal) == 6);
    assert_that(FLAG_Obj_buffer_at_view(tridiagonal) != NULL);
    assert_that(FLAG_Obj_col_stride(scratch_band(FLAG_DOUBLE, 3000, 3000, 512, 512)) <= 1792);
    assert_that(FLAG_Obj_col_stride(scratch_band(FLAG_DOUBLE, 3, 1000000, 9, INT64_MAX)) == 3);
}

static void assert_not_made(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim k, FLAG_Error code,
                            const char *cause)
{
    FLAG_Obj A;
    assert_error(FLAG_Obj_create_band(type, n, n, k, k, &A), code, "FLAG_Obj_create_band", cause);
    assert_error(FLAG_Obj_free(&A), FLAG_ERROR_OBJECT, "FLAG_Obj_free");
}

TEST(bad_requests_make_nothing)
{
    assert_not_made(FLAG_INT, 9, 1, FLAG_ERROR_TYPE, "FLAG_INT");
    assert_not_made(FLAG_CONSTANT, 9, 1, FLAG_ERROR_ARGUMENT, "type");
    assert_not_made(FLAG_FLOAT, -9, 1, FLAG_ERROR_ARGUMENT, "negative");
    assert_not_made(FLAG_FLOAT, 9, -1, FLAG_ERROR_ARGUMENT, "negative");
    assert_not_made(FLAG_FLOAT, INT64_MAX, INT64_MAX, FLAG_ERROR_MEMORY, "overflows");
    assert_not_made(FLAG_FLOAT, INT64_C(1) << 40, INT64_C(1) << 30, FLAG_ERROR_MEMORY, "overflows");
    assert_not_made(FLAG_DOUBLE, 1000000000000, 1, FLAG_ERROR_MEMORY,
                    "a band of 1000000000000 x 1000000000000 with kl = 1 and ku = 1 needs "
                    "55999999999952 bytes");
    assert_error(FLAG_Obj_create_band(FLAG_FLOAT, 9, 9, 1, 1, NULL), FLAG_ERROR_ARGUMENT, "NULL");
}

TEST(a_copy_of_a_band_is_a_band)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample(0);
        const FLAG_Trans trans = chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
        const FLAG_Obj A = placed(s), V = transposes(trans) ? FLAG_Obj_transposed(A) : A;
        FLAG_Obj *made = scratch_memory(2 * sizeof *made);
        assert_success(FLAG_Obj_create_conf_to(trans, A, &made[0]));
        assert_success(FLAG_Obj_create_copy_of(trans, A, &made[1]));
        for (int e = 0; e < 2; e++) {
            scratch_own(&made[e]);
            assert_that(FLAG_Obj_is_band(made[e]));
            assert_that(s.m * s.n == 0 ||
                        (FLAG_Obj_lower_width(made[e]) == FLAG_Obj_lower_width(V) &&
                         FLAG_Obj_upper_width(made[e]) == FLAG_Obj_upper_width(V)));
        }
        assert_close("copy", s.type, contents(made[1]), op(trans, band_of(s.kl, s.ku, s.value)));
    }
}

TEST(a_copy_takes_the_fill_along)
{
    const FLAG_Obj A = scratch_band(FLAG_FLOAT, 50, 50, 3, 2), wide = FLAG_Obj_as_band(A, 3, 5);
    FLAG_Obj B;
    assert_success(FLAG_Band_random(wide));
    assert_success(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &B));
    assert_close("B", FLAG_FLOAT, contents(FLAG_Obj_as_band(B, 3, 5)), contents(wide));
    assert_success(FLAG_Obj_free(&B));
}

/* ---- Views ---- */

/* A chain of random steps, with the same ones on the reference. Each starts inside the band. */
TEST(views_of_a_band_keep_its_elements_and_its_edges)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        sample s = any_sample(1);
        FLAG_Obj V = placed(s), unused;
        FLAG_Dim kl = FLAG_Obj_lower_width(V), ku = FLAG_Obj_upper_width(V);
        dense D = band_of(kl, ku, s.value);
        for (int step = 0; step < 4; step++) {
            const FLAG_Dim d = chance_between(0, least(D.m, D.n) - 1);
            const FLAG_Dim shift = chance_between(-least(ku, D.n - 1 - d), least(kl, D.m - 1 - d));
            const FLAG_Dim i = d + (shift > 0 ? shift : 0), j = d + (shift < 0 ? -shift : 0);
            if (chance_coin())
                V = FLAG_Obj_view(V, i, j, D.m - i, D.n - j);
            else
                assert_success(FLAG_Part_2x2(V, &unused, &unused, &unused, &V, i, j, FLAG_TL));
            D = window(D, i, j, D.m - i, D.n - j);
            kl -= shift;
            ku += shift;
            if (chance_coin()) {
                const FLAG_Dim lower = ku;
                ku = kl;
                kl = lower;
                V = FLAG_Obj_transposed(V);
                D = op(FLAG_TRANSPOSE, D);
            }
            assert_that(FLAG_Obj_lower_width(V) == kl && FLAG_Obj_upper_width(V) == ku);
            assert_close("view", s.type, band_contents(V), D);
        }
    }
}

/* A block is written whole, or refused. So no two elements share an address. */
TEST(a_stored_block_is_an_ordinary_view)
{
    int taken = 0, refused = 0;
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample(1);
        const FLAG_Obj A = place_band(s.type, BAND_STORAGE, s.kl, s.ku, s.value);
        const dense D = copy_of(s.value);
        for (int step = 0; step < 6; step++) {
            const FLAG_Dim i = chance_between(0, s.m - 1);
            const FLAG_Dim j = least(chance_between(i - least(i, s.kl), i + s.ku), s.n - 1);
            const FLAG_Dim m = chance_between(1, least(s.m - i, 9));
            const FLAG_Dim n = chance_between(1, least(s.n - j, 9));
            const FLAG_Obj B = place(s.type, ALIGNED_COLUMNS, filled(m, n, step))->view;
            const FLAG_Error error = FLAG_Copy(B, FLAG_Obj_view(A, i, j, m, n));
            if (error == FLAG_SUCCESS) {
                assign(window(D, i, j, m, n), filled(m, n, step));
                taken++;
            } else {
                assert_error(error, FLAG_ERROR_SHAPE, "beyond the stored band");
                assert_that(i + m - 1 - j > s.kl || j + n - 1 - i > s.ku);
                refused++;
            }
        }
        assert_close("A", s.type, contents(A), band_of(s.kl, s.ku, D));
    }
    assert_that(taken > CASES && refused > CASES / 4);
}

TEST(dense_calls_refuse_a_band_unless_it_is_full)
{
    const FLAG_Obj b = scratch_object(FLAG_DOUBLE, 3, 1), p = scratch_object(FLAG_INT, 3, 1);
    const dense value = MATRIX(3, 3, 4, 2, 0, 2, 5, 2, 0, 2, 5);
    FOR_EACH_STORAGE (storage) {
        const FLAG_Obj A = place_band(FLAG_DOUBLE, storage, 1, 1, value);
        assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_SHAPE, "A is a band");
        assert_error(FLAG_LU_piv(FLAG_Obj_transposed(A), p), FLAG_ERROR_SHAPE, "A is a band");
        assert_error(FLAG_QR(A, b), FLAG_ERROR_SHAPE, "A is a band");
        assert_error(FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, b, FLAG_ZERO, b), FLAG_ERROR_SHAPE,
                     "FLAG_Gemv", "A is a band");
        assert_close("A", FLAG_DOUBLE, contents(A), value);

        const FLAG_Obj F = place_band(FLAG_DOUBLE, storage, 2, 2, value);
        assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, F));
        assert_close("F", FLAG_DOUBLE, contents(F),
                     scaled(1, MATRIX(3, 3, 2, 2, 0, 1, 2, 2, 0, 1, 2)));
    }
}

/* ---- Transfers ---- */

/* The band of A in LAPACK's layout, with poison in the corners and in the spare rows. */
static void *as_in_lapack(sample s, dense A, FLAG_Dim ld)
{
    void *buffer = poisoned_buffer(s.type, ld * s.n);
    FOR_EACH_ENTRY (i, j, A)
        if (i - j <= s.kl && j - i <= s.ku)
            store(s.type, buffer, s.ku + i - j + j * ld, at(A, i, j)->value);
    return buffer;
}

TEST(lapacks_arrays_go_in_and_out)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample(0);
        const FLAG_Dim ld = s.kl + s.ku + chance_between(1, 3);
        const void *given = as_in_lapack(s, s.value, ld);
        void *taken = poisoned_buffer(s.type, ld * s.n);
        operand *F = place(s.type, any_layout(), filled(s.m, s.n, NAN));
        const FLAG_Obj targets[] = {scratch_band(s.type, s.m, s.n, s.kl, s.ku),
                                    FLAG_Obj_as_band(F->view, s.kl, s.ku)};
        for (size_t e = 0; e < COUNT(targets); e++) {
            assert_success(FLAG_Copy_buffer_to_band(s.kl, s.ku, given, ld, targets[e]));
            assert_close("in", s.type, band_contents(targets[e]), band_of(s.kl, s.ku, s.value));
        }
        assert_success(FLAG_Copy_band_to_buffer(CHANCE_PICK(targets), s.kl, s.ku, taken, ld));
        assert_that(memcmp(taken, given, (size_t)(ld * s.n) * type_size(s.type)) == 0);
        expect(F, band_within(s.kl, s.ku, s.value, NAN));
        check_operands();
    }
}

TEST(an_array_may_hold_the_fill_or_half_of_the_band)
{
    const double gbtrf[] = {0, 0, 1, 2, 0, 3, 4, 5, 6, 7, 8, 0};
    double lower[] = {0, 0, 0, 0, 0, -1};
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 3, 3, 1, 1);
    assert_success(FLAG_Copy_buffer_to_band(1, 2, gbtrf, 4, A));
    assert_close("factors", FLAG_DOUBLE, contents(FLAG_Obj_as_band(A, 1, 2)),
                 MATRIX(3, 3, 1, 3, 6, 2, 4, 7, 0, 5, 8));
    assert_success(FLAG_Copy_band_to_buffer(A, 1, 0, lower, 2));
    assert_close("lower", FLAG_DOUBLE, from_rows(3, 2, lower), MATRIX(3, 2, 1, 2, 4, 5, 8, -1));
}

static void assert_round_trip(FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku, FLAG_Dim gap)
{
    const FLAG_Dim ld = kl + ku + 1 + gap, count = ld * n;
    double *given = scratch_memory((size_t)count * sizeof *given);
    double *taken = scratch_memory((size_t)count * sizeof *taken);
    for (FLAG_Dim e = 0; e < count; e++)
        given[e] = (double)e + 1;
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, m, n, kl, ku);
    assert_success(FLAG_Copy_buffer_to_band(kl, ku, given, ld, A));
    assert_success(FLAG_Copy_band_to_buffer(A, kl, ku, taken, ld));
    for (FLAG_Dim e = 0; e < count; e++) {
        const FLAG_Dim i = e % ld + e / ld - ku;
        assert_that(taken[e] == (i >= 0 && i < m && e % ld <= kl + ku ? given[e] : 0));
    }
}

TEST(a_band_of_several_strips_comes_back_whole)
{
    assert_round_trip(50000, 50000, 30, 69, 0);
    assert_round_trip(2000, 2000, 700, 401, 3);
    assert_round_trip(1100, 1300, 0, 1030, 0);
    assert_round_trip(1200, 900, 1000, 600, 1);
}

TEST(bad_arrays_are_refused)
{
    double buffer[30 * 30] = {0};
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 30, 30, 1, 1);
    assert_error(FLAG_Copy_buffer_to_band(1, 1, buffer, 2, A), FLAG_ERROR_ARGUMENT, "ld is 2");
    assert_error(FLAG_Copy_buffer_to_band(1, -1, buffer, 3, A), FLAG_ERROR_ARGUMENT, "negative");
    assert_error(FLAG_Copy_buffer_to_band(1, 1, NULL, 3, A), FLAG_ERROR_ARGUMENT, "buffer is NULL");
    assert_error(FLAG_Copy_band_to_buffer(A, 1, 9, buffer, 30), FLAG_ERROR_SHAPE, "that A stores");
    assert_error(FLAG_Copy_band_to_buffer(A, 1, 1, buffer, INT64_MAX), FLAG_ERROR_ARGUMENT,
                 "strides");
    assert_error(FLAG_Copy_object_to_buffer(FLAG_NO_TRANSPOSE, 0, 0, A, 30, 30, buffer, 1, 30),
                 FLAG_ERROR_SHAPE, "A is a band");
}

TEST(a_dense_buffer_gives_its_band_and_takes_zeros)
{
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 3, 3, 1, 0);
    assert_success(FLAG_Obj_set_from_buffer((double[]){1, 2, 3, 4, 5, 6, 7, 8, 9}, &A));
    assert_close("A", FLAG_DOUBLE, contents(FLAG_Obj_as_band(A, 1, 1)),
                 MATRIX(3, 3, 1, 0, 0, 2, 5, 0, 0, 6, 9));

    FILE *file = fopen(scratch_path("shown"), "w");
    assert_that(file != NULL);
    assert_success(FLAG_Obj_fshow(file, "[", FLAG_Obj_as_band(A, 0, 0), "%g", "]"));
    assert_error(
        FLAG_Obj_fshow(file, "[", scratch_band(FLAG_DOUBLE, INT64_C(1) << 59, 99, 1, 1), "%g", "]"),
        FLAG_ERROR_MEMORY, "dense copy");
    fclose(file);
    assert_string_equal(file_text(scratch_path("shown")), "[\n1 0 0\n0 5 0\n0 0 9\n]\n");
}

TEST(entries_are_summed_and_must_lie_in_the_band)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = place_band(type, BAND_STORAGE, 1, 0, filled(3, 4, 9));
        const double complex unit = is_complex(type) ? 1 + 2 * I : 1;
        const dense wanted = scaled(unit, MATRIX(3, 4, 2, 0, 0, 0, 0, 0, 0, 0, 0, 5, 3, 0));
        FLAG_Dim rows[] = {2, 0, 2, 2}, columns[] = {1, 0, 2, 1};
        void *values = poisoned_buffer(type, 4);
        for (int k = 0; k < 4; k++)
            store(type, values, k, (k + 1) * unit);
        assert_success(FLAG_Copy_entries_to_band(4, rows, columns, values, A));

        const FLAG_Dim strays[][2] = {{2, 0}, {0, 1}, {3, 3}, {-1, -1}, {0, INT64_MIN}};
        for (size_t k = 0; k < COUNT(strays); k++) {
            rows[3] = strays[k][0];
            columns[3] = strays[k][1];
            assert_error(FLAG_Copy_entries_to_band(4, rows, columns, values, A),
                         FLAG_ERROR_ARGUMENT,
                         scratch_text("entry 3, at (%ld, %ld)", rows[3], columns[3]));
        }
        assert_error(FLAG_Copy_entries_to_band(-1, rows, columns, values, A), FLAG_ERROR_ARGUMENT,
                     "count");
        assert_error(FLAG_Copy_entries_to_band(1, rows, NULL, values, A), FLAG_ERROR_ARGUMENT,
                     "columns is NULL");
        assert_close("A", type, contents(A), wanted);
        assert_success(FLAG_Copy_entries_to_band(0, NULL, NULL, NULL, A));
        assert_that(max_norm(contents(A)) == 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_new_band_is_zero_with_room_for_fill),
        library_test(a_band_may_have_a_size_that_no_dense_matrix_can),
        library_test(a_band_takes_memory_in_proportion_to_its_width),
        library_test(bad_requests_make_nothing),
        library_test(a_copy_of_a_band_is_a_band),
        library_test(a_copy_takes_the_fill_along),
        library_test(views_of_a_band_keep_its_elements_and_its_edges),
        library_test(a_stored_block_is_an_ordinary_view),
        library_test(dense_calls_refuse_a_band_unless_it_is_full),
        library_test(lapacks_arrays_go_in_and_out),
        library_test(an_array_may_hold_the_fill_or_half_of_the_band),
        library_test(a_band_of_several_strips_comes_back_whole),
        library_test(bad_arrays_are_refused),
        library_test(a_dense_buffer_gives_its_band_and_takes_zeros),
        library_test(entries_are_summed_and_must_lie_in_the_band),
    };
    return RUN_TESTS(tests, argc, argv);
}
