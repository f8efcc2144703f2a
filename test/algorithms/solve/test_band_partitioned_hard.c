/* FLAG_Band_solve and FLAG_Band_solve_partitioned on hard input, and their use of the device. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/factor/diagonals.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/runtime/graph.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

typedef FLAG_Error solver(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

static solver *const solvers[] = {FLAG_Band_solve, FLAG_Band_solve_partitioned};
static solver *const partitioned = FLAG_Band_solve_partitioned;

static const FLAG_Trans PLAIN = FLAG_NO_TRANSPOSE;

static dense solution(solver *solve, FLAG_Trans trans, diagonals A, dense B)
{
    const operand *X = place(FLAG_DOUBLE, ALIGNED_COLUMNS, B);
    assert_success(solve(trans, place_diagonals(FLAG_DOUBLE, A), X->view, X->view));
    return fetch(X);
}

static dense random_real(FLAG_Dim m, FLAG_Dim n)
{
    const dense B = filled(m, n, 0);
    FOR_EACH_ENTRY (i, j, B)
        at(B, i, j)->value = chance_real();
    return B;
}

static diagonals tridiagonal(FLAG_Dim n, double beside, double middle)
{
    const diagonals A = filled_band((band_size){n, n, 1, 1}, 0);
    FOR_EACH_IN_BAND (i, j, A)
        *band_at(A, i, j) = i == j ? middle : beside;
    return A;
}

TEST(zeros_on_the_diagonal_do_no_harm)
{
    for (size_t s = 0; s < COUNT(solvers); s++) {
        const dense X = solution(solvers[s], PLAIN, tridiagonal(4, 1, 0), MATRIX(4, 1, 2, 4, 6, 3));
        assert_that(distance(X, MATRIX(4, 1, 1, 2, 3, 4)) <= THRESHOLD * epsilon(FLAG_DOUBLE));

        const diagonals A = tridiagonal(1000, 1, 0);
        const dense B = random_real(A.size.n, 1);
        assert_that(band_backward_error(PLAIN, A, solution(solvers[s], PLAIN, A, B), B, false) <=
                    THRESHOLD * epsilon(FLAG_DOUBLE) / 2);
    }
}

TEST(the_shooting_matrix_is_solved_stably)
{
    const FLAG_Dim orders[] = {2048, on_gpu() ? 400000 : 10000};
    for (size_t s = 0; s < COUNT(solvers); s++)
        for (size_t k = 0; k < COUNT(orders); k++)
            for (FLAG_Trans trans = PLAIN; trans <= FLAG_TRANSPOSE; trans++) {
                const diagonals A = shooting_matrix(orders[k]);
                const dense B = random_real(A.size.n, 1), X = solution(solvers[s], trans, A, B);
                const double error = band_backward_error(trans, A, X, B, false);
                describe_case("solver %zu, n %ld, trans %d: error %g", s, A.size.n, trans, error);
                assert_that(error < 1e-15);
                scratch_release();
            }
}

/* ---- Scales ---- */

enum { ORDER = 600 };

TEST(a_matrix_of_extreme_scale_is_solved)
{
    static const double scales[] = {1e200, 1e-200, 1e300, 1e-300};
    for (size_t s = 0; s < COUNT(solvers); s++)
        for (size_t k = 0; k < COUNT(scales); k++) {
            describe_case("solver %zu, scale %g", s, scales[k]);
            const diagonals A = random_diagonals(ORDER, 5, 5);
            FOR_EACH_IN_BAND (i, j, A)
                *band_at(A, i, j) *= scales[k];
            const dense B = scaled(chance_coin() ? scales[k] : 1, random_real(ORDER, 1));
            assert_that(band_backward_error(PLAIN, A, solution(solvers[s], PLAIN, A, B), B,
                                            false) <= THRESHOLD * epsilon(FLAG_DOUBLE) / 2);
        }
}

