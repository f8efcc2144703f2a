/* Conjugate gradients on dense and sparse matrices, bands and operators, by every kernel. */
#include <math.h>
#include <stdlib.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/sparse.h"

static const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
static const FLAG_Preconditioner plain = FLAG_NO_PRECONDITIONER;
enum { NO_LIMIT = FLAG_CG_DEFAULT_LIMIT };

typedef struct outcome {
    FLAG_Error error;
    FLAG_Dim steps;
    double residual;
    dense x;
} outcome;

/* A Hermitian band whose diagonal does not dominate, with a condition below 20. */
static dense definite_band(FLAG_Dim n, FLAG_Dim width, FLAG_Datatype type)
{
    const dense A = band_of(width, width, hermitian(lower, random_dense(n, n)));
    const double terms = fmin(2 * (double)width + 1, (double)n);
    return with_diagonal((is_complex(type) ? 2 : 1.4) * sqrt(terms) + 1, A);
}

static FLAG_Obj object_of(FLAG_Datatype type, dense A)
{
    return place(type, ODD_COLUMNS, A)->view;
}

/* From a guess of zeros. */
static outcome solve(FLAG_Preconditioner how, FLAG_Obj A, dense b, double tolerance, FLAG_Dim limit)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const operand *x = place(type, ODD_COLUMNS, filled(b.m, 1, 0));
    outcome o = {0};
    o.error = FLAG_CG(lower, how, A, object_of(type, b), x->view, tolerance, limit, &o.steps,
                      &o.residual);
    o.x = contents(x->view);
    return o;
}

static double relative_residual(dense A, dense x, dense b)
{
    return frobenius_norm(difference(b, product(A, x))) / frobenius_norm(b);
}

/* Solves with the object, which holds the `uplo` half of the whole A, from a random guess. */
static void check_solve(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Obj object, dense A)
{
    const double tolerance = 500 * epsilon(type);
    const bool as_rows = chance_coin();
    const FLAG_Trans trans = as_rows ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const operand *b = place(type, any_layout(), op(trans, random_dense(A.m, 1)));
    const operand *x = place(type, any_layout(), op(trans, scaled(0.1, random_dense(A.m, 1))));
    FLAG_Dim steps = -1;
    double claimed = NAN;
    assert_success(FLAG_CG(uplo, chance_coin() ? plain : FLAG_JACOBI, object, b->view, x->view,
                           tolerance, NO_LIMIT, &steps, &claimed));
    assert_close("b", type, fetch(b), b->value);
    if (A.m == 0)
        return;
    const double actual = relative_residual(A, op(trans, fetch(x)), op(trans, b->value));
    assert_that(claimed <= tolerance && fabs(actual - claimed) <= THRESHOLD * epsilon(type));
    assert_that(steps >= 1 && steps <= 80); /* steepest descent would take far more */
}

static void check_dense(FLAG_Datatype type, FLAG_Dim n)
{
    const FLAG_Uplo uplo = chance_coin() ? lower : FLAG_UPPER_TRIANGULAR;
    const layout where = any_layout();
    describe_case("%s, order %ld, uplo %d, %s", type_name(type), n, uplo, layout_name(where));
    const dense half = triangle_only(uplo, definite_band(n, n, type));
    for (FLAG_Dim i = 0; i < n; i++)
        at(half, i, i)->value += 0.5 * I; /* which must not count */
    const operand *A = place(type, where, half);
    check_solve(type, uplo, A->view, hermitian(uplo, A->value));
    fetch(A);
    scratch_release();
}

TEST(dense_systems_of_every_size_are_solved)
{
    static const FLAG_Dim orders[] = {0, 1, 2, 17, 31, 32, 33, 63, 64, 65, 129, 200, 391};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < 2 * COUNT(orders); k++)
            check_dense(type, orders[k / 2]);
}

