/* Batches of bands: their objects, arithmetic, factorizations and solves. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_batch.h"
#include "support/harness.h"
#include "support/scratch.h"

static diagonals *regular_bands(factorization kind, band_size size, FLAG_Dim count)
{
    diagonals *A = scratch_memory((size_t)count * sizeof *A);
    for (FLAG_Dim k = 0; k < count; k++)
        A[k] = regular_band(kind, size);
    return A;
}

static void assert_member(FLAG_Obj A, FLAG_Dim k, dense expected)
{
    assert_close("the member", FLAG_Obj_datatype(A), band_contents(FLAG_Obj_member(A, k)),
                 expected);
}

TEST(members_are_moved_copied_and_measured)
{
    static const band_size sizes[] = {
        {9, 9, 2, 1}, {4, 9, 1, 3}, {9, 4, 5, 0}, {5, 5, 0, 0}, {3, 1, 2, 0}};
    FOR_EACH_BAND_HOME(home)
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const FLAG_Datatype type = any_type();
        const band_size s = sizes[i];
        describe_case("home %d, size %zu, %s", home, i, type_name(type));
        const diagonals *D = regular_bands(BAND_LU, s, 3);
        const FLAG_Obj A = place_bands(type, home, D, 3, 0);
        const dense last = unpacked_band(D[2]);
        assert_member(A, 2, last);

        const FLAG_Obj full = scratch_batch(type, s.m, s.n, 3);
        void *buffer = poisoned_buffer(type, 3 * s.m * s.n);
        assert_success(FLAG_get_from_Obj(&A, buffer));
        assert_success(FLAG_Obj_set_from_buffer(buffer, &full));
        assert_member(full, 2, last);
        assert_success(FLAG_Set(FLAG_ONE, A));
        assert_success(FLAG_Obj_set_from_buffer(buffer, &A));

        FLAG_Obj *T = scratch_memory(sizeof *T);
        assert_success(FLAG_Obj_create_copy_of(FLAG_TRANSPOSE, A, T));
        scratch_own(T);
        assert_success(FLAG_Axpyt(FLAG_TRANSPOSE, FLAG_ONE, *T, A));
        assert_success(FLAG_Band_copy(A, full));
        assert_member(full, 2, scaled(2, last));

        const FLAG_Obj norms = scratch_batch(real_type(type), 1, 1, 3);
        assert_success(FLAG_Band_norm1(A, norms));
        const double norm = creal(at(contents(FLAG_Obj_member(norms, 2)), 0, 0)->value);
        assert_that(fabs(norm / (2 * one_norm(last)) - 1) <= THRESHOLD * epsilon(type));
        scratch_release();
    }
}

/* The first go many to a strip, and the second one by one. */
TEST(large_batches_travel_in_strips)
{
    static const FLAG_Dim orders[] = {9000, 25000};
    for (size_t i = 0; i < COUNT(orders); i++) {
        const FLAG_Dim n = orders[i], count = 3 * n * 5;
        FLAG_Obj *A = scratch_memory(sizeof *A);
        assert_success(FLAG_Obj_create_band_batch(FLAG_DOUBLE, n, n, 2, 0, 5, A));
        scratch_own(A);
        double *up = scratch_memory(2 * (size_t)count * sizeof *up), *down = up + count;
        for (FLAG_Dim e = 0; e < count; e++)
            up[e] = e % 3 + e / 3 % n < n ? (double)e : 0;
        assert_success(FLAG_Copy_buffer_to_band(2, 0, up, 3, *A));
        assert_success(FLAG_Copy_band_to_buffer(*A, 2, 0, down, 3));
        assert_memory_equal(up, down, (size_t)count * sizeof *up);
    }
}

/* The widest go by blocks, and on a GPU one long member is swept by panels. */
TEST(every_factorization_takes_a_batch)
{
    static const band_size sizes[] = {{1, 1, 0, 0},       {7, 7, 1, 1},    {30, 30, 0, 2},
                                      {20, 14, 3, 2},     {14, 20, 2, 3},  {90, 90, 9, 20},
                                      {100, 100, 70, 66}, {700, 700, 2, 3}};
    FOR_EACH_FACTORIZATION (kind)
        try_band_batch(kind, any_type(), ATTACHED_BANDS, (band_size){1300, 1300, 5, 4}, 1);
    for (size_t i = 0; i < COUNT(sizes); i++)
        FOR_EACH_FACTORIZATION (kind)
            FOR_EACH_BAND_HOME(home)
    for (int round = 0; round < (on_gpu() ? 3 : 1); round++)
        if (on_gpu() || sizes[i].n < 50 || home == (i + kind) % 3)
            try_band_batch(kind, any_type(), home, sizes[i], round == 2 ? 140 : 2 - round);
}