TEST(powers_of_two_on_the_rows_change_no_bit)
{
    const diagonals A = random_diagonals(ORDER, 5, 5);
    const dense B = random_real(ORDER, 2), X = solution(partitioned, PLAIN, A, B);
    const dense powers = filled(ORDER, 1, 0);
    FOR_EACH_ENTRY (i, j, powers)
        at(powers, i, j)->value = ldexp(1, (int)chance_between(-900, 900));
    FOR_EACH_IN_BAND (i, j, A)
        *band_at(A, i, j) *= at(powers, i, 0)->value;
    FOR_EACH_ENTRY (i, j, B)
        at(B, i, j)->value *= at(powers, i, 0)->value;
    assert_that(distance(solution(partitioned, PLAIN, A, B), X) == 0);
}

/* A penalty on the diagonal pins an unknown. Reflectors on unscaled rows would spread its size. */
TEST(a_penalty_spoils_no_other_equation)
{
    const diagonals A = tridiagonal(ORDER, -1, 4);
    const dense B = filled(ORDER, 1, 2);
    for (FLAG_Dim i = 0; i < ORDER; i++)
        if (i % 37 == 0 || i == ORDER - 1)
            at(B, i, 0)->value = *band_at(A, i, i) = 1e30;
    for (size_t s = 0; s < COUNT(solvers); s++)
        assert_that(distance(solution(solvers[s], PLAIN, A, B), filled(ORDER, 1, 1)) <=
                    THRESHOLD * epsilon(FLAG_DOUBLE));
}

TEST(columns_whose_squares_underflow_are_solved)
{
    const double tiny = 0x1p-700;
    const diagonals A = random_diagonals(ORDER, 4, 5);
    const dense B = random_real(ORDER, 1), X = solution(partitioned, PLAIN, A, B);
    FOR_EACH_IN_BAND (i, j, A)
        *band_at(A, i, j) *= j % 7 == 0 ? tiny : 1;
    const dense Y = solution(partitioned, PLAIN, A, B);
    for (FLAG_Dim j = 0; j < ORDER; j += 7)
        at(Y, j, 0)->value *= tiny;
    assert_that(distance(X, Y) <= THRESHOLD * epsilon(FLAG_DOUBLE));
}

/* ---- Failures ---- */

static FLAG_Error attempt(solver *solve, FLAG_Datatype type, diagonals A)
{
    const operand *X = place(type, ALIGNED_COLUMNS, random_dense(A.size.n, 1));
    return solve(PLAIN, place_diagonals(type, A), X->view, X->view);
}

/* These fall to the pivots of the first level, of higher ones, and of both ends. */
static const FLAG_Dim places[] = {0, 3, 40, 125, 255, 300, 510, ORDER - 1};

TEST(a_column_of_zeros_is_named)
{
    for (size_t s = 0; s < COUNT(solvers); s++)
        for (size_t k = 0; k < COUNT(places); k++) {
            describe_case("solver %zu, column %ld", s, places[k] + 1);
            const FLAG_Dim n = k % 2 == 0 ? ORDER : (ORDER + 15) / 16 * 16;
            const FLAG_Dim column = places[k] == ORDER - 1 ? n - 1 : places[k];
            const diagonals A = random_diagonals(n, 4, 4);
            FOR_EACH_IN_BAND (i, j, A)
                *band_at(A, i, j) *= j != column;
            assert_failure(attempt(solvers[s], any_type(), A), FLAG_ERROR_SINGULAR, column + 1);
        }
}

