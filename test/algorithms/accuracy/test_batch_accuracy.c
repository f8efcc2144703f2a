/* Condition estimates, refinement and determinants of batches. Each member must fare as the same
   matrix does alone, which other tests hold against the truth. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/factor/system.h"
#include "support/harness.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define PLAIN FLAG_NO_TRANSPOSE

enum { MEMBERS = MEMBER_KINDS };

typedef enum means { BY_LU, BY_CHOL, AS_TRIANGLE } means;

/* A member of each kind, with its factors. These keep no failure, so that each is reported. */
typedef struct systems {
    means by;
    FLAG_Datatype type;
    FLAG_Uplo uplo;
    FLAG_Trans trans;
    FLAG_Diag diag;
    FLAG_Obj A, F, p;
} systems;

static FLAG_Obj member(FLAG_Obj A, FLAG_Dim k)
{
    return FLAG_Obj_member(A, k);
}

static FLAG_Obj scalars(FLAG_Datatype type)
{
    return batch_in(any_layout(), type, 1, 1, MEMBERS);
}

static systems factored(means by, FLAG_Datatype type, FLAG_Dim n)
{
    describe_case("means %d, %s, order %ld", by, type_name(type), n);
    systems s = {.by = by, .type = type, .uplo = LOWER + chance_coin()};
    s.trans = PLAIN + chance_between(0, 3);
    s.diag = FLAG_NONUNIT_DIAG + (n < 10 && chance_coin());
    s.A = batch_in(any_layout(), type, n, n, MEMBERS);
    s.F = batch_in(any_layout(), type, n, n, MEMBERS);
    s.p = batch_in(any_layout(), FLAG_INT, n, 1, MEMBERS);
    for (member_kind kind = 0; kind < MEMBER_KINDS; kind++)
        set_member(s.A, kind, member_of_kind(kind, type, n));
    assert_success(FLAG_Copy(s.A, s.F));
    if (by != AS_TRIANGLE)
        assert_fails(by == BY_LU ? FLAG_LU_piv(s.F, s.p) : FLAG_Chol(s.uplo, s.F));
    assert_success(FLAG_Batch_status_clear(s.F));
    assert_success(FLAG_Set_async(chance_coin()));
    return s;
}

static void for_all_systems(means last, void (*check)(const systems *s))
{
    static const FLAG_Dim orders[] = {2, 7, 16, 17, 45, 150};
    for (means by = BY_LU; by <= last; by++)
        FOR_EACH_TYPE (type)
            for (size_t k = 0; k < COUNT(orders) - !on_gpu(); k++) {
                const systems s = factored(by, type, orders[k]);
                check(&s);
                assert_success(FLAG_Set_async(false));
                scratch_release();
            }
}

/* After a call on the batch, in which a member has failed. */
static void take_failure(FLAG_Error returned)
{
    assert_int_equal(FLAG_Get_async() ? FLAG_Sync() : returned, FLAG_ERROR_SINGULAR);
    assert_that(FLAG_Status_member() >= 0);
    FLAG_Status_clear();
}

static void assert_same_status(const systems *s, FLAG_Dim k, FLAG_Error alone)
{
    const FLAG_Dim index = FLAG_Status_index();
    FLAG_Status_clear();
    FLAG_Error code = FLAG_SUCCESS;
    FLAG_Dim column = 0;
    assert_success(FLAG_Batch_status(FLAG_Obj_members(s->F, k, 1), &code, &column));
    if (code != alone || column != index)
        fail_case("member %ld has the status %d at %ld, but %d at %ld alone", k, code, column,
                  alone, index);
}

static void assert_agrees(FLAG_Dim k, double figure, double alone, double part)
{
    if (!agree(figure, alone, part))
        fail_case("member %ld has %g, but %g alone", k, figure, alone);
}

