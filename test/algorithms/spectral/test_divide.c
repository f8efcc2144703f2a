/* FLAG_Tevd and FLAG_Bsvd. */
#include <math.h>
#include <stdlib.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

typedef enum pattern {
    RANDOM,   /* whose vectors are short, so that most of them deflate */
    TOEPLITZ, /* whose halves have the same values */
    HERMITE,  /* what a random matrix reduces to, in which little deflates */
    GLUED,    /* copies of Wilkinson's W21+, joined by 1e-10 */
    IDENTITY, /* negated */
    ZERO,
    CLUSTERED,  /* within some epsilons of the identity */
    GRADED,     /* down to the square of epsilon */
    VANISHING,  /* graded upward from underflow */
    WITH_ZEROS, /* on both diagonals */
    HOLLOW,     /* with none but zeros on the main one */
    PATTERNS
} pattern;

#define FOR_EACH_FORM(is_svd) for (size_t is_svd = 0; (is_svd) < 2; (is_svd)++)

/* Element i of d, or of e if it lies `beside` that. */
static double element_of(pattern kind, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim i, bool beside)
{
    const double x = chance_real(), place = (double)i / (double)n;
    switch (kind) {
    case TOEPLITZ:
        return beside ? -1.0 : 2.0;
    case HERMITE:
        return beside ? sqrt((double)(n - i)) + x / 2 : x;
    case GLUED:
        if (beside)
            return i % 21 == 20 ? 1e-10 : 1.0;
        return fabs((double)(i % 21 - 10));
    case IDENTITY:
        return beside ? 0.0 : -1.0;
    case ZERO:
        return 0.0;
    case CLUSTERED:
        return !beside + 40 * epsilon(type) * x;
    case GRADED:
        return x * pow(epsilon(type), 2 * place);
    case VANISHING:
        return x * pow(is_single(type) ? 1e-44 : 1e-320, 1 - place - 1.0 / (double)n);
    case WITH_ZEROS:
        return chance_between(0, 3) == 0 ? 0.0 : x;
    case HOLLOW:
        return beside ? 1.0 : 0.0;
    default:
        return x;
    }
}

static dense diagonal_of(pattern kind, FLAG_Datatype type, FLAG_Dim n, bool beside)
{
    const dense x = filled(beside && n > 0 ? n - 1 : n, 1, 0.0);
    FOR_EACH_ENTRY (i, j, x)
        at(x, i, j)->value = element_of(kind, type, n, i, beside);
    return x;
}

static FLAG_Error solve(bool is_svd, FLAG_Obj d, FLAG_Obj e, FLAG_Obj U, FLAG_Obj V)
{
    const FLAG_Error error = is_svd ? FLAG_Bsvd(d, e, U, V) : FLAG_Tevd(d, e, U);
    return error != FLAG_SUCCESS ? error : FLAG_Sync();
}

static double real_at(dense A, FLAG_Dim i, FLAG_Dim j)
{
    return i >= 0 && i < A.m ? creal(at(A, i, j)->value) : 0.0;
}

static void check_figure(const char *what, FLAG_Datatype type, FLAG_Dim n, double error)
{
    if (!(error <= THRESHOLD * (double)n * epsilon(type)))
        fail_case("the %s is %g", what, error / ((double)n * epsilon(type)));
}

/* The product is the library's, in double precision, since large orders need its speed. */
static void check_orthogonal(FLAG_Datatype type, dense Q)
{
    const FLAG_Obj wide = place(FLAG_DOUBLE, ALIGNED_COLUMNS, Q)->view;
    const FLAG_Obj G = scratch_object(FLAG_DOUBLE, Q.n, Q.n);
    FLAG_Set_to_identity(G);
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, wide, wide, FLAG_MINUS_ONE, G);
    check_figure("loss of orthogonality", type, Q.n, norm_by(FLAG_Norm1, G));
}