/* The other triangle, and the imaginary parts on the diagonal, must not count. */
TEST(sparse_systems_are_solved_from_one_triangle)
{
    static const FLAG_Dim orders[] = {0, 1, 2, 65, 300};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(orders); k++)
            FOR_EACH_UPLO (uplo) {
                describe_case("%s, order %ld, uplo %d", type_name(type), orders[k], uplo);
                const dense A = with_diagonal(6 + 0.5 * I, random_sparse(orders[k], orders[k], 3));
                const FLAG_Obj object = sparse_object(type, A);
                check_solve(type, uplo, object, hermitian(uplo, A));
                scratch_release();
            }
}

TEST(a_sparse_diagonal_preconditions_and_one_with_a_gap_is_not_definite)
{
    const dense b = MATRIX(3, 1, 1, 1, 1);
    const FLAG_Obj D = sparse_object(FLAG_DOUBLE, MATRIX(3, 3, 1, 0, 0, 0, 64, 0, 0, 0, 4096));
    const outcome o = solve(FLAG_JACOBI, D, b, 1e-12, NO_LIMIT);
    assert_that(o.error == FLAG_SUCCESS && o.steps == 1);
    assert_that(distance(o.x, MATRIX(3, 1, 1, 0x1p-6, 0x1p-12)) < 1e-15);
    const FLAG_Obj G = sparse_object(FLAG_DOUBLE, MATRIX(3, 3, 1, 0, 0, 0, 0, 0, 0, 0, 1));
    assert_error(solve(FLAG_JACOBI, G, b, 1e-12, NO_LIMIT).error, FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                 "broke down");
}

TEST(bands_of_every_width_are_solved)
{
    static const FLAG_Dim shapes[][2] = {{1, 0},    {70, 0},   {200, 1},   {130, 63},
                                         {200, 64}, {200, 65}, {330, 140}, {90, 89}};
    for (size_t k = 0; k < COUNT(shapes); k++)
        FOR_EACH_UPLO (uplo)
            FOR_EACH_STORAGE (storage) {
                const FLAG_Dim n = shapes[k][0], width = shapes[k][1];
                const FLAG_Datatype type = any_type();
                describe_case("%s, order %ld, width %ld, uplo %d, %s", type_name(type), n, width,
                              uplo, storage_name(storage));
                const dense A = place(type, HOST_COLUMNS, definite_band(n, width, type))->value;
                const FLAG_Dim other = chance_coin() ? 0 : width;
                const FLAG_Obj band =
                    place_band(type, storage, uplo == lower ? width : other,
                               uplo == lower ? other : width, triangle_only(uplo, A));
                check_solve(type, uplo, band, A);
                const operand *in_host = place(type, HOST_ROWS, band_within(width, width, A, NAN));
                check_solve(type, uplo, FLAG_Obj_as_band(in_host->view, width, width), A);
                scratch_release();
            }
}

/* They need several tiles for each warp of a GPU, or several rows for each thread. */
TEST(large_systems_are_solved_with_the_same_bits_each_time)
{
    const FLAG_Dim order = on_gpu() ? 4500 : 500, length = on_gpu() ? 300001 : 3001;
    for (int k = 0; k < 4; k++) {
        const FLAG_Datatype type = k % 2 ? FLAG_COMPLEX : FLAG_DOUBLE;
        const FLAG_Dim n = k < 2 ? order : length;
        const FLAG_Obj A =
            k < 2 ? positive_definite_object(type, n) : scratch_band(type, n, n, 2, 2);
        const FLAG_Obj b = scratch_object(type, n, 1), x = scratch_object(type, n, 2);
        for (FLAG_Dim width = 2; width >= 0 && k >= 2; width -= 2) {
            double complex *values = scratch_memory(5 * (size_t)n * sizeof *values);
            for (FLAG_Dim i = 0; i < 5 * n; i++)
                store(type, values, i, width == 0 ? 5 + chance_real() : -1);
            assert_success(FLAG_Copy_buffer_to_band(width, width, values, 5, A));
        }
        assert_success(FLAG_Random_matrix(b));
        assert_success(FLAG_Set(FLAG_ZERO, x));
        const FLAG_Obj first = FLAG_Obj_view(x, 0, 0, n, 1), second = FLAG_Obj_view(x, 0, 1, n, 1);
        const double tolerance = 500 * epsilon(type), size = norm_by(FLAG_Nrm2, b);
        assert_success(FLAG_CG(lower, FLAG_JACOBI, A, b, first, tolerance, NO_LIMIT, NULL, NULL));
        assert_success(FLAG_CG(lower, FLAG_JACOBI, A, b, second, tolerance, NO_LIMIT, NULL, NULL));
        assert_success((k < 2 ? FLAG_Gemv : FLAG_Gbmv)(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, first,
                                                       FLAG_ONE, b));
        assert_that(norm_by(FLAG_Nrm2, b) <= 1.1 * tolerance * size);
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, first, second));
        assert_that(norm_by(FLAG_Nrm2, second) == 0);
        scratch_release();
    }
}

