/* What the factors of a batch of indefinite matrices give. Each member must fare as it does alone.
 */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/indefinite.h"
#include "support/factor/system.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

enum { SINGULAR = 1, NOT_FINITE = 3, MEMBERS = 5 };

/* The results of all calls. */
typedef struct results {
    FLAG_Obj B, X, refined, error, norm, rcond, logdet, phase, inertia;
} results;

static FLAG_Obj member(FLAG_Obj A, FLAG_Dim k)
{
    return FLAG_Obj_member(A, k);
}

static results results_for(FLAG_Datatype type, FLAG_Dim n, layout (*where)(void))
{
    const FLAG_Datatype real = real_type(type);
    const FLAG_Dim sides = chance_between(1, 3);
    const results r = {.B = batch_in(where(), type, n, sides, MEMBERS),
                       .X = batch_in(where(), type, n, sides, MEMBERS),
                       .refined = batch_in(where(), type, n, sides, MEMBERS),
                       .error = batch_in(where(), real, 1, 1, MEMBERS),
                       .norm = batch_in(where(), real, 1, 1, MEMBERS),
                       .rcond = batch_in(where(), real, 1, 1, MEMBERS),
                       .logdet = batch_in(where(), real, 1, 1, MEMBERS),
                       .phase = batch_in(where(), type, 1, 1, MEMBERS),
                       .inertia = batch_in(where(), FLAG_INT, 3, 1, MEMBERS)};
    assert_success(FLAG_Random_matrix(r.B));
    assert_success(FLAG_Set(FLAG_Scalar(8), r.norm));
    return r;
}

static FLAG_Error make_all_calls(const ldl_factors *f, const results *r)
{
    solve_with(f, r->B, r->X);
    FLAG_Batch_LDL_refine(f->uplo, f->conj, f->A, f->F, f->e, f->p, r->B, r->refined, &r->error);
    FLAG_Batch_LDL_rcond(f->uplo, f->conj, f->F, f->e, r->norm, r->rcond);
    FLAG_Batch_LDL_logdet(f->conj, f->F, f->e, r->logdet, &r->phase);
    if (f->conj == FLAG_CONJUGATE)
        FLAG_Batch_LDL_inertia(f->conj, f->F, f->e, r->inertia);
    return FLAG_Status();
}

static void check_member(const ldl_factors *f, const results *r, FLAG_Dim k, dense A)
{
    const FLAG_Obj F = member(f->F, k), e = member(f->e, k);
    const FLAG_Datatype type = FLAG_Obj_datatype(F);
    const double part = THRESHOLD * epsilon(type);
    double rcond = 0, logdet = 0, re = 0, im = 0;
    FLAG_Dim counts[3] = {0};
    FLAG_LDL_rcond(f->uplo, f->conj, F, e, member(r->norm, k), &rcond);
    FLAG_LDL_logdet(f->conj, F, e, &logdet, &re, &im);
    if (f->conj == FLAG_CONJUGATE)
        FLAG_LDL_inertia(f->conj, F, e, &counts[0], &counts[1], &counts[2]);
    FLAG_Status_clear();
    assert_that(agree(creal(scalar_of(r->rcond, k)), rcond, 0.01));
    assert_that(agree(creal(scalar_of(r->logdet, k)), logdet, part));
    assert_that(agree(creal(scalar_of(r->phase, k)), re, part));
    for (int i = 0; i < 3; i++)
        assert_that(at(contents(member(r->inertia, k)), i, 0)->value == (double)counts[i]);
    if (!(rcond > 0))
        return;
    A = place(type, ALIGNED_COLUMNS, A)->value;
    check_solution(type, A, contents(member(r->X, k)), contents(member(r->B, k)));
    check_solution(type, A, contents(member(r->refined, k)), contents(member(r->B, k)));
    assert_that(creal(scalar_of(r->error, k)) <= 2 * epsilon(type));
}

static dense *regular_members(FLAG_Conj conj, FLAG_Dim n)
{
    dense *members = new_members(MEMBERS);
    for (FLAG_Dim k = 0; k < MEMBERS; k++)
        members[k] = indefinite(conj, n);
    return members;
}

static void check_batch(FLAG_Datatype type, FLAG_Conj conj, FLAG_Dim n)
{
    describe_case("%s, conj %d, order %ld", type_name(type), conj, n);
    dense *members = regular_members(conj, n);
    members[SINGULAR] = filled(n, n, 1);
    at(members[NOT_FINITE], n - 1, n - 1)->value = NAN;
    const ldl_factors f = ldl_of_members(type, conj, members, MEMBERS);
    const results r = results_for(type, n, any_layout);
    const bool keeps_failures = chance_coin();
    if (!keeps_failures)
        assert_success(FLAG_Batch_status_clear(f.F));

    assert_success(FLAG_Set_async(chance_coin()));
    make_all_calls(&f, &r);
    assert_int_equal(FLAG_Sync(), keeps_failures ? FLAG_SUCCESS : FLAG_ERROR_SINGULAR);
    assert_int_equal(FLAG_Status_member(), keeps_failures ? -1 : SINGULAR);
    FLAG_Status_clear();
    assert_success(FLAG_Set_async(false));

    const statuses of = statuses_of(f.F);
    assert_int_equal(of.indices[SINGULAR], 2);
    for (FLAG_Dim k = 0; k < MEMBERS; k++) {
        assert_int_equal(of.codes[k],
                         k == SINGULAR || k == NOT_FINITE ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS);
        check_member(&f, &r, k, members[k]);
    }
    scratch_release();
}