/* A V = U diag(values), where V is U for a tridiagonal A. */
static void check_result(bool is_svd, FLAG_Datatype type, dense d, dense e, dense values, dense U,
                         dense V)
{
    const double size = fmax(fmax(max_norm(d), max_norm(e)), 1e-305);
    for (FLAG_Dim j = 0; j < d.m; j++) {
        const double value = real_at(values, j, 0);
        double residual = 0.0;
        for (FLAG_Dim i = 0; i < d.m; i++) {
            const double below = is_svd ? 0.0 : real_at(e, i - 1, 0);
            residual += fabs(
                below / size * real_at(V, i - 1, j) + real_at(d, i, 0) / size * real_at(V, i, j) +
                real_at(e, i, 0) / size * real_at(V, i + 1, j) - value / size * real_at(U, i, j));
        }
        check_figure("residual", type, d.m, residual);
        if (is_svd)
            assert_that(value >= real_at(values, j + 1, 0) && !signbit(value));
        else
            assert_that(j == 0 || value >= real_at(values, j - 1, 0));
    }
    check_orthogonal(type, U);
    if (is_svd)
        check_orthogonal(type, V);
}

static void run_case(bool is_svd, FLAG_Datatype type, pattern kind, FLAG_Dim n, double scale,
                     layout where)
{
    describe_case("%s, %s, pattern %d, order %d, times %g, %s", is_svd ? "Bsvd" : "Tevd",
                  type_name(type), kind, (int)n, scale, layout_name(where));
    const operand *d = place(type, any_layout(), scaled(scale, diagonal_of(kind, type, n, false)));
    const operand *e = place(type, any_layout(), scaled(scale, diagonal_of(kind, type, n, true)));
    operand *U = place(type, where, filled(n, n, NAN));
    operand *V = is_svd ? place(type, n < 200 ? any_layout() : where, filled(n, n, NAN)) : U;
    expect(U, identity(n, n));
    expect(V, identity(n, n));
    assert_success(solve(is_svd, d->view, e->view, U->view, V->view));
    assert_that(are_same(fetch(e), e->value));
    check_result(is_svd, type, d->value, e->value, fetch(d), fetch(U), fetch(V));
    scratch_release();
}

TEST(small_orders_in_any_layout)
{
    FOR_EACH_FORM (is_svd)
        FOR_EACH_REAL_TYPE (type)
            for (FLAG_Dim n = 0; n <= 36; n++)
                run_case(is_svd, type, n % 2 == 0 ? RANDOM : HERMITE, n, 1.0, any_layout());
}

TEST(hard_patterns)
{
    static const FLAG_Dim orders[] = {2, 3, 21, 64, 131};
    FOR_EACH_FORM (is_svd)
        FOR_EACH_REAL_TYPE (type)
            for (pattern kind = 0; kind < PATTERNS; kind++)
                for (size_t k = 0; k < COUNT(orders); k++)
                    run_case(is_svd, type, kind, orders[k], 1.0, any_layout());
}

TEST(the_ends_of_the_range)
{
    FOR_EACH_FORM (is_svd)
        FOR_EACH_REAL_TYPE (type) {
            const double huge = is_single(type) ? 1e36 : 1e300;
            run_case(is_svd, type, GLUED, 70, huge, any_layout());
            run_case(is_svd, type, GLUED, 70, 1 / huge, any_layout());
        }
}

#ifdef FLAG_WITH_CUDA
TEST(large_orders)
{
    FOR_EACH_FORM (is_svd) {
        for (pattern kind = 0; kind < PATTERNS; kind++)
            run_case(is_svd, kind % 3 == 1 ? FLAG_FLOAT : FLAG_DOUBLE, kind,
                     chance_between(257, 600), 1.0, backend_layout());
        run_case(is_svd, FLAG_DOUBLE, GLUED, 1050, 1.0, ALIGNED_COLUMNS);
        run_case(is_svd, FLAG_DOUBLE, HERMITE, 1101, 1.0, ODD_ROWS);
    }
}