static void check_rcond(const systems *s)
{
    const FLAG_Obj norm = scalars(real_type(s->type)), rcond = scalars(real_type(s->type));
    assert_success(FLAG_Norm1(s->A, norm));
    take_failure(s->by == BY_LU ? FLAG_Batch_LU_rcond(s->trans, s->F, norm, rcond)
                 : s->by == BY_CHOL
                     ? FLAG_Batch_Chol_rcond(s->uplo, s->F, norm, rcond)
                     : FLAG_Batch_Triangular_rcond(s->uplo, s->trans, s->diag, s->F, rcond));
    for (FLAG_Dim k = 0; k < MEMBERS; k++) {
        const FLAG_Obj F = member(s->F, k);
        double alone = -1;
        const FLAG_Error outcome =
            s->by == BY_LU     ? FLAG_LU_rcond(s->trans, F, member(norm, k), &alone)
            : s->by == BY_CHOL ? FLAG_Chol_rcond(s->uplo, F, member(norm, k), &alone)
                               : FLAG_Triangular_rcond(s->uplo, s->trans, s->diag, F, &alone);
        assert_same_status(s, k, outcome);
        /* Growth leaves the solves with Wilkinson's matrix no digits. */
        if (k != GROWING)
            assert_agrees(k, creal(scalar_of(rcond, k)), alone, 0.01);
    }
}

TEST(estimates_agree)
{
    for_all_systems(AS_TRIANGLE, check_rcond);
}

TEST(so_do_those_of_bands)
{
    enum { N = 30, FEW = 3 };
    for (means by = BY_LU; by <= BY_CHOL; by++) {
        const FLAG_Datatype type = any_type();
        const FLAG_Obj full = scratch_batch(type, N, N, FEW), A = FLAG_Obj_as_band(full, 2, 2);
        const FLAG_Obj p = scratch_batch(FLAG_INT, N, 1, FEW),
                       rcond = scratch_batch(real_type(type), 1, 1, FEW);
        for (FLAG_Dim k = 0; k < FEW; k++)
            set_member(full, k, scaled((double)k + 1, definite(N)));
        assert_success(by == BY_LU ? FLAG_Band_LU(A, p) : FLAG_Band_Chol(LOWER, A));
        const FLAG_Obj norm = FLAG_Scalar(100);
        assert_success(by == BY_LU ? FLAG_Batch_Band_LU_rcond(PLAIN, A, p, norm, rcond)
                                   : FLAG_Batch_Band_Chol_rcond(LOWER, A, norm, rcond));
        for (FLAG_Dim k = 0; k < FEW; k++) {
            double alone = -1;
            assert_success(by == BY_LU
                               ? FLAG_Band_LU_rcond(PLAIN, member(A, k), member(p, k), norm, &alone)
                               : FLAG_Band_Chol_rcond(LOWER, member(A, k), norm, &alone));
            assert_agrees(k, creal(scalar_of(rcond, k)), alone, 0.01);
        }
    }
}

static void check_determinant(const systems *s)
{
    const FLAG_Obj logdet = scalars(real_type(s->type)), phase = scalars(s->type);
    take_failure(s->by == BY_LU ? FLAG_Batch_LU_piv_logdet(s->F, s->p, logdet, &phase)
                                : FLAG_Batch_Chol_logdet(s->F, logdet));
    for (FLAG_Dim k = 0; k < MEMBERS; k++) {
        double alone = -1, re = 0, im = 0;
        assert_same_status(
            s, k,
            s->by == BY_LU ? FLAG_LU_piv_logdet(member(s->F, k), member(s->p, k), &alone, &re, &im)
                           : FLAG_Chol_logdet(member(s->F, k), &alone));
        assert_agrees(k, creal(scalar_of(logdet, k)), alone, epsilon(s->type));
        assert_agrees(k, creal(scalar_of(phase, k)), re, epsilon(s->type));
        assert_that(isnan(re) || fabs(cimag(scalar_of(phase, k)) - im) <= epsilon(s->type));
    }
}

TEST(determinants_agree)
{
    for_all_systems(BY_CHOL, check_determinant);
}