TEST(the_variants_run_on_a_batch)
{
    FOR_EACH_FACTORIZATION (kind)
        for (band_form form = BY_BLOCKS; form <= BY_COLUMNS; form++) {
            const FLAG_Datatype type = any_type();
            const diagonals *A = regular_bands(kind, (band_size){21, 21, 12, 9}, 2);
            band_case c = {kind, type, BAND_STORAGE, FLAG_LOWER_TRIANGULAR, .A = A[1]};
            c.F = place_bands(type, CREATED_BANDS, A, 2, 0);
            c.steps = scratch_batch(kind == BAND_LU ? FLAG_INT : type, 21, 1, 2);
            assert_success(factor_band(&c, form, 4));
            c.F = FLAG_Obj_member(c.F, 1);
            c.steps = FLAG_Obj_member(c.steps, 1);
            const FLAG_Obj B = random_object(type, 21, 1), X = duplicate(B);
            assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, B, X));
            check_band_product(type, FLAG_NO_TRANSPOSE, A[1], contents(X), contents(B));
        }
}

static void clear_column(diagonals A, FLAG_Dim column)
{
    FOR_EACH_IN_BAND (i, j, A)
        if (j == column || (i == column && j > i))
            *band_at(A, i, j) = 0;
}

static void assert_only_failure(FLAG_Error returned, FLAG_Obj keeper, FLAG_Error code,
                                FLAG_Dim member, FLAG_Dim column)
{
    const size_t count = (size_t)FLAG_Obj_member_count(keeper);
    FLAG_Error *codes = scratch_memory(count * sizeof *codes);
    FLAG_Dim *columns = scratch_memory(count * sizeof *columns);
    assert_int_equal(returned, code);
    assert_int_equal(FLAG_Status_member(), member);
    FLAG_Status_clear();
    assert_success(FLAG_Batch_status(keeper, codes, columns));
    for (size_t k = 0; k < count; k++)
        assert_that(codes[k] == ((FLAG_Dim)k == member ? code : FLAG_SUCCESS));
    assert_that(column == 0 || columns[member] == column);
}

TEST(a_bad_member_has_its_own_status)
{
    static const band_size sizes[] = {{12, 12, 2, 2}, {90, 90, 70, 70}};
    for (size_t i = 0; i < COUNT(sizes); i++)
        FOR_EACH_FACTORIZATION (kind) {
            const band_size s = sizes[i];
            const diagonals *A = regular_bands(kind, s, 3);
            clear_column(A[1], 7);
            band_case c = {kind, FLAG_DOUBLE, BAND_STORAGE, FLAG_LOWER_TRIANGULAR, .A = *A};
            c.F = place_bands(c.type, (band_home)((i + kind) % 3), A, 3, s.kl);
            c.steps = scratch_batch(kind == BAND_LU ? FLAG_INT : c.type, s.n, 1, 3);
            const FLAG_Obj B = random_batch(c.type, s.n, 1, 3, false);
            const FLAG_Obj X = scratch_batch(c.type, s.n, 1, 3);
            const FLAG_Error code =
                kind == BAND_CHOL ? FLAG_ERROR_NOT_POSITIVE_DEFINITE : FLAG_ERROR_SINGULAR;
            if (kind == BAND_QR) {
                assert_success(factor_band(&c, BY_ALGORITHM, 0));
                assert_only_failure(solve_band(&c, FLAG_NO_TRANSPOSE, B, X), c.F, code, 1, 8);
            } else {
                assert_only_failure(factor_band(&c, BY_ALGORITHM, 0), c.F, code, 1, 8);
                assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, B, X));
            }
            check_band_product(c.type, FLAG_NO_TRANSPOSE, A[2], contents(FLAG_Obj_member(X, 2)),
                               contents(FLAG_Obj_member(B, 2)));
            scratch_release();
        }
}

/* As three diagonals, by LU in pieces of the batch, and on a GPU by a thread each or in partitions.
 */