/* Too many for the workspace. Equal members get equal bits wherever they lie. */
TEST(a_large_batch_goes_in_parts)
{
    enum { N = 130, MEMBERS = 1001 };
    const FLAG_Obj d = scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS);
    const FLAG_Obj U = scratch_batch(FLAG_DOUBLE, N, N, MEMBERS);
    const FLAG_Obj V = scratch_batch(FLAG_DOUBLE, N, N, MEMBERS);
    const FLAG_Obj first = random_object(FLAG_DOUBLE, N, 1),
                   e = random_object(FLAG_DOUBLE, N - 1, 1);
    FOR_EACH_FORM (is_svd) {
        FLAG_Copy(first, d);
        assert_success(solve(is_svd, d, e, U, V));
        const dense left = contents(FLAG_Obj_member(U, 0));
        const dense right = is_svd ? contents(FLAG_Obj_member(V, 0)) : left;
        check_result(is_svd, FLAG_DOUBLE, contents(first), contents(e),
                     contents(FLAG_Obj_member(d, 0)), left, right);
        for (FLAG_Dim k = 50; k < MEMBERS; k += 50) {
            assert_that(are_same(contents(FLAG_Obj_member(U, k)), left));
            assert_that(!is_svd || are_same(contents(FLAG_Obj_member(V, k)), right));
        }
    }
}

TEST(portable_kernels)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_PORTABLE));
    FOR_EACH_FORM (is_svd)
        FOR_EACH_REAL_TYPE (type) {
            run_case(is_svd, type, HERMITE, 300, 1.0, backend_layout());
            run_case(is_svd, type, GLUED, 100, 1.0, backend_layout());
        }
}

TEST(single_precision_where_double_is_slow)
{
    setenv("FLAG_CUDA_PROPERTIES", "slow_double,small_shared_memory,no_memory_pools", true);
    FOR_EACH_FORM (is_svd)
        for (pattern kind = RANDOM; kind <= GLUED; kind++) {
            assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
            run_case(is_svd, FLAG_FLOAT, kind, chance_between(130, 300), 1.0, backend_layout());
        }
    unsetenv("FLAG_CUDA_PROPERTIES");
}

TEST(a_graph_repeats_the_bits)
{
    enum { N = 200 };
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    FOR_EACH_FORM (is_svd) {
        const FLAG_Obj d = random_object(FLAG_DOUBLE, N, 1), again = duplicate(d);
        const FLAG_Obj e = random_object(FLAG_DOUBLE, N - 1, 1);
        const FLAG_Obj U = scratch_object(FLAG_DOUBLE, N, N), V = scratch_object(FLAG_DOUBLE, N, N);
        assert_success(solve(is_svd, d, e, U, V));
        const dense first = contents(U);
        FLAG_Set(FLAG_ZERO, U);
        begin_capture(stream);
        cudaGraphExec_t graph =
            end_capture(stream, is_svd ? FLAG_Bsvd(again, e, U, V) : FLAG_Tevd(again, e, U));
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(FLAG_Sync());
        assert_that(are_same(contents(again), contents(d)) && are_same(contents(U), first));
    }
}
#endif

/* A member of each pattern, of which the one numbered `bad` has `value` in its d or e. */
static void run_batch(bool is_svd, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim bad, double value)
{
    describe_case("%s, %s, order %d", is_svd ? "Bsvd" : "Tevd", type_name(type), (int)n);
    dense *ds = new_members(PATTERNS), *es = new_members(PATTERNS);
    for (pattern kind = 0; kind < PATTERNS; kind++) {
        ds[kind] = diagonal_of(kind, type, n, false);
        es[kind] = diagonal_of(kind, type, n, true);
    }
    at(n > 1 && chance_coin() ? es[bad] : ds[bad], (n - 1) / 2, 0)->value = value;
    const FLAG_Obj d = batch_of(type, ds, PATTERNS), e = batch_of(type, es, PATTERNS);
    const FLAG_Obj U = batch_in(backend_layout(), type, n, n, PATTERNS);
    const FLAG_Obj V = is_svd ? batch_in(backend_layout(), type, n, n, PATTERNS) : U;

    const FLAG_Error error = solve(is_svd, d, e, U, V);
    assert_that(FLAG_Status_member() == bad);
    assert_error(error, FLAG_ERROR_SINGULAR, "not finite");
    const statuses kept = statuses_of(d);
    const dense *values = members_of(d), *Us = members_of(U), *Vs = members_of(V);
    for (FLAG_Dim k = 0; k < PATTERNS; k++) {
        assert_that(kept.codes[k] == (k == bad ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS));
        if (k == bad)
            assert_that(isnan(max_norm(values[k])));
        else
            check_result(is_svd, type, ds[k], es[k], values[k], Us[k], Vs[k]);
    }
    scratch_release();
}

