/* FLAG_Solve on bands. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

/* A system, with its band rounded to the type. */
typedef struct problem {
    band_case c;
    const operand *B, *X;
    FLAG_Report report;
} problem;

static problem pose(FLAG_Datatype type, band_storage storage, diagonals A)
{
    const band_size size = A.size;
    describe_case("%s, %ld x %ld, kl %ld, ku %ld, %s", type_name(type), size.m, size.n, size.kl,
                  size.ku, storage_name(storage));
    problem s = {.c = place_case(BAND_LU, type, storage, A)};
    s.B = place(type, backend_layout(), random_dense(size.m, 2));
    s.X = place(type, backend_layout(), random_dense(size.n, 2));
    return s;
}

static FLAG_Error solve(problem *s, FLAG_Method way, FLAG_Refinement refinement)
{
    return FLAG_Solve(way, refinement, s->c.F, s->B->view, s->X->view, &s->report);
}

static double figure(const problem *s, FLAG_Figure which)
{
    return FLAG_Report_figure(&s->report, which);
}

static void check_solved(const problem *s, FLAG_Method way)
{
    const band_size size = s->c.A.size;
    assert_that(FLAG_Report_method(&s->report) == way);
    check_band_product(s->c.type, FLAG_NO_TRANSPOSE, s->c.A, fetch(s->X), s->B->value);
    assert_close("B", s->c.type, fetch(s->B), s->B->value);
    if (FLAG_Obj_is_band(s->c.F))
        assert_close("A", s->c.type, diagonals_of(s->c.F, size.kl, size.ku).rows, s->c.A.rows);
}

static bool was_called(const char *name)
{
    FOR_EACH_EVENT (k)
        if (strcmp(FLAG_Trace_event(k)->name, name) == 0)
            return true;
    return false;
}

static void trace_solve(problem *s, FLAG_Method way)
{
    assert_success(FLAG_Trace_start());
    assert_success(solve(s, way, FLAG_NO_REFINE));
    assert_success(FLAG_Trace_stop());
}

static const band_size sizes[] = {{1, 1, 0, 0}, {50, 50, 0, 3}, {90, 90, 1, 1}, {170, 170, 40, 9}};

TEST(every_method_has_a_band_form)
{
    for (FLAG_Method way = FLAG_METHOD_AUTO; way <= FLAG_METHOD_BAND; way++)
        for (size_t k = 0; k < COUNT(sizes); k++) {
            const factorization kind = way == FLAG_METHOD_CHOL ? BAND_CHOL : BAND_LU;
            problem s = pose(any_type(), any_storage(), regular_band(kind, sizes[k]));
            const bool refines = way != FLAG_METHOD_QR && chance_coin();
            assert_success(solve(&s, way, refines ? FLAG_REFINE : FLAG_NO_REFINE));
            check_solved(&s, way == FLAG_METHOD_AUTO ? FLAG_METHOD_BAND : way);
            assert_that(figure(&s, FLAG_FIGURE_RCOND) > 1e-3 && figure(&s, FLAG_FIGURE_RCOND) <= 1);
            assert_that((figure(&s, FLAG_FIGURE_BACKWARD_ERROR) <= 2 * epsilon(s.c.type)) ==
                        refines);
            scratch_release();
        }
}

TEST(an_empty_band)
{
    for (FLAG_Method way = FLAG_METHOD_AUTO; way <= FLAG_METHOD_BAND; way++) {
        problem s = pose(FLAG_DOUBLE, any_storage(), filled_band((band_size){0, 0, 0, 0}, 0));
        assert_success(solve(&s, way, FLAG_REFINE));
        assert_that(figure(&s, FLAG_FIGURE_RCOND) == 1);
    }
    problem s = pose(FLAG_DOUBLE, BAND_STORAGE, filled_band((band_size){0, 3, 0, 1}, 0));
    assert_success(solve(&s, FLAG_METHOD_AUTO, FLAG_NO_REFINE));
    assert_close("X", FLAG_DOUBLE, fetch(s.X), filled(3, 2, 0));
}

TEST(cholesky_is_for_hermitian_positive_definite_bands)
{
    enum { DEFINITE, INDEFINITE, SKEWED };
    FOR_EACH_TYPE (type)
        for (int matrix = DEFINITE; matrix <= SKEWED; matrix++) {
            const diagonals A = regular_band(BAND_CHOL, (band_size){80, 80, 6, 6});
            if (matrix != DEFINITE)
                *band_at(A, 60, matrix == SKEWED ? 66 : 60) = -9;
            problem s = pose(type, any_storage(), A);
            trace_solve(&s, FLAG_METHOD_AUTO);
            check_solved(&s, FLAG_METHOD_BAND);
            assert_that(was_called("FLAG_Band_Chol") == (matrix != SKEWED));
            assert_that(was_called("FLAG_Band_LU") == (matrix != DEFINITE));
            if (matrix == INDEFINITE)
                assert_failure(solve(&s, FLAG_METHOD_CHOL, FLAG_NO_REFINE),
                               FLAG_ERROR_NOT_POSITIVE_DEFINITE, 61);
            if (matrix == SKEWED)
                assert_error(solve(&s, FLAG_METHOD_CHOL, FLAG_NO_REFINE), FLAG_ERROR_ARGUMENT,
                             "Hermitian");
            scratch_release();
        }
}