TEST(systems_are_solved_in_one_call)
{
    static const struct {
        band_size size;
        FLAG_Dim count;
    } cases[] = {{{9, 9, 1, 1}, 3},     {{9, 9, 0, 1}, 3},       {{200, 200, 1, 0}, 3},
                 {{40, 40, 6, 2}, 90},  {{3100, 3100, 2, 2}, 3}, {{7, 7, 2, 1}, 5},
                 {{500, 500, 2, 2}, 4}, {{300, 300, 3, 4}, 3},   {{90, 90, 0, 3}, 3}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const FLAG_Datatype type = i == 3 ? FLAG_DOUBLE_COMPLEX : any_type();
        const FLAG_Dim n = cases[i].size.n, count = cases[i].count, bad = count - 2;
        const FLAG_Trans trans = FLAG_NO_TRANSPOSE + (i + 2) % 4;
        describe_case("case %zu, %s", i, type_name(type));
        const diagonals *D = regular_bands(BAND_LU, cases[i].size, count);
        clear_column(D[bad], 5);
        const FLAG_Obj A = place_bands(type, (band_home)(i % 3), D, count, 0);
        const FLAG_Obj B = random_batch(type, n, 2, count, chance_coin());
        const FLAG_Obj X = scratch_batch(type, n, 2, count);
        assert_only_failure(FLAG_Band_solve(trans, A, B, X), X, FLAG_ERROR_SINGULAR, bad, 0);
        check_band_product(type, trans, D[count - 1], contents(FLAG_Obj_member(X, count - 1)),
                           contents(FLAG_Obj_member(B, count - 1)));

        assert_success(FLAG_Band_solve(trans, FLAG_Obj_member(A, 0), B, X));
        check_band_product(type, trans, D[0], contents(FLAG_Obj_member(X, bad)),
                           contents(FLAG_Obj_member(B, bad)));
        scratch_release();
    }
}

/* Uniform bands, in place, in so many members that a GPU's tiles are at their shortest. */
TEST(narrow_members_are_solved_with_pivoting)
{
    for (FLAG_Dim k = 2; k <= 4; k += 2)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim n = chance_between(60, 66), count = on_gpu() ? 5000 : 2;
            FLAG_Obj *A = scratch_memory(sizeof *A);
            assert_success(FLAG_Obj_create_band_batch(type, n, n, k, k, count, A));
            scratch_own(A);
            assert_success(FLAG_Band_random(*A));
            const FLAG_Obj X = random_batch(type, n, k / 2, count, chance_coin());
            const dense B = contents(FLAG_Obj_member(X, count - 1));
            assert_success(FLAG_Band_solve(FLAG_NO_TRANSPOSE, *A, X, X));
            check_band_product(type, FLAG_NO_TRANSPOSE,
                               diagonals_of(FLAG_Obj_member(*A, count - 1), k, k),
                               contents(FLAG_Obj_member(X, count - 1)), B);
            scratch_release();
        }
}

TEST(the_general_solver_and_determinants_take_bands)
{
    FOR_EACH_BAND_HOME(home)
    {
        const diagonals *D = regular_bands(BAND_LU, (band_size){12, 12, 2, 1}, 3);
        const FLAG_Obj A = place_bands(FLAG_DOUBLE, home, D, 3, 2);
        const FLAG_Obj B = random_batch(FLAG_DOUBLE, 12, 1, 3, false);
        const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 12, 1, 3),
                       p = scratch_batch(FLAG_INT, 12, 1, 3);
        assert_success(FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, A, B, X, NULL));
        check_band_product(FLAG_DOUBLE, FLAG_NO_TRANSPOSE, D[2], contents(FLAG_Obj_member(X, 2)),
                           contents(FLAG_Obj_member(B, 2)));

        const FLAG_Obj logs = scratch_batch(FLAG_DOUBLE, 1, 1, 3);
        double alone = 0, sign = 0, together[3];
        assert_success(FLAG_Band_LU(A, p));
        assert_success(FLAG_Batch_LU_piv_logdet(A, p, logs, NULL));
        assert_success(FLAG_get_from_Obj(&logs, together));
        assert_success(
            FLAG_LU_piv_logdet(FLAG_Obj_member(A, 2), FLAG_Obj_member(p, 2), &alone, &sign, NULL));
        assert_that(fabs(together[2] - alone) <= THRESHOLD * epsilon(FLAG_DOUBLE) * fabs(alone));
    }
}

/* The last column doubles at each step. */
TEST(harmful_growth_fails_its_member)
{
    enum { N = 30 };
    const diagonals *D = regular_bands(BAND_LU, (band_size){N, N, N - 1, N - 1}, 2);
    FOR_EACH_IN_BAND (i, j, D[1])
        *band_at(D[1], i, j) = i == j || j == N - 1 ? 1 : i > j ? -1 : 0;
    const FLAG_Obj X = random_batch(FLAG_DOUBLE, N, 1, 2, false);
    assert_only_failure(
        FLAG_Band_solve(FLAG_NO_TRANSPOSE, place_bands(FLAG_DOUBLE, CREATED_BANDS, D, 2, 0), X, X),
        X, FLAG_ERROR_SINGULAR, 1, 0);
}