TEST(a_row_that_is_zero_or_not_finite_is_named)
{
    static const double factors[] = {0, NAN, INFINITY};
    for (size_t k = 0; k < COUNT(places); k++) {
        const double factor = factors[k % COUNT(factors)];
        describe_case("row %ld times %g", places[k] + 1, factor);
        const diagonals A = random_diagonals(ORDER, 4, 4);
        FOR_EACH_IN_BAND (i, j, A)
            if (i == places[k] && (factor == 0 || i == j))
                *band_at(A, i, j) = factor;
        assert_failure(attempt(partitioned, any_type(), A), FLAG_ERROR_SINGULAR, places[k] + 1);
        if (!isinf(factor))
            assert_error(attempt(FLAG_Band_solve, any_type(), A), FLAG_ERROR_SINGULAR,
                         "FLAG_Band_solve:");
    }
    assert_error(attempt(partitioned, FLAG_DOUBLE, tridiagonal(50, NAN, NAN)), FLAG_ERROR_SINGULAR,
                 "FLAG_Band_solve_partitioned:", "column 1");
}

TEST(nan_in_one_right_hand_side_spares_the_others)
{
    const diagonals A = random_diagonals(ORDER, 2, 2);
    const dense B = random_real(ORDER, 2), X = solution(partitioned, PLAIN, A, B);
    const operand *Y = place(FLAG_DOUBLE, ALIGNED_COLUMNS, B);
    assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(Y->view, 77, 1, 1, 1)));
    assert_error(partitioned(PLAIN, place_diagonals(FLAG_DOUBLE, A), Y->view, Y->view),
                 FLAG_ERROR_SINGULAR, "FLAG_Band_solve_partitioned");
    const dense found = fetch(Y);
    assert_that(distance(window(found, 0, 0, ORDER, 1), window(X, 0, 0, ORDER, 1)) == 0);
    assert_that(isnan(creal(at(found, 77, 1)->value)));
}

/* ---- The runtime ---- */

TEST(repeated_solves_give_the_same_bits)
{
    const diagonals A = random_diagonals(on_gpu() ? 100000 : ORDER, 9, 9);
    const FLAG_Obj band = place_diagonals(FLAG_DOUBLE, A);
    const FLAG_Obj B = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_real(A.size.n, 2))->view;
    const FLAG_Obj X = duplicate(B), Y = duplicate(B);
    assert_success(partitioned(PLAIN, band, B, X));
    for (int run = 0; run < 10; run++) {
        assert_success(partitioned(PLAIN, band, B, Y));
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, X, Y));
        assert_that(norm_by(FLAG_Norm1, Y) == 0);
    }
}

TEST(each_request_for_memory_can_fail)
{
    const diagonals A = random_diagonals(on_gpu() ? 5000 : 100, 3, 3); /* a short one needs none */
    const FLAG_Obj band = place_diagonals(FLAG_DOUBLE, A);
    const operand *B = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_real(A.size.n, 1));
    const FLAG_Obj X = duplicate(B->view);
    for (size_t s = 0; s < COUNT(solvers); s++) {
        ledger_open(NO_REFUSAL);
        assert_success(solvers[s](PLAIN, band, B->view, X));
        const long requests = ledger_close().requests;
        assert_that(requests > 0);
        for (long refused = 0; refused < requests; refused++) {
            describe_case("solver %zu, request %ld", s, refused);
            ledger_open(refused);
            const FLAG_Error error = solvers[s](PLAIN, band, B->view, X);
            ledger_close();
            assert_error(error, FLAG_ERROR_MEMORY, "FLAG_"); /* or a call inside it */
        }
        assert_success(solvers[s](PLAIN, band, B->view, X));
        assert_that(band_backward_error(PLAIN, A, contents(X), B->value, false) <=
                    THRESHOLD * epsilon(FLAG_DOUBLE) / 2);
    }
}

TEST(an_asynchronous_solve_leaves_its_failure_to_the_wait)
{
    const diagonals A = tridiagonal(ORDER, 0, 2);
    *band_at(A, 200, 200) = 0;
    const FLAG_Obj band = place_diagonals(FLAG_DOUBLE, A);
    const FLAG_Obj X = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_real(ORDER, 1))->view;
    assert_success(FLAG_Set_async(true));
    for (size_t s = 0; s < COUNT(solvers); s++) {
        assert_success(solvers[s](PLAIN, band, X, X));
        assert_failure(FLAG_Sync(), FLAG_ERROR_SINGULAR, 201);
    }
}

