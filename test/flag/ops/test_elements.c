/* Element-wise operations and sums down columns: at the ends of the range, in a graph, and in the
   shapes for which a GPU deals out its threads differently. */
#include <float.h>
#include <math.h>

#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

static const FLAG_Trans PLAIN = FLAG_NO_TRANSPOSE;

static double least_number(FLAG_Datatype type)
{
    return is_single(type) ? FLT_TRUE_MIN : DBL_TRUE_MIN;
}

static double largest_power(FLAG_Datatype type)
{
    return ldexp(1, (is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) - 1);
}

/* The reciprocal of the first divisor overflows, and that of the second has lost digits. */
TEST(quotients_need_no_reciprocal)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const dense divisors = MATRIX(2, 1, 16 * least_number(type), 0.75 * largest_power(type));
        const dense x = scaled(is_complex(type) ? 1 + I : 1, divisors);
        const dense quotients = scaled(1, filled(2, 1, 1.25)), dividends = scaled(1.25, x);
        const FLAG_Obj d = place(type, any_layout(), x)->view;
        operand *A = place(type, any_layout(), dividends),
                *B = place(type, any_layout(), dividends);
        assert_success(FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, d, A->view));
        assert_success(FLAG_Inv_scal_elemwise(PLAIN, d, B->view));
        expect(A, quotients);
        expect(B, quotients);
        check_operands();
    }
}

TEST(a_zero_divisor_or_a_nan_spoils_its_own_elements_alone)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const FLAG_Obj x = place(type, any_layout(), MATRIX(3, 1, 0, NAN, 2))->view;
        const FLAG_Obj A = place(type, any_layout(), MATRIX(2, 3, -1, 1, 4, 0, 1, 6))->view;
        const FLAG_Obj sums = scratch_object(type, 3, 1);
        assert_success(FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, x, A));
        const dense Q = contents(A);
        assert_that(creal(at(Q, 0, 0)->value) == -INFINITY && isnan(creal(at(Q, 1, 0)->value)));
        assert_success(FLAG_Column_dots(FLAG_CONJUGATE, A, A, sums));
        const dense S = contents(sums);
        assert_that(isnan(creal(at(S, 1, 0)->value)) && at(S, 2, 0)->value == 13);
    }
}

TEST(column_norms_keep_their_range_and_a_nan)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const double tiny = least_number(type), huge = largest_power(type) / 4;
        const dense A = MATRIX(2, 4, 3 * tiny, 3 * huge, NAN, 1, 4 * tiny, 4 * huge, 1, INFINITY);
        const FLAG_Obj norms = scratch_object(real_type(type), 1, 4);
        assert_success(FLAG_Column_norms(place(type, any_layout(), A)->view, norms));
        const dense N = contents(norms);
        assert_that(at(N, 0, 0)->value == 5 * tiny);
        assert_that(fabs(creal(at(N, 0, 1)->value) / huge - 5) <= THRESHOLD * epsilon(type));
        assert_that(isnan(creal(at(N, 0, 2)->value)) && creal(at(N, 0, 3)->value) == INFINITY);
    }
}

#ifdef FLAG_WITH_CUDA
static void try_shapes(const char *const *names, size_t name_count, const FLAG_Dim shapes[][2],
                       size_t shape_count)
{
    for (size_t k = 0; k < name_count * shape_count; k++) {
        trial t = any_trial(find_operation(names[k / shape_count]), any_type(), 1);
        t.m = shapes[k % shape_count][0];
        t.n = shapes[k % shape_count][1];
        t.last_layout = ATTACHED_STRIDED;
        run_trial(t);
    }
}

TEST(large_operands_of_every_shape)
{
    static const char *const any[] = {"Apply_inv_diag_matrix", "Scal_elemwise", "Ger"};
    static const char *const square[] = {"Transpose", "Hermitianize", "Her"};
    static const FLAG_Dim shapes[][2] = {{180001, 3}, {3, 180001}, {41, 13003}, {1031, 1029}};
    try_shapes(any, COUNT(any), shapes, COUNT(shapes));
    try_shapes(square, COUNT(square), (const FLAG_Dim[][2]){{731, 731}}, 1);
}

TEST(sums_of_long_columns_and_of_many)
{
    static const char *const names[] = {"Column_norms", "Column_dots", "Column_dots"};
    static const FLAG_Dim shapes[][2] = {{20011, 3}, {301, 2101}, {21, 17003}, {2, 270001}};
    try_shapes(names, COUNT(names), shapes, COUNT(shapes));
}

/* The columns get a norm of 1, and so the squares of all elements add up to their number. The
   divisors lie in A, so they are copied first. */
static FLAG_Error normalize_and_count(FLAG_Obj A, FLAG_Obj G, FLAG_Obj count)
{
    const FLAG_Obj d = FLAG_Obj_diagonal(G, 0);
    FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, FLAG_Obj_diagonal(A, 0), A);
    FLAG_Column_norms(A, d);
    FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, d, A);
    FLAG_Column_dots(FLAG_CONJUGATE, A, A, d);
    return FLAG_Trace(G, count);
}

TEST(a_graph_replays_on_new_data)
{
    enum { M = 9000, N = 7 };
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const FLAG_Obj A = random_object(FLAG_DOUBLE, M, N), G = scratch_object(FLAG_DOUBLE, N, N);
    const FLAG_Obj count = scratch_object(FLAG_DOUBLE, 1, 1);
    assert_success(normalize_and_count(A, G, count));
    begin_capture(stream);
    cudaGraphExec_t graph = end_capture(stream, normalize_and_count(A, G, count));
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Set(FLAG_ZERO, count));
    assert_cuda(cudaGraphLaunch(graph, stream));
    assert_success(FLAG_Sync());
    assert_close("count", FLAG_DOUBLE, contents(count), scaled(N, filled(1, 1, 1)));
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(quotients_need_no_reciprocal),
        library_test(a_zero_divisor_or_a_nan_spoils_its_own_elements_alone),
        library_test(column_norms_keep_their_range_and_a_nan),
        gpu_test(large_operands_of_every_shape),
        gpu_test(sums_of_long_columns_and_of_many),
        gpu_test(a_graph_replays_on_new_data),
    };
    return RUN_TESTS(tests, argc, argv);
}