/* The solutions start with three right digits. */
static void check_refinement(const systems *s)
{
    const FLAG_Dim n = FLAG_Obj_length(s->A), sides = n == 7 ? 130 : 2;
    const FLAG_Obj B = batch_in(any_layout(), s->type, n, sides, MEMBERS),
                   error = scalars(real_type(s->type));
    const FLAG_Obj X = batch_in(any_layout(), s->type, n, sides, MEMBERS);
    assert_success(FLAG_Random_matrix(X));
    assert_success(FLAG_Gemm(s->by == BY_LU ? s->trans : PLAIN, PLAIN, FLAG_Scalar(1.001), s->A, X,
                             FLAG_ZERO, B));
    const FLAG_Obj Y = scratch_batch(s->type, n, sides, MEMBERS);
    assert_success(FLAG_Copy(X, Y));
    take_failure(s->by == BY_LU ? FLAG_Batch_LU_piv_refine(s->trans, s->A, s->F, s->p, B, X, &error)
                                : FLAG_Batch_Chol_refine(s->uplo, s->A, s->F, B, X, &error));
    for (FLAG_Dim k = 0; k < MEMBERS; k++) {
        const FLAG_Obj A = member(s->A, k), F = member(s->F, k), b = member(B, k);
        assert_same_status(
            s, k,
            s->by == BY_LU
                ? FLAG_LU_piv_refine(s->trans, A, F, member(s->p, k), b, member(Y, k), NULL, NULL)
                : FLAG_Chol_refine(s->uplo, A, F, b, member(Y, k), NULL, NULL));
        if (k == DEFINITE || k == NEAR_OVERFLOW || (s->by == BY_LU && k <= INDEFINITE)) {
            const dense M = op(s->by == BY_LU ? s->trans : PLAIN, contents(A));
            assert_that(backward_error(M, contents(member(X, k)), contents(b)) <=
                        8 * epsilon(s->type));
            assert_that(creal(scalar_of(error, k)) <= 8 * epsilon(s->type));
        }
    }
}

TEST(refinements_agree)
{
    for_all_systems(BY_CHOL, check_refinement);
}

/* With the factor 1 for the matrix a, each step leaves 1 - a of the error. On the host the members
   fill several chunks. */
TEST(each_member_stops_by_itself_and_the_numbers_are_the_worst)
{
    enum { MANY = 10000, SLOW = 9000, DIVERGING = 9001 };
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 1, 1, MANY),
                   X = scratch_batch(FLAG_DOUBLE, 1, 1, MANY);
    const FLAG_Obj one = place(FLAG_DOUBLE, any_layout(), filled(1, 1, 1))->view;
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_success(FLAG_Set(FLAG_ONE_HALF, X));
    set_member(A, SLOW, filled(1, 1, 0.75));
    set_member(A, DIVERGING, filled(1, 1, 6));
    int steps = 0;
    double error = 0;
    assert_success(FLAG_Chol_refine(LOWER, A, one, one, X, &steps, &error));
    assert_that(steps == 5 && error == 0.5);
    assert_that(scalar_of(X, 0) == 1 && scalar_of(X, MANY - 1) == 1 &&
                scalar_of(X, DIVERGING) == 0.5);
    assert_that(scalar_of(X, SLOW) == (341 * 4 + 0.5) / 1024);
}