TEST(every_choice_of_kernels_solves)
{
    static const int threads[] = {1, 7, 32, 100, 1024};
    for (FLAG_CG_gemv gemv = FLAG_CG_GEMV_BLAS; gemv <= FLAG_CG_GEMV_SHARED; gemv++)
        for (FLAG_CG_dot dot = FLAG_CG_DOT_BLAS; dot <= FLAG_CG_DOT_REDUCED; dot++)
            FOR_EACH_TYPE (type) {
                assert_success(FLAG_Set_CG_kernels(gemv, dot, CHANCE_PICK(threads)));
                check_dense(type, type == FLAG_FLOAT ? 1 : chance_between(40, 140));
            }
}

TEST(the_fused_steps_leave_everything_on_the_device)
{
    const FLAG_Dim n = 300;
    const FLAG_Obj A = object_of(FLAG_DOUBLE, definite_band(n, n, FLAG_DOUBLE));
    const FLAG_Obj b = object_of(FLAG_DOUBLE, random_dense(n, 1));
    for (FLAG_CG_gemv gemv = FLAG_CG_GEMV_FUSED; gemv <= FLAG_CG_GEMV_BLAS; gemv++) {
        const FLAG_Obj x = object_of(FLAG_DOUBLE, filled(n, 1, 0));
        FLAG_Dim steps = 0;
        assert_success(FLAG_Set_CG_kernels(gemv, FLAG_CG_DOT_BLAS, 1));
        assert_success(FLAG_Reset_counts());
        assert_success(FLAG_CG(lower, FLAG_JACOBI, A, b, x, 1e-12, NO_LIMIT, &steps, NULL));
        assert_that(steps > 20 && FLAG_Get_count(FLAG_COUNT_UPLOADS) == 0);
        assert_that(gemv == FLAG_CG_GEMV_FUSED ? FLAG_Get_count(FLAG_COUNT_BYTES_DOWN) <= 48
                                               : FLAG_Get_count(FLAG_COUNT_DOWNLOADS) > 2 * steps);
    }
}

/* ---- Convergence, by the fused steps and by the textbook's ---- */

#define FOR_EACH_ITERATION(gemv)                                                                   \
    for (FLAG_CG_gemv gemv = FLAG_CG_GEMV_FUSED;                                                   \
         (gemv) <= FLAG_CG_GEMV_BLAS &&                                                            \
         FLAG_Set_CG_kernels(gemv, FLAG_CG_DOT_BLAS, 1) == FLAG_SUCCESS;                           \
         (gemv)++)

static dense diagonal_of(FLAG_Dim n, FLAG_Dim distinct)
{
    const dense A = filled(n, n, 0);
    for (FLAG_Dim i = 0; i < n; i++)
        at(A, i, i)->value = 1 + (double)(i % distinct);
    return A;
}

TEST(there_is_a_step_for_each_distinct_eigenvalue)
{
    const FLAG_Obj A = object_of(FLAG_DOUBLE, diagonal_of(100, 5));
    FOR_EACH_ITERATION (gemv) {
        assert_int_equal(solve(plain, A, random_dense(100, 1), 1e-12, NO_LIMIT).steps, 5);
        assert_int_equal(solve(FLAG_JACOBI, A, random_dense(100, 1), 1e-12, NO_LIMIT).steps, 1);
        assert_success(FLAG_Status());
    }
}

