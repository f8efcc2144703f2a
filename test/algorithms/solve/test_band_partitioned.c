/* FLAG_Band_solve and FLAG_Band_solve_partitioned, on every shape and layout. */
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/factor/diagonals.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

typedef FLAG_Error solver(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

static solver *const solvers[] = {FLAG_Band_solve, FLAG_Band_solve_partitioned};

static FLAG_Trans any_trans(void)
{
    return (FLAG_Trans)chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
}

/* The partitioned solver is stable row by row. */
static void check_shape(solver *solve, FLAG_Datatype type, FLAG_Trans trans, FLAG_Dim n,
                        FLAG_Dim kl, FLAG_Dim ku, FLAG_Dim sides)
{
    const bool partitioned = solve == FLAG_Band_solve_partitioned, in_place = chance_coin();
    describe_case("%s, trans %d, n %ld, kl %ld, ku %ld, %ld sides%s%s", type_name(type), trans, n,
                  kl, ku, sides, partitioned ? ", partitioned" : "", in_place ? ", in place" : "");
    const diagonals A = random_diagonals(n, kl, ku);
    const operand *B = place(type, backend_layout(), random_dense(n, sides));
    const operand *X = in_place ? B : place(type, backend_layout(), filled(n, sides, 7));
    assert_success(solve(trans, place_diagonals(type, A), B->view, X->view));
    const double error = band_backward_error(trans, A, fetch(X), B->value, partitioned);
    assert_that(error <= THRESHOLD * epsilon(type) / 2);
    if (!in_place)
        assert_close("B", type, fetch(B), B->value);
    scratch_release();
}

static FLAG_Datatype any_type_for(FLAG_Dim width)
{
    if (width <= 32)
        return any_type();
    return chance_coin() ? FLAG_FLOAT : FLAG_DOUBLE;
}

TEST(every_type_and_trans_is_solved)
{
    for (size_t s = 0; s < COUNT(solvers); s++)
        FOR_EACH_TYPE (type)
            FOR_EACH_TRANS (trans) {
                check_shape(solvers[s], type, trans, 530, 3, 3, 2);
                check_shape(solvers[s], type, trans, 70, 2, 5, 1);
            }
}

/* On a GPU one warp takes the narrowest, with as many sides as a step's rows go into 32. */
TEST(short_systems_are_solved)
{
    for (FLAG_Dim k = 1; k <= 10; k++)
        for (FLAG_Dim sides = 32 / (k + 1); sides <= 32 / (k + 1) + 1; sides++)
            check_shape(FLAG_Band_solve, any_type(), any_trans(), chance_between(2, 150), k, k,
                        sides);
}

/* The kernel changes its shape beyond 16 and 32. */
TEST(every_width_is_solved)
{
    static const FLAG_Dim widths[] = {0, 1, 2, 15, 16, 17, 18, 24, 31, 32, 33, 34, 47, 63, 64};
    for (size_t k = 0; k < COUNT(widths); k++) {
        const FLAG_Dim w = widths[k], lowers[] = {0, w / 2, chance_between(0, w), w};
        for (size_t l = 0; l < COUNT(lowers); l++)
            check_shape(FLAG_Band_solve_partitioned, any_type_for(w), any_trans(),
                        4 * w + chance_between(50, 70), lowers[l], w - lowers[l], 1);
    }
}

/* Runs take 2 to 8 block rows. */
TEST(every_length_is_solved)
{
    static const FLAG_Dim block_rows[] = {1, 2, 3, 4, 5, 8, 9, 16, 17, 64, 65};
    for (size_t k = 0; k < COUNT(block_rows); k++)
        for (FLAG_Dim more = -1; more <= 1; more++) {
            const FLAG_Dim kl = chance_between(1, 8), n = 2 * kl * block_rows[k] + more;
            check_shape(FLAG_Band_solve_partitioned, any_type(), any_trans(), n, kl, kl, 1);
        }
    for (size_t s = 0; s < COUNT(solvers); s++)
        for (FLAG_Dim n = 0; n <= 5; n++) {
            check_shape(solvers[s], any_type(), any_trans(), n, 1, 1, 1);
            check_shape(solvers[s], any_type(), any_trans(), n, 100, 100, 2);
        }
}

/* A pass takes 16. */
TEST(any_number_of_right_hand_sides_is_solved)
{
    static const FLAG_Dim counts[] = {0, 2, 3, 9, 15, 16, 17, 33};
    for (size_t k = 0; k < COUNT(counts); k++) {
        check_shape(FLAG_Band_solve, any_type(), any_trans(), 1100, 1, 1, counts[k]);
        for (FLAG_Dim half = 4; half <= 32; half *= 2)
            check_shape(FLAG_Band_solve_partitioned, any_type_for(2 * half), any_trans(),
                        4 * half + 35, half, half, counts[k]);
    }
}

#ifdef FLAG_WITH_CUDA
TEST(a_gpu_fills_its_workers_with_long_runs)
{
    check_shape(FLAG_Band_solve, FLAG_FLOAT, FLAG_TRANSPOSE, 120001, 2, 2, 2);
    check_shape(FLAG_Band_solve, FLAG_COMPLEX, FLAG_CONJ_TRANSPOSE, 150003, 1, 1, 1);
    check_shape(FLAG_Band_solve, FLAG_DOUBLE, FLAG_NO_TRANSPOSE, 50001, 19, 19, 3);
    check_shape(FLAG_Band_solve, FLAG_DOUBLE_COMPLEX, FLAG_NO_TRANSPOSE, 40001, 16, 16, 3);
}
#endif

TEST(views_and_full_storage_are_solved_and_kept)
{
    enum { ORDER = 60, KL = 4, KU = 4, CUT = 7, N = ORDER - 2 * CUT };
    for (size_t s = 0; s < COUNT(solvers); s++)
        FOR_EACH_STORAGE (storage)
            FOR_EACH_LAYOUT (where) {
                const FLAG_Datatype type = any_type();
                const FLAG_Trans trans = any_trans();
                describe_case("solver %zu, %s, %s", s, storage_name(storage), layout_name(where));
                const FLAG_Obj A = place_band(type, storage, KL, KU, random_dense(ORDER, ORDER));
                const dense before = band_contents(A);
                const operand *B = place(type, any_layout(), random_dense(N, 3));
                const operand *X = place(type, where, filled(N, 3, 7));

                /* Off the diagonal, so its widths are 6 and 2. */
                const FLAG_Obj block = FLAG_Obj_view(A, CUT, CUT + 2, N, N);
                assert_success(solvers[s](trans, block, B->view, X->view));
                check_solution(type, op(trans, window(before, CUT, CUT + 2, N, N)), fetch(X),
                               B->value);
                assert_that(distance(band_contents(A), before) == 0);
                scratch_release();
            }
}

TEST(a_dense_matrix_in_any_layout_is_a_band)
{
    for (size_t s = 0; s < COUNT(solvers); s++)
        FOR_EACH_LAYOUT (where) {
            describe_case("solver %zu, %s", s, layout_name(where));
            const FLAG_Datatype type = any_type();
            const operand *A = place(type, where, random_dense(12, 12));
            const operand *B = place(type, any_layout(), random_dense(12, 2));
            assert_success(solvers[s](FLAG_NO_TRANSPOSE, A->view, B->view, B->view));
            check_solution(type, A->value, fetch(B), B->value);
            assert_close("A", type, fetch(A), A->value);
            scratch_release();
        }
}

TEST(a_band_too_wide_to_partition_is_left_to_lu)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Dim half = is_complex(type) ? 16 : 32;
        const FLAG_Obj A = scratch_band(type, 100, 100, half, half + 1);
        const FLAG_Obj X = scratch_object(type, 100, 1);
        assert_error(FLAG_Band_solve_partitioned(FLAG_NO_TRANSPOSE, A, X, X), FLAG_ERROR_SHAPE,
                     "FLAG_Band_solve_partitioned", scratch_text("at most %ld", 2 * half));
        check_shape(FLAG_Band_solve, type, any_trans(), on_gpu() ? 2200 : 100, half, half + 1, 2);
    }
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 9, 9, 1, 1), B = scratch_object(FLAG_DOUBLE, 9, 2);
    const FLAG_Obj shorter = FLAG_Obj_view(B, 0, 0, 8, 2), full = scratch_object(FLAG_DOUBLE, 9, 9);
    for (size_t s = 0; s < COUNT(solvers); s++) {
        solver *const solve = solvers[s];
        assert_error(solve((FLAG_Trans)0, A, B, B), FLAG_ERROR_ARGUMENT, "trans");
        assert_error(solve(plain, (FLAG_Obj){0}, B, B), FLAG_ERROR_OBJECT, "A");
        assert_error(solve(plain, FLAG_Obj_view(A, 0, 0, 9, 8), B, shorter), FLAG_ERROR_SHAPE,
                     "square");
        assert_error(solve(plain, A, shorter, B), FLAG_ERROR_SHAPE, "B");
        assert_error(solve(plain, A, B, shorter), FLAG_ERROR_SHAPE, "X");
        assert_error(solve(plain, A, B, scratch_object(FLAG_FLOAT, 9, 2)), FLAG_ERROR_TYPE, "X");
        assert_error(solve(plain, FLAG_Obj_as_band(full, 1, 1), B, FLAG_Obj_view(full, 0, 3, 9, 2)),
                     FLAG_ERROR_ARGUMENT, "overlaps");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_type_and_trans_is_solved),
        library_test(short_systems_are_solved),
        library_test(every_width_is_solved),
        library_test(every_length_is_solved),
        library_test(any_number_of_right_hand_sides_is_solved),
        gpu_test(a_gpu_fills_its_workers_with_long_runs),
        library_test(views_and_full_storage_are_solved_and_kept),
        library_test(a_dense_matrix_in_any_layout_is_a_band),
        library_test(a_band_too_wide_to_partition_is_left_to_lu),
        library_test(bad_arguments_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