TEST(a_bad_member_leaves_its_neighbours_alone)
{
    static const FLAG_Dim orders[] = {1, 9, 50, 140};
    FOR_EACH_FORM (is_svd)
        for (size_t k = 0; k < COUNT(orders); k++)
            run_batch(is_svd, chance_coin() ? FLAG_FLOAT : FLAG_DOUBLE, orders[k],
                      chance_between(0, PATTERNS - 1), k % 2 == 0 ? INFINITY : NAN);
}

TEST(a_value_that_overflows_is_a_failure)
{
    FOR_EACH_FORM (is_svd)
        FOR_EACH_REAL_TYPE (type)
            for (FLAG_Dim n = 2; n < 200; n *= 9) {
                const double huge = is_single(type) ? 3e38 : 1.7e308;
                const FLAG_Obj d = place(type, ALIGNED_COLUMNS, filled(n, 1, huge))->view;
                const FLAG_Obj e = place(type, ALIGNED_COLUMNS, filled(n - 1, 1, huge))->view;
                assert_error(
                    solve(is_svd, d, e, scratch_object(type, n, n), scratch_object(type, n, n)),
                    FLAG_ERROR_SINGULAR, "overflows");
            }
}

TEST(bad_arguments)
{
    const FLAG_Obj d = random_object(FLAG_DOUBLE, 4, 1), e = random_object(FLAG_DOUBLE, 1, 3);
    const FLAG_Obj Z = scratch_object(FLAG_DOUBLE, 4, 4), z = scratch_object(FLAG_COMPLEX, 1, 1);
    assert_error(FLAG_Tevd(d, d, Z), FLAG_ERROR_SHAPE, "one element fewer");
    assert_error(FLAG_Tevd(d, e, FLAG_Obj_view(Z, 0, 0, 4, 3)), FLAG_ERROR_SHAPE, "Z is 4 x 3");
    assert_error(FLAG_Tevd(d, e, scratch_object(FLAG_FLOAT, 4, 4)), FLAG_ERROR_TYPE, "Z is");
    assert_error(FLAG_Tevd(z, FLAG_Obj_view(z, 0, 0, 0, 1), z), FLAG_ERROR_TYPE, "must be real");
    assert_error(FLAG_Tevd(FLAG_Obj_view(Z, 0, 0, 4, 1), e, Z), FLAG_ERROR_ARGUMENT, "overlaps d");
    assert_error(FLAG_Bsvd(d, e, Z, Z), FLAG_ERROR_ARGUMENT, "V overlaps U");
    assert_error(FLAG_Bsvd(d, e, scratch_batch(FLAG_DOUBLE, 4, 4, 2), Z), FLAG_ERROR_SHAPE,
                 "batch");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(small_orders_in_any_layout),
        library_test(hard_patterns),
        library_test(the_ends_of_the_range),
        gpu_test(large_orders),
        gpu_test(a_large_batch_goes_in_parts),
        gpu_test(portable_kernels),
        gpu_test(single_precision_where_double_is_slow),
        gpu_test(a_graph_repeats_the_bits),
        library_test(a_bad_member_leaves_its_neighbours_alone),
        library_test(a_value_that_overflows_is_a_failure),
        library_test(bad_arguments),
    };
    return RUN_TESTS(tests, argc, argv);
}