TEST(the_limit_leaves_the_last_iterate)
{
    const dense A = diagonal_of(2, 2), b = filled(2, 1, 1);
    FOR_EACH_ITERATION (gemv) {
        const outcome o = solve(plain, object_of(FLAG_DOUBLE, A), b, 1e-9, 1);
        assert_error(o.error, FLAG_ERROR_NO_CONVERGENCE, "FLAG_CG", "after 1 steps", "limit");
        assert_that(o.steps == 1 && fabs(o.residual - 1.0 / 3) < 1e-15);
        assert_close("x", FLAG_DOUBLE, o.x, scaled(2.0 / 3, b));
    }
}

TEST(a_good_guess_takes_no_step)
{
    const FLAG_Obj A = object_of(FLAG_DOUBLE, MATRIX(2, 2, 4, 1, 1, 3));
    const FLAG_Obj b = object_of(FLAG_DOUBLE, MATRIX(2, 1, 6, 7));
    const FLAG_Obj x = object_of(FLAG_DOUBLE, MATRIX(2, 1, 1, 2));
    FLAG_Dim steps = -1;
    assert_success(FLAG_CG(lower, plain, A, b, x, 0, 0, &steps, NULL));
    assert_int_equal(steps, 0);
    assert_close("x", FLAG_DOUBLE, contents(x), MATRIX(2, 1, 1, 2));

    assert_success(FLAG_Set(FLAG_ZERO, b));
    assert_success(FLAG_CG(lower, plain, A, b, x, 1e-9, NO_LIMIT, &steps, NULL));
    assert_int_equal(steps, 0);
    assert_close("x", FLAG_DOUBLE, contents(x), filled(2, 1, 0));
}

/* The recurrence sinks to any level. With b of ones, x is near 1e7 and the truth cannot follow. */
TEST(success_on_the_hilbert_matrix_is_the_truth)
{
    const dense H = filled(10, 10, 0), ones = filled(10, 1, 1);
    FOR_EACH_ENTRY (i, j, H)
        at(H, i, j)->value = 1 / (double)(i + j + 1);
    FOR_EACH_ITERATION (gemv) {
        const outcome hard = solve(plain, object_of(FLAG_DOUBLE, H), ones, 1e-14, 100000);
        assert_error(hard.error, FLAG_ERROR_NO_CONVERGENCE, "rounding errors");
        assert_that(hard.residual > 1e-14 && relative_residual(H, hard.x, ones) < 1e-8);

        const outcome easy =
            solve(plain, object_of(FLAG_DOUBLE, H), product(H, ones), 1e-14, NO_LIMIT);
        assert_success(easy.error);
        assert_that(relative_residual(H, easy.x, product(H, ones)) <= 1.05e-14);
    }
}

TEST(an_indefinite_matrix_breaks_down)
{
    const dense matrices[] = {MATRIX(2, 2, 1, 0, 0, -1), MATRIX(2, 2, 2, 0, 0, -1), filled(2, 2, 0),
                              MATRIX(2, 2, 1, 4, 4, 2)};
    FOR_EACH_ITERATION (gemv)
        for (size_t k = 0; k < 2 * COUNT(matrices); k++) {
            const outcome o =
                solve(k % 2 ? FLAG_JACOBI : plain, object_of(any_type(), matrices[k / 2]),
                      filled(2, 1, 1), 1e-5, NO_LIMIT);
            assert_error(o.error, FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_CG", "broke down");
            assert_that(isfinite(max_norm(o.x)));
        }
}

TEST(the_scales_of_a_and_b_do_not_matter)
{
    static const double scales[][2] = {{1, 1e200}, {1, 1e-200}, {1e200, 1e200}, {1e-200, 1e-200}};
    const dense A = definite_band(40, 40, FLAG_DOUBLE), b = random_dense(40, 1);
    FOR_EACH_ITERATION (gemv)
        for (size_t k = 0; k < 2 * COUNT(scales); k++) {
            const double *s = scales[k / 2];
            const outcome o =
                solve(k % 2 ? FLAG_JACOBI : plain, object_of(FLAG_DOUBLE, scaled(s[0], A)),
                      scaled(s[1], b), 1e-13, NO_LIMIT);
            assert_success(o.error);
            assert_that(o.residual > 0);
            assert_that(relative_residual(place(FLAG_DOUBLE, HOST_ROWS, A)->value,
                                          scaled(s[0] / s[1], o.x),
                                          place(FLAG_DOUBLE, HOST_ROWS, b)->value) < 2e-13);
        }
}

/* ---- Operators ---- */

typedef struct matrix {
    FLAG_Obj A;
    int calls, failing_call;
} matrix;

static FLAG_Error multiply(FLAG_Obj x, FLAG_Obj y, void *data)
{
    matrix *m = data;
    if (++m->calls == m->failing_call)
        return FLAG_ERROR_FILE;
    return FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, m->A, x, FLAG_ZERO, y);
}