TEST(one_factor_serves_all_members)
{
    double factor[] = {2, 0, 0, 4}, matrix[] = {4, 0, 0, 16};
    const FLAG_Obj shared = scratch_attached_batch(FLAG_DOUBLE, 2, 2, 3, factor, 1, 2, 0);
    const FLAG_Obj A = scratch_attached_batch(FLAG_DOUBLE, 2, 2, 3, matrix, 1, 2, 0);
    const FLAG_Obj result = scratch_batch(FLAG_DOUBLE, 1, 1, 3),
                   X = scratch_batch(FLAG_DOUBLE, 2, 1, 3);
    for (int round = 0; round < 2; round++) {
        const FLAG_Obj F = round == 0 ? shared : member(shared, 0);
        assert_success(FLAG_Batch_Chol_logdet(F, result));
        assert_agrees(2, creal(scalar_of(result, 2)), log(64), 1e-15);
        assert_success(FLAG_Batch_Chol_rcond(LOWER, F, FLAG_Scalar(16), result));
        assert_that(scalar_of(result, 2) == 0.25);
        assert_success(FLAG_Batch_Triangular_rcond(LOWER, PLAIN, FLAG_NONUNIT_DIAG, F, result));
        assert_that(scalar_of(result, 2) == 0.5);
        assert_success(FLAG_Set(FLAG_ZERO, X));
        assert_success(
            FLAG_Batch_Chol_refine(LOWER, A, F, FLAG_Obj_view(A, 0, 0, 2, 1), X, &result));
        assert_that(scalar_of(result, 2) == 0 && scalar_of(X, 2) == 1);
    }

    FLAG_Error codes[3];
    for (int round = 0; round < 2; round++) {
        set_member(X, 1, filled(2, 1, NAN));
        assert_error(
            FLAG_Batch_Chol_refine(LOWER, A, shared, FLAG_Obj_view(A, 0, 0, 2, 1), X, NULL),
            FLAG_ERROR_SINGULAR, "in member 1");
        assert_success(FLAG_Batch_status(X, codes, NULL));
        assert_that(codes[1] == FLAG_ERROR_SINGULAR && codes[2] == FLAG_SUCCESS);
    }
    factor[3] = 0;
    assert_error(FLAG_Batch_Chol_rcond(LOWER, shared, FLAG_ONE, result), FLAG_ERROR_SINGULAR,
                 "column 2");
    assert_that(scalar_of(result, 2) == 0);
    factor[3] = NAN;
    assert_error(FLAG_Batch_Chol_logdet(shared, result), FLAG_ERROR_SINGULAR, "not finite");
    assert_that(isnan(creal(scalar_of(result, 2))));
}

/* ---- A Kalman filter's likelihood: log det S + r^T inv(S) r ---- */

typedef struct filters {
    FLAG_Obj S, L, r, y, logdet, cost;
} filters;

enum { FILTERS = 1000, BROKEN = 700 };

static filters make_filters(void)
{
    const filters f = {
        scratch_batch(FLAG_FLOAT, 2, 2, FILTERS), scratch_batch(FLAG_FLOAT, 2, 2, FILTERS),
        scratch_batch(FLAG_FLOAT, 2, 1, FILTERS), scratch_batch(FLAG_FLOAT, 2, 1, FILTERS),
        scratch_batch(FLAG_FLOAT, 1, 1, FILTERS), scratch_batch(FLAG_FLOAT, 1, 1, FILTERS)};
    assert_success(FLAG_Copy(place(FLAG_FLOAT, ODD_COLUMNS, MATRIX(2, 2, 4, 2, 2, 5))->view, f.S));
    assert_success(FLAG_Set(FLAG_TWO, f.r));
    set_member(f.S, BROKEN, MATRIX(2, 2, 1, 2, 2, 1));
    return f;
}

static FLAG_Error queue_likelihood(const filters *f)
{
    FLAG_Copy(f->S, f->L);
    FLAG_Chol(LOWER, f->L);
    FLAG_Batch_Chol_logdet(f->L, f->logdet);
    FLAG_Chol_solve(LOWER, f->L, f->r, f->y);
    FLAG_Dot(f->r, f->y, f->cost);
    return FLAG_Axpy(FLAG_ONE, f->logdet, f->cost);
}

static void check_likelihood(const filters *f)
{
    assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "in member 700");
    assert_that(isnan(creal(scalar_of(f->cost, BROKEN))));
    for (FLAG_Dim k = BROKEN - 1; k <= BROKEN + 1; k += 2)
        assert_agrees(k, creal(scalar_of(f->cost, k)), log(16) + 1.25, 4 * epsilon(FLAG_FLOAT));
}