TEST(members_fare_as_they_do_alone)
{
    static const FLAG_Dim orders[] = {2, 7, 17, 45, 150};
    FOR_EACH_TYPE (type)
        FOR_EACH_CONJ(conj)
    for (size_t k = 0; k < COUNT(orders) - !on_gpu(); k++)
        check_batch(type, conj, orders[k]);
}

TEST(one_set_of_factors_serves_all_members)
{
    enum { N = 11 };
    FOR_EACH_TYPE (type) {
        const ldl_factors f = ldl_of(type, FLAG_CONJUGATE, indefinite(FLAG_CONJUGATE, N));
        const results r = results_for(type, N, any_layout);
        assert_success(make_all_calls(&f, &r));
        for (FLAG_Dim k = 0; k < MEMBERS; k++) {
            check_solution(type, f.whole, contents(member(r.X, k)), contents(member(r.B, k)));
            assert_that(distance(contents(member(r.inertia, k)), MATRIX(3, 1, 6, 5, 0)) == 0);
        }

        set_member(r.B, 2, filled(N, FLAG_Obj_width(r.B), NAN));
        assert_error(solve_with(&f, r.B, r.X), FLAG_ERROR_SINGULAR, "member 2");
        assert_int_equal(statuses_of(r.X).codes[2], FLAG_ERROR_SINGULAR);
        assert_int_equal(statuses_of(r.X).codes[3], FLAG_SUCCESS);
    }
}

TEST(numbers_are_for_one_matrix)
{
    const FLAG_Conj conj = FLAG_CONJUGATE;
    const ldl_factors f = ldl_of_members(FLAG_DOUBLE, conj, regular_members(conj, 3), MEMBERS);
    const results r = results_for(FLAG_DOUBLE, 3, any_layout);
    double figure = 0;
    assert_error(FLAG_LDL_inertia(conj, f.F, f.e, NULL, NULL, NULL), FLAG_ERROR_OBJECT,
                 "FLAG_Batch_LDL_inertia");
    assert_error(FLAG_LDL_logdet(conj, f.F, f.e, &figure, NULL, NULL), FLAG_ERROR_OBJECT,
                 "FLAG_Batch_LDL_logdet");
    assert_error(FLAG_LDL_rcond(f.uplo, conj, f.F, f.e, FLAG_ONE, &figure), FLAG_ERROR_OBJECT,
                 "FLAG_Batch_LDL_rcond");
    assert_error(FLAG_Batch_LDL_inertia(conj, f.F, f.e, member(r.inertia, 0)), FLAG_ERROR_SHAPE,
                 "each result");
    assert_error(FLAG_Batch_LDL_logdet(conj, f.F, member(f.e, 0), r.logdet, NULL), FLAG_ERROR_SHAPE,
                 "both be batches");
}

#ifdef FLAG_WITH_CUDA
TEST(all_calls_replay_in_a_graph)
{
    enum { N = 21 };
    cudaStream_t stream = scratch_stream(); /* it outlives the context */
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const FLAG_Conj conj = FLAG_CONJUGATE;
    const dense *members = regular_members(conj, N);
    const FLAG_Obj A = batch_of(FLAG_DOUBLE, members, MEMBERS);
    const ldl_factors f = {.uplo = FLAG_LOWER_TRIANGULAR,
                           .conj = conj,
                           .A = A,
                           .F = batch_of(FLAG_DOUBLE, members, MEMBERS),
                           .e = scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS),
                           .p = scratch_batch(FLAG_INT, N, 1, MEMBERS)};
    const results r = results_for(FLAG_DOUBLE, N, backend_layout);
    assert_success(FLAG_LDL(f.uplo, conj, f.F, f.e, f.p));
    begin_capture(stream);
    assert_cuda(cudaGraphLaunch(end_capture(stream, make_all_calls(&f, &r)), stream));
    assert_success(FLAG_Sync());
    assert_success(FLAG_Set_async(false));
    for (FLAG_Dim k = 0; k < MEMBERS; k++)
        check_member(&f, &r, k, members[k]);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(members_fare_as_they_do_alone),
        library_test(one_set_of_factors_serves_all_members),
        library_test(numbers_are_for_one_matrix),
        gpu_test(all_calls_replay_in_a_graph),
    };
    return RUN_TESTS(tests, argc, argv);
}