TEST(a_solve_without_right_sides_starts_a_new_status_too)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 4, 4, 2), X = scratch_batch(FLAG_DOUBLE, 4, 1, 2);
    const FLAG_Obj band = FLAG_Obj_as_band(A, 2, 1), none = FLAG_Obj_view(X, 0, 0, 4, 0);
    FLAG_Error codes[2];
    assert_success(FLAG_Set(FLAG_ZERO, A));
    assert_success(FLAG_Set(FLAG_ONE, X));
    assert_error(FLAG_Band_solve(FLAG_NO_TRANSPOSE, band, X, X), FLAG_ERROR_SINGULAR, "member 0");
    assert_success(FLAG_Band_solve(FLAG_NO_TRANSPOSE, band, none, none));
    assert_success(FLAG_Batch_status(none, codes, NULL));
    assert_that(codes[0] == FLAG_SUCCESS && codes[1] == FLAG_SUCCESS);
}

TEST(bad_storage_is_refused)
{
    FLAG_Obj A;
    void *memory = FLAG_Obj_buffer_at_view(scratch_object(FLAG_DOUBLE, 24, 1));
    assert_error(FLAG_Obj_attach_band_batch(FLAG_DOUBLE, 4, 4, 1, 1, 2, memory, 1, 2, 12, &A),
                 FLAG_ERROR_ARGUMENT, "cs = 2");
    assert_error(FLAG_Obj_attach_band_batch(FLAG_DOUBLE, 4, 4, 1, 1, 2, memory, 1, 3, 11, &A),
                 FLAG_ERROR_ARGUMENT, "share an element");
    assert_error(FLAG_Obj_attach_band_batch(FLAG_DOUBLE, 4, 4, 1, 1, 2, memory, 4, 1, 12, &A),
                 FLAG_ERROR_ARGUMENT, "by columns");
    assert_error(
        FLAG_Obj_attach_band_batch(FLAG_DOUBLE, 4, 4, INT64_MAX, 1, 2, memory, 1, 3, 12, &A),
        FLAG_ERROR_ARGUMENT, "overflow");
    assert_error(FLAG_Obj_create_band_batch(FLAG_DOUBLE, 4, 4, 1, 1, -1, &A), FLAG_ERROR_ARGUMENT,
                 "count");
    assert_error(FLAG_Obj_create_band_batch(FLAG_DOUBLE, INT64_C(1) << 40, INT64_C(1) << 40, 1, 1,
                                            1 << 30, &A),
                 FLAG_ERROR_MEMORY, "overflows");
    if (on_gpu())
        assert_error(
            FLAG_Obj_attach_band_batch(FLAG_DOUBLE, 4, 4, 1, 1, 2, (double[24]){0}, 1, 3, 12, &A),
            FLAG_ERROR_ARGUMENT, "FLAG_Copy_buffer_to_band");

    assert_success(FLAG_Obj_attach_band_batch(FLAG_DOUBLE, 4, 4, 1, 1, 2, memory, 1, 3, 12, &A));
    assert_error(FLAG_Band_LU(A, scratch_batch(FLAG_INT, 4, 1, 2)), FLAG_ERROR_SHAPE, "needs room");
    assert_success(FLAG_Obj_free(&A));

    assert_success(FLAG_Obj_create_band_batch(FLAG_DOUBLE, 4, 4, 1, 1, 0, &A));
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 4, 1, 0);
    assert_success(FLAG_Band_LU(A, scratch_batch(FLAG_INT, 4, 1, 0)));
    assert_success(FLAG_Band_solve(FLAG_NO_TRANSPOSE, A, X, X));
    assert_success(FLAG_Obj_free(&A));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(members_are_moved_copied_and_measured),
        library_test(large_batches_travel_in_strips),
        library_test(every_factorization_takes_a_batch),
        library_test(the_variants_run_on_a_batch),
        library_test(a_bad_member_has_its_own_status),
        library_test(systems_are_solved_in_one_call),
        library_test(narrow_members_are_solved_with_pivoting),
        library_test(the_general_solver_and_determinants_take_bands),
        library_test(harmful_growth_fails_its_member),
        library_test(a_solve_without_right_sides_starts_a_new_status_too),
        library_test(bad_storage_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