/* The most rows that a panel had below its triangle. */
static FLAG_Dim tallest_panel(void)
{
    FLAG_Dim tallest = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (event->kind == FLAG_EVENT_LEAF && event->m - event->n > tallest)
            tallest = event->m - event->n;
    }
    return tallest;
}

/* A single element sets each width. A panel then has kl more rows than columns. */
TEST(the_widths_of_a_dense_matrix_are_found)
{
    static const FLAG_Dim widths[][2] = {{0, 0}, {0, 7}, {1, 0}, {33, 2}, {64, 299}};
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    for (size_t k = 0; k < COUNT(widths); k++) {
        const FLAG_Dim kl = widths[k][0], ku = widths[k][1];
        const diagonals A = filled_band((band_size){300, 300, kl, ku}, 0);
        for (FLAG_Dim j = 0; j < 300; j++)
            *band_at(A, j, j) = -2;
        *band_at(A, 299, 299 - kl) += 0.5;
        *band_at(A, 0, ku) += 0.5;
        problem s = pose(any_type(), BAND_STORAGE, A);
        s.c.F = place(s.c.type, any_layout(), unpacked_band(A))->view;
        trace_solve(&s, FLAG_METHOD_BAND);
        check_solved(&s, FLAG_METHOD_BAND);
        assert_that(tallest_panel() == kl);
        scratch_release();
    }
}

/* A GPU takes the longer length by the partitioned solver. */
static const FLAG_Dim lengths[] = {200, 6000};

TEST(long_bands_have_the_rcond_of_their_factors)
{
    FOR_EACH_TYPE (type) {
        problem s = pose(type, BAND_STORAGE, regular_band(BAND_LU, (band_size){6000, 6000, 3, 2}));
        assert_success(solve(&s, FLAG_METHOD_LU, FLAG_NO_REFINE));
        const double rcond = figure(&s, FLAG_FIGURE_RCOND);
        assert_success(FLAG_Set(FLAG_ZERO, s.X->view));
        trace_solve(&s, FLAG_METHOD_AUTO);
        check_solved(&s, FLAG_METHOD_BAND);
        assert_that(was_called("FLAG_Band_LU") != on_gpu());
        assert_that(fabs(log(figure(&s, FLAG_FIGURE_RCOND) / rcond)) <= log(3));
        assert_success(solve(&s, FLAG_METHOD_BAND, FLAG_REFINE));
        check_solved(&s, FLAG_METHOD_BAND);
        assert_that(figure(&s, FLAG_FIGURE_BACKWARD_ERROR) <= 2 * epsilon(type));
        scratch_release();
    }
}

static diagonals with_column_times(double factor, FLAG_Dim column, diagonals A)
{
    FOR_EACH_IN_BAND (i, j, A)
        *band_at(A, i, j) *= j == column ? factor : 1;
    return A;
}

TEST(a_singular_band_fails_at_its_column_and_leaves_x)
{
    static const double factors[] = {0, NAN};
    for (size_t k = 0; k < COUNT(lengths) * COUNT(factors); k++) {
        const FLAG_Dim n = lengths[k / 2];
        const diagonals A = regular_band(BAND_LU, (band_size){n, n, 2, 2});
        problem s = pose(any_type(), BAND_STORAGE, with_column_times(factors[k % 2], 150, A));
        assert_failure(solve(&s, FLAG_METHOD_AUTO, FLAG_REFINE), FLAG_ERROR_SINGULAR, 151);
        assert_that(FLAG_Report_method(&s.report) == FLAG_METHOD_BAND);
        assert_that(figure(&s, FLAG_FIGURE_RCOND) == 0);
        assert_close("X", s.c.type, fetch(s.X), s.X->value);
        scratch_release();
    }
}