TEST(an_operator_takes_the_steps_of_its_matrix)
{
    const FLAG_Dim n = 300;
    FOR_EACH_TYPE (type)
        for (FLAG_Preconditioner how = plain; how <= FLAG_JACOBI; how++) {
            const dense whole = sum(definite_band(n, n, type), diagonal_of(n, n)),
                        d = filled(n, 1, 0);
            for (FLAG_Dim i = 0; i < n; i++)
                *at(d, i, 0) = *at(whole, i, i);
            const operand *A = place(type, ODD_COLUMNS, whole);
            const operand *b = place(type, any_layout(), random_dense(n, 1));
            const FLAG_Obj x = object_of(type, filled(n, 1, 0)),
                           D = place(type, any_layout(), d)->view;
            const double tolerance = 500 * epsilon(type);
            matrix m = {.A = A->view};
            FLAG_Dim steps = 0;
            assert_success(FLAG_CG_operator(multiply, &m, how == plain ? NULL : &D, b->view, x,
                                            tolerance, NO_LIMIT, &steps, NULL));
            assert_that(relative_residual(A->value, contents(x), b->value) <= 1.1 * tolerance);
            assert_that(labs(steps - solve(how, A->view, b->value, tolerance, NO_LIMIT).steps) <=
                        2);
            assert_that(m.calls >= steps + 2 && m.calls < steps + 20);
            scratch_release();
        }
}

TEST(an_operator_that_fails_ends_the_solve)
{
    const FLAG_Obj b = object_of(FLAG_DOUBLE, random_dense(30, 1));
    const FLAG_Obj x = object_of(FLAG_DOUBLE, filled(30, 1, 7));
    matrix m = {object_of(FLAG_DOUBLE, diagonal_of(30, 30)), .failing_call = 3};
    assert_error(FLAG_CG_operator(multiply, &m, NULL, b, x, 1e-9, NO_LIMIT, NULL, NULL),
                 FLAG_ERROR_FILE, "FLAG_CG_operator", "the operator failed");
    assert_int_equal(m.calls, 3);
    m = (matrix){.A = b};
    assert_error(FLAG_CG_operator(multiply, &m, NULL, b, x, 1e-9, NO_LIMIT, NULL, NULL),
                 FLAG_ERROR_SHAPE, "FLAG_Gemv");
    assert_close("x", FLAG_DOUBLE, contents(x), filled(30, 1, 7));
}

/* ---- Bad input ---- */

static FLAG_Error cg(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, double tolerance)
{
    return FLAG_CG(lower, plain, A, b, x, tolerance, NO_LIMIT, NULL, NULL);
}