/* A wait would bring the failure to light. */
TEST(a_likelihood_takes_no_transfer_and_no_wait)
{
    const filters f = make_filters();
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Reset_counts());
    assert_success(queue_likelihood(&f));
    assert_success(FLAG_Batch_Chol_rcond(LOWER, f.L, FLAG_Scalar(7), f.logdet));
    assert_success(FLAG_Batch_Chol_refine(LOWER, f.S, f.L, f.r, f.y, NULL));
    assert_success(FLAG_Status());
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == 0 &&
                FLAG_Get_count(FLAG_COUNT_UPLOADS) == 0);
    check_likelihood(&f);
    assert_agrees(0, creal(scalar_of(f.logdet, 0)), 16.0 / 49, 4 * epsilon(FLAG_FLOAT));
    assert_that(isnan(creal(scalar_of(f.logdet, BROKEN))));
}

#ifdef FLAG_WITH_CUDA
TEST(a_likelihood_replays_in_a_graph)
{
    cudaStream_t stream = scratch_stream(); /* it outlives the context */
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const filters f = make_filters();
    begin_capture(stream);
    queue_likelihood(&f);
    FLAG_Batch_Chol_rcond(LOWER, f.L, FLAG_Scalar(7), f.logdet);
    cudaGraphExec_t graph =
        end_capture(stream, FLAG_Batch_Chol_refine(LOWER, f.S, f.L, f.r, f.y, NULL));
    for (int replay = 0; replay < 2; replay++) {
        assert_success(FLAG_Set(FLAG_ZERO, f.cost));
        assert_cuda(cudaGraphLaunch(graph, stream));
        check_likelihood(&f);
    }
}
#endif

TEST(bad_arguments_are_named)
{
    const FLAG_Obj A = scratch_batch(FLAG_COMPLEX, 2, 2, 3), p = scratch_batch(FLAG_INT, 2, 1, 3);
    const FLAG_Obj real = scratch_batch(FLAG_FLOAT, 1, 1, 3),
                   phase = scratch_batch(FLAG_COMPLEX, 1, 1, 3);
    const FLAG_Obj corner = FLAG_Obj_view(A, 0, 0, 1, 1);
    double out = 7;
    assert_success(FLAG_Set_to_identity(A));
    assert_error(FLAG_Chol_logdet(A, &out), FLAG_ERROR_OBJECT, "see FLAG_Batch_Chol_logdet");
    assert_error(FLAG_LU_rcond(PLAIN, A, FLAG_ONE, &out), FLAG_ERROR_OBJECT,
                 "see FLAG_Batch_LU_rcond");
    assert_that(out == 7);
    assert_error(FLAG_Batch_Chol_logdet(A, phase), FLAG_ERROR_TYPE, "logdet must be FLAG_FLOAT");
    assert_error(FLAG_Batch_Chol_logdet(A, member(real, 0)), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_Batch_LU_piv_logdet(A, p, real, &corner), FLAG_ERROR_ARGUMENT,
                 "phase overlaps A");
    assert_error(FLAG_Batch_Chol_rcond(LOWER, A, FLAG_MINUS_ONE, real), FLAG_ERROR_ARGUMENT,
                 "norm is -1");
    assert_error(FLAG_Batch_Chol_rcond(LOWER, A, real, real), FLAG_ERROR_ARGUMENT,
                 "rcond overlaps norm");

    assert_success(FLAG_Set(FLAG_ZERO, p));
    assert_success(FLAG_Set(FLAG_ONE, member(p, 1)));
    assert_error(FLAG_Batch_LU_piv_logdet(A, p, real, &phase), FLAG_ERROR_SINGULAR, "in member 1");
    assert_that(isnan(creal(scalar_of(phase, 1))) && scalar_of(phase, 2) == 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(estimates_agree),
        library_test(so_do_those_of_bands),
        library_test(determinants_agree),
        library_test(refinements_agree),
        library_test(each_member_stops_by_itself_and_the_numbers_are_the_worst),
        library_test(one_factor_serves_all_members),
        library_test(a_likelihood_takes_no_transfer_and_no_wait),
        gpu_test(a_likelihood_replays_in_a_graph),
        library_test(bad_arguments_are_named),
    };
    return RUN_TESTS(tests, argc, argv);
}