TEST(an_ill_conditioned_band_is_solved_with_a_warning)
{
    for (size_t k = 0; k < COUNT(lengths); k++) {
        const diagonals A = regular_band(BAND_LU, (band_size){lengths[k], lengths[k], 2, 2});
        problem s = pose(FLAG_DOUBLE, BAND_STORAGE, with_column_times(0x1p-70, 150, A));
        assert_error(solve(&s, FLAG_METHOD_AUTO, FLAG_NO_REFINE), FLAG_WARNING_ILL_CONDITIONED,
                     "rcond");
        const dense X = fetch(s.X);
        assign(window(X, 150, 0, 1, 2), scaled(0x1p-70, window(X, 150, 0, 1, 2)));
        check_band_product(FLAG_DOUBLE, FLAG_NO_TRANSPOSE, with_column_times(0x1p70, 150, s.c.A), X,
                           s.B->value);
        scratch_release();
    }
}

/* ---- Least squares, against FLAG_Lstsq on a dense copy ---- */

static void check_like_dense(const problem *s, FLAG_Method way)
{
    const FLAG_Obj X = duplicate(s->X->view);
    FLAG_Dim rank = -1;
    assert_success(FLAG_Lstsq(place(s->c.type, ALIGNED_COLUMNS, unpacked_band(s->c.A))->view,
                              s->B->view, X, FLAG_RANK_TOLERANCE, &rank, NULL));
    assert_that(FLAG_Report_method(&s->report) == way);
    assert_that(figure(s, FLAG_FIGURE_RANK) == (double)rank);
    const dense expected = contents(X);
    assert_that(distance(fetch(s->X), expected) <=
                THRESHOLD * epsilon(s->c.type) * max_norm(expected));
}

TEST(rectangular_bands_of_full_rank_stay_bands)
{
    static const band_size shapes[] = {
        {90, 60, 3, 1}, {60, 90, 1, 3}, {130, 100, 30, 25}, {100, 104, 9, 40}};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(shapes); k++) {
            problem s = pose(type, any_storage(), regular_band(BAND_QR, shapes[k]));
            assert_success(solve(&s, k < 2 ? FLAG_METHOD_AUTO : FLAG_METHOD_BAND, FLAG_NO_REFINE));
            check_like_dense(&s, FLAG_METHOD_BAND);
            scratch_release();
        }
}

TEST(a_band_without_full_rank_is_made_dense_only_if_it_is_small)
{
    const diagonals small = regular_band(BAND_QR, (band_size){70, 60, 2, 2});
    problem s = pose(FLAG_DOUBLE, any_storage(), with_column_times(0, 30, small));
    assert_success(solve(&s, FLAG_METHOD_AUTO, FLAG_NO_REFINE));
    check_like_dense(&s, FLAG_METHOD_QR);

    const diagonals large = regular_band(BAND_QR, (band_size){9002, 9000, 2, 2});
    s = pose(FLAG_DOUBLE, BAND_STORAGE, with_column_times(0, 30, large));
    assert_error(solve(&s, FLAG_METHOD_AUTO, FLAG_NO_REFINE), FLAG_ERROR_SINGULAR, "lost rank");
    assert_close("X", FLAG_DOUBLE, fetch(s.X), s.X->value);
}

TEST(bad_arguments)
{
    const diagonals A = regular_band(BAND_QR, (band_size){20, 10, 2, 2});
    problem s = pose(FLAG_DOUBLE, FULL_STORAGE, with_column_times(INFINITY, 3, A));
    const FLAG_Obj b = s.B->view, inside = FLAG_Obj_view(s.c.frame, 1, 1, 10, 2);
    assert_error(solve(&s, FLAG_METHOD_AUTO, FLAG_NO_REFINE), FLAG_ERROR_ARGUMENT, "infinity");
    assert_error(solve(&s, FLAG_METHOD_LU, FLAG_NO_REFINE), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Solve(FLAG_METHOD_BAND, FLAG_NO_REFINE, s.c.F, b, b, NULL), FLAG_ERROR_SHAPE,
                 "X needs");
    assert_error(FLAG_Solve(FLAG_METHOD_BAND, FLAG_NO_REFINE, s.c.F, b, inside, NULL),
                 FLAG_ERROR_ARGUMENT, "X overlaps A");
    assert_error(FLAG_Solve(FLAG_METHOD_BAND, FLAG_NO_REFINE, (FLAG_Obj){{0}}, b, b, NULL),
                 FLAG_ERROR_OBJECT, "FLAG_Solve");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_method_has_a_band_form),
        library_test(an_empty_band),
        library_test(cholesky_is_for_hermitian_positive_definite_bands),
        library_test(the_widths_of_a_dense_matrix_are_found),
        library_test(long_bands_have_the_rcond_of_their_factors),
        library_test(a_singular_band_fails_at_its_column_and_leaves_x),
        library_test(an_ill_conditioned_band_is_solved_with_a_warning),
        library_test(rectangular_bands_of_full_rank_stay_bands),
        library_test(a_band_without_full_rank_is_made_dense_only_if_it_is_small),
        library_test(bad_arguments),
    };
    return RUN_TESTS(tests, argc, argv);
}