#ifdef FLAG_WITH_CUDA
typedef struct equations {
    FLAG_Obj A, B, X;
} equations;

static void draw(equations e)
{
    assert_success(FLAG_Band_random(e.A));
    assert_success(FLAG_Random_matrix(e.B));
}

static equations drawn(FLAG_Dim n, FLAG_Dim half)
{
    const equations e = {scratch_band(FLAG_DOUBLE, n, n, half, half),
                         scratch_object(FLAG_DOUBLE, n, 1), scratch_object(FLAG_DOUBLE, n, 1)};
    draw(e);
    return e;
}

/* Turns B into the residual. */
static void check_on_device(equations e)
{
    assert_success(FLAG_Gbmm(PLAIN, FLAG_MINUS_ONE, e.A, e.X, FLAG_ONE, e.B));
    assert_that(norm_by(FLAG_Norm1, e.B) <= THRESHOLD * epsilon(FLAG_DOUBLE) / 2 *
                                                norm_by(FLAG_Band_norm1, e.A) *
                                                norm_by(FLAG_Norm1, e.X));
}

TEST(the_longest_systems_take_little_memory)
{
    static const FLAG_Dim shapes[][2] = {{1000000, 1}, {1000000, 8}, {200000, 32}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        describe_case("n %ld, half-width %ld", shapes[k][0], shapes[k][1]);
        const equations e = drawn(shapes[k][0], shapes[k][1]);
        ledger_open(NO_REFUSAL);
        const FLAG_Error error = FLAG_Band_solve(PLAIN, e.A, e.B, e.X);
        const ledger account = ledger_close();
        assert_success(error);
        assert_that((size_t)account.requests * account.largest_bytes < 250000000);
        check_on_device(e);
        scratch_release();
    }
}

TEST(a_captured_solve_replays_on_new_data)
{
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    const equations e = drawn(20000, 8);
    assert_success(FLAG_Band_solve(PLAIN, e.A, e.B, e.X));

    cudaStream_t stream = FLAG_Get_stream();
    begin_capture(stream);
    cudaGraphExec_t runnable = end_capture(stream, FLAG_Band_solve(PLAIN, e.A, e.B, e.X));

    for (FLAG_Dim replay = 0; replay < 3; replay++) {
        describe_case("replay %ld", replay);
        draw(e);
        assert_cuda(cudaGraphLaunch(runnable, stream));
        assert_success(FLAG_Sync());
        check_on_device(e);

        const FLAG_Dim column = 100 + 7000 * replay;
        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(e.A, column - 9, column - 1, 17, 1)));
        assert_cuda(cudaGraphLaunch(runnable, stream));
        assert_failure(FLAG_Sync(), FLAG_ERROR_SINGULAR, column);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(zeros_on_the_diagonal_do_no_harm),
        library_test(the_shooting_matrix_is_solved_stably),
        library_test(a_matrix_of_extreme_scale_is_solved),
        library_test(powers_of_two_on_the_rows_change_no_bit),
        library_test(a_penalty_spoils_no_other_equation),
        library_test(columns_whose_squares_underflow_are_solved),
        library_test(a_column_of_zeros_is_named),
        library_test(a_row_that_is_zero_or_not_finite_is_named),
        library_test(nan_in_one_right_hand_side_spares_the_others),
        library_test(repeated_solves_give_the_same_bits),
        library_test(each_request_for_memory_can_fail),
        library_test(an_asynchronous_solve_leaves_its_failure_to_the_wait),
        gpu_test(the_longest_systems_take_little_memory),
        gpu_test(a_captured_solve_replays_on_new_data),
    };
    return RUN_TESTS(tests, argc, argv);
}
