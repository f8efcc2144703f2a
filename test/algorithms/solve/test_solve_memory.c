/* The workspace of the calls of solve.h and lstsq.h: how much they take, and that they cope without
   it. */
#include <string.h>

#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/harness.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

enum { ORDER = 6 };

typedef struct operands {
    FLAG_Obj A, F, p, B, X;
} operands;

typedef FLAG_Error job(const operands *s);

static FLAG_Error solve_in_place(const operands *s)
{
    return FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, s->A, s->X, s->X, NULL);
}

static FLAG_Error solve_by_lu(const operands *s)
{
    return FLAG_Solve(FLAG_METHOD_LU, FLAG_REFINE, s->A, s->B, s->X, NULL);
}

static FLAG_Error estimate(const operands *s)
{
    double rcond = 0;
    return FLAG_Triangular_rcond(FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_UNIT_DIAG, s->F,
                                 &rcond);
}

static FLAG_Error invert(const operands *s)
{
    return FLAG_LU_piv_inverse(s->F, s->p);
}

static FLAG_Error factor_with_pivoting(const operands *s)
{
    return FLAG_QR_piv(s->F, FLAG_Obj_view(s->X, 0, 0, ORDER, 1), s->p, 0.999, NULL);
}

/* On the first rows and columns of F. */
static FLAG_Error fit(const operands *s, FLAG_Dim m, FLAG_Dim n, double tolerance)
{
    const FLAG_Obj norm = FLAG_Obj_view(s->X, 0, 1, 1, 1);
    return FLAG_Lstsq(FLAG_Obj_view(s->F, 0, 0, m, n), FLAG_Obj_view(s->B, 0, 0, m, 1),
                      FLAG_Obj_view(s->X, 0, 0, n, 1), tolerance, NULL, &norm);
}

static FLAG_Error solve_by_qr(const operands *s)
{
    return FLAG_Solve(FLAG_METHOD_QR, FLAG_NO_REFINE, s->A, s->B, s->X, NULL);
}

static FLAG_Error fit_wide(const operands *s)
{
    return fit(s, 2, 3, FLAG_RANK_TOLERANCE);
}

static FLAG_Error fit_tall_of_rank_one(const operands *s)
{
    FLAG_Set(FLAG_ONE, s->F);
    return fit(s, 3, 2, FLAG_RANK_TOLERANCE);
}

/* Its rows differ in scale. */
static FLAG_Error fit_wide_of_rank_one(const operands *s)
{
    FLAG_Set(FLAG_ONE, s->F);
    FLAG_Set(FLAG_Scalar(100), FLAG_Obj_view(s->F, 0, 0, 1, 3));
    FLAG_Set(FLAG_Scalar(1.1), FLAG_Obj_view(s->F, 1, 0, 1, 1));
    return fit(s, 2, 3, 0.1);
}

/* Its short row has a short column to itself, so both scalings are tried. */
static FLAG_Error fit_wide_with_a_short_row(const operands *s)
{
    FLAG_Set(FLAG_Scalar(0.3), s->F);
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(s->F, 1, 0, 1, 2));
    FLAG_Set(FLAG_Scalar(1e-20), FLAG_Obj_view(s->F, 0, 2, 2, 1));
    return fit(s, 2, 3, FLAG_RANK_TOLERANCE);
}

static operands make_operands(FLAG_Dim n)
{
    operands s = {.A = positive_definite_object(FLAG_FLOAT, n)};
    s.F = duplicate(s.A);
    s.p = pivots_object(s.F);
    s.B = FLAG_Obj_view(s.A, 0, 0, n, 2);
    s.X = duplicate(s.B);
    assert_success(FLAG_LU_piv(s.F, s.p));
    return s;
}

TEST(each_allocation_fails_in_turn_and_nothing_leaks)
{
    job *const jobs[] = {solve_in_place,
                         solve_by_lu,
                         estimate,
                         invert,
                         factor_with_pivoting,
                         solve_by_qr,
                         fit_wide,
                         fit_tall_of_rank_one,
                         fit_wide_of_rank_one,
                         fit_wide_with_a_short_row};
    for (size_t k = 0; k < COUNT(jobs); k++) {
        for (long doomed = 0;; doomed++) {
            describe_case("job %zu, allocation %ld fails", k, doomed);
            const operands s = make_operands(ORDER);
            ledger_open(doomed);
            const FLAG_Error outcome = jobs[k](&s);
            if (ledger_close().requests <= doomed) {
                assert_success(outcome);
                assert_that(doomed > 0 || (on_gpu() && jobs[k] == invert)); /* in one launch */
                break;
            }
            assert_error(outcome, FLAG_ERROR_MEMORY, "FLAG_",
                         strstr(FLAG_Status_message(), "reflectors") ? "no memory" : "bytes");
            assert_success(jobs[k](&s));
            scratch_release();
        }
    }
}

TEST(the_inverse_takes_a_strip_of_columns_and_no_copy)
{
    enum { N = 1536, STRIP = 512 };
    const operands s = make_operands(N);
    ledger_open(NO_REFUSAL);
    const FLAG_Error outcome = invert(&s);
    assert_that(ledger_close().total_bytes <= sizeof(float[N][STRIP]));
    assert_success(outcome);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_allocation_fails_in_turn_and_nothing_leaks),
        library_test(the_inverse_takes_a_strip_of_columns_and_no_copy),
    };
    return RUN_TESTS(tests, argc, argv);
}