TEST(bad_arguments_are_refused_before_any_write)
{
    const FLAG_Error bad = FLAG_ERROR_ARGUMENT;
    const FLAG_Obj A = object_of(FLAG_DOUBLE, diagonal_of(3, 3));
    const FLAG_Obj b = object_of(FLAG_DOUBLE, filled(3, 1, 1)), two = FLAG_Obj_view(b, 0, 0, 2, 1);
    const FLAG_Obj x = object_of(FLAG_DOUBLE, filled(3, 1, 7));
    assert_error(cg(FLAG_Obj_view(A, 0, 0, 3, 2), b, x, 0), FLAG_ERROR_SHAPE, "square");
    assert_error(cg(FLAG_Obj_view(A, 0, 0, 2, 2), b, x, 0), FLAG_ERROR_SHAPE, "order of A");
    assert_error(cg(A, two, x, 0), FLAG_ERROR_SHAPE, "as long as b");
    assert_error(cg(A, object_of(FLAG_FLOAT, filled(3, 1, 1)), x, 0), FLAG_ERROR_TYPE, "b is");
    assert_error(cg(scratch_batch(FLAG_DOUBLE, 3, 3, 2), b, x, 0), FLAG_ERROR_OBJECT, "batch");
    assert_error(cg(A, x, x, 0), bad, "x overlaps b");
    assert_error(cg(A, b, FLAG_Obj_view(A, 0, 0, 3, 1), 0), bad, "x overlaps A");
    assert_error(cg(A, b, x, NAN), bad, "tolerance");
    assert_error(cg(A, object_of(FLAG_DOUBLE, filled(3, 1, INFINITY)), x, 0), bad, "infinity");
    assert_error(cg(object_of(FLAG_DOUBLE, filled(3, 3, NAN)), b, x, 0), bad, "NaN");
    assert_error(FLAG_CG(lower, (FLAG_Preconditioner)lower, A, b, x, 0, 0, NULL, NULL), bad,
                 "preconditioner");
    assert_error(FLAG_CG_operator(NULL, NULL, NULL, b, x, 0, 0, NULL, NULL), bad, "apply");
    assert_error(FLAG_CG_operator(multiply, NULL, &two, b, x, 0, 0, NULL, NULL), FLAG_ERROR_SHAPE,
                 "diagonal");
    assert_error(FLAG_Set_CG_kernels(FLAG_CG_GEMV_BY_ROW, FLAG_CG_DOT_ATOMIC, 1025), bad,
                 "threads");
    assert_error(FLAG_Set_CG_kernels((FLAG_CG_gemv)FLAG_CG_DOT_BLAS, FLAG_CG_DOT_BLAS, 1), bad,
                 "gemv");
    assert_close("x", FLAG_DOUBLE, contents(x), filled(3, 1, 7));
}

/* One descent gains no more digits than a double has. */
TEST(a_distant_guess_takes_several_descents)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 2, 2), b = scratch_object(FLAG_DOUBLE, 2, 1),
                   x = scratch_object(FLAG_DOUBLE, 2, 1);
    double found[2] = {1e30, -3e30};
    assert_success(FLAG_Obj_set_from_buffer((double[]){2, 1, 1, 3}, &A));
    assert_success(FLAG_Obj_set_from_buffer((double[]){3, 4}, &b));
    assert_success(FLAG_Obj_set_from_buffer(found, &x));
    assert_success(FLAG_CG(FLAG_LOWER_TRIANGULAR, FLAG_NO_PRECONDITIONER, A, b, x, 1e-12,
                           FLAG_CG_DEFAULT_LIMIT, NULL, NULL));
    assert_success(FLAG_get_from_Obj(&x, found));
    assert_that(fabs(found[0] - 1) < 1e-11 && fabs(found[1] - 1) < 1e-11);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(dense_systems_of_every_size_are_solved),
        library_test(sparse_systems_are_solved_from_one_triangle),
        library_test(a_sparse_diagonal_preconditions_and_one_with_a_gap_is_not_definite),
        library_test(bands_of_every_width_are_solved),
        library_test(large_systems_are_solved_with_the_same_bits_each_time),
        library_test(every_choice_of_kernels_solves),
        library_test(the_fused_steps_leave_everything_on_the_device),
        library_test(there_is_a_step_for_each_distinct_eigenvalue),
        library_test(the_limit_leaves_the_last_iterate),
        library_test(a_good_guess_takes_no_step),
        library_test(success_on_the_hilbert_matrix_is_the_truth),
        library_test(an_indefinite_matrix_breaks_down),
        library_test(the_scales_of_a_and_b_do_not_matter),
        library_test(an_operator_takes_the_steps_of_its_matrix),
        library_test(an_operator_that_fails_ends_the_solve),
        library_test(bad_arguments_are_refused_before_any_write),
        library_test(a_distant_guess_takes_several_descents),
    };
    return RUN_TESTS(tests, argc, argv);
}
