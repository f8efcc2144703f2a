/* The triangular Sylvester and Lyapunov equations. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"
#include "support/sylvester.h"

static layout by_columns(void)
{
    return ALIGNED_COLUMNS;
}

static double solve_and_check(const equation *e)
{
    assert_success(solve_equation(e));
    const double scale = check_equation(e);
    scratch_release();
    return scale;
}

static FLAG_Dim any_order(void)
{
    static const FLAG_Dim orders[] = {0, 1, 2, 7, 16, 17, 32, 33, 50, 65, 100};
    return CHANCE_PICK(orders);
}

static FLAG_Trans any_trans(void)
{
    return (FLAG_Trans)chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
}

static double largest_number(FLAG_Datatype type)
{
    return is_single(type) ? FLT_MAX : DBL_MAX;
}

static void assert_singular_at(const equation *e, FLAG_Dim index)
{
    assert_int_equal(solve_equation(e), FLAG_ERROR_SINGULAR);
    assert_int_equal(FLAG_Status_index(), index);
    assert_that((strstr(FLAG_Status_message(), "common eigenvalue") != NULL) == (index > 0));
    FLAG_Status_clear();
    scratch_release();
}

TEST(sylvester_in_all_transposes)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (transa)
            FOR_EACH_TRANS (transb) {
                const FLAG_Dim m = any_order(), n = any_order();
                describe_case("%s, %d %d, %ld x %ld", type_name(type), transa, transb, m, n);
                if (chance_coin())
                    place_in_any_batches();
                equation e = random_sylvester(type, any_layout, m, n);
                e.transa = transa;
                e.transb = transb;
                assert_that(solve_and_check(&e) == 1);
            }
}

TEST(lyapunov_in_all_transposes)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans)
            for (int k = 0; k < 2; k++) {
                const FLAG_Dim n = k == 0 ? any_order() : 70;
                describe_case("%s, %d, order %ld", type_name(type), trans, n);
                if (chance_coin())
                    place_in_any_batches();
                equation e = random_lyapunov(type, any_layout, n);
                e.transa = trans;
                assert_that(solve_and_check(&e) == 1);
            }
}

TEST(many_tiles)
{
    const FLAG_Dim n = on_gpu() ? 400 : 140;
    for (int k = 0; k < 4; k++) {
        const FLAG_Datatype type = k < 2 ? FLAG_DOUBLE : FLAG_DOUBLE_COMPLEX;
        equation e = k % 2 == 0 ? random_sylvester(type, backend_layout, n / 2, n)
                                : random_lyapunov(type, backend_layout, n);
        e.transa = any_trans();
        e.transb = any_trans();
        assert_that(solve_and_check(&e) == 1);
    }
}

TEST(variants_solve_the_same)
{
    FOR_EACH_TYPE (type)
        for (int k = 0; k < 8; k++) {
            const FLAG_Dim m = chance_between(0, 23), n = chance_between(1, 23), nb = 5;
            describe_case("%s, variant %d, %ld x %ld", type_name(type), k, m, n);
            if (chance_coin())
                place_in_any_batches();
            equation e = k < 4 ? random_sylvester(type, backend_layout, m, n)
                               : random_lyapunov(type, backend_layout, n);
            const FLAG_Obj isgn = FLAG_Scalar(e.isgn), A = e.A->view, C = e.C->view;
            const FLAG_Obj B = k < 4 ? e.B->view : A;
            const FLAG_Trans trans = any_trans();
            if (k < 4)
                *(k < 2 ? &e.transa : &e.transb) = trans;
            else
                e.isgn = 1;
            assert_success(k == 0   ? FLAG_Sylv_unb_var1(trans, isgn, A, B, C)
                           : k == 1 ? FLAG_Sylv_blk_var1(trans, isgn, A, B, C, nb)
                           : k == 2 ? FLAG_Sylv_unb_var2(trans, isgn, A, B, C)
                           : k == 3 ? FLAG_Sylv_blk_var2(trans, isgn, A, B, C, nb)
                           : k == 4 ? FLAG_Lyap_unb_var1(A, C)
                           : k == 5 ? FLAG_Lyap_blk_var1(A, C, nb)
                           : k == 6 ? FLAG_Lyap_unb_var2(A, C)
                                    : FLAG_Lyap_blk_var2(A, C, nb));
            check_equation(&e);
            scratch_release();
        }
}

/* Ones on the diagonal and -growth above it, so X grows at every step. */
static dense growing(FLAG_Dim n, double growth)
{
    const dense A = identity(n, n);
    for (FLAG_Dim i = 1; i < n; i++)
        at(A, i - 1, i)->value = -growth;
    return A;
}

TEST(growth_in_many_tiles_is_scaled)
{
    const FLAG_Dim n = 140;
    FOR_EACH_TYPE (type)
        for (int k = 0; k < 2; k++) {
            describe_case("%s, equation %d", type_name(type), k);
            const dense A = growing(n, is_single(type) ? 1.5 : 40), C = filled(n, n, 1);
            equation e = k == 0 ? sylvester_of(type, backend_layout, 1, A, A, C)
                                : lyapunov_of(type, backend_layout, 1, A, C);
            e.transa = any_trans();
            assert_that(solve_and_check(&e) < 1);
        }
}

TEST(the_ends_of_the_range)
{
    FOR_EACH_TYPE (type) {
        const double huge = largest_number(type), root = sqrt(huge);
        const struct {
            double a, c;
            bool is_scaled;
        } cases[] = {{1 / root, huge / 4, true},
                     {16 / huge, root, true},
                     {huge / 3, huge / 2, false},
                     {1 / huge, 1 / root, false},
                     {1, huge / 16, false}};
        for (size_t k = 0; k < COUNT(cases); k++) {
            describe_case("%s, case %zu", type_name(type), k);
            const dense A = scaled(cases[k].a, triangle_near(5, 2));
            const equation e =
                sylvester_of(type, any_layout, 1, A, A, scaled(cases[k].c, random_dense(5, 5)));
            assert_that((solve_and_check(&e) < 1) == cases[k].is_scaled);
        }
    }
}

TEST(overflow_without_a_scale_fails)
{
    const dense A = growing(70, 1e10);
    equation e = sylvester_of(FLAG_DOUBLE, by_columns, 1, A, A, filled(70, 70, 1));
    assert_singular_at(&e, 0);
    e = lyapunov_of(FLAG_FLOAT, by_columns, 1, growing(70, 2.3), filled(70, 70, 1));
    assert_error(FLAG_Lyap_blk_var2(e.A->view, e.C->view, 16), FLAG_ERROR_SINGULAR, "overflows");
}

TEST(common_eigenvalues_are_singular)
{
    FOR_EACH_TYPE (type) {
        equation e = sylvester_of(type, any_layout, 1, MATRIX(2, 2, 1, 0, 0, 2),
                                  MATRIX(2, 2, -1, 0, 0, 3), filled(2, 2, 1));
        assert_singular_at(&e, 1);
        FOR_EACH_TRANS (trans) {
            const dense A = triangle_near(90, 4), B = triangle_near(70, -4);
            at(A, 70, 70)->value = 1;
            at(B, 3, 3)->value = 1 + 2 * epsilon(type);
            e = sylvester_of(type, any_layout, -1, A, B, filled(90, 70, 0));
            e.transa = trans;
            assert_singular_at(&e, 71);
        }
        e = lyapunov_of(type, any_layout, 1, MATRIX(2, 2, 1, 1, 0, 0), filled(2, 2, 1));
        assert_singular_at(&e, 2);
    }
    const dense A = triangle_near(20, 4);
    at(A, 12, 12)->value = 0;
    const equation e = lyapunov_of(FLAG_DOUBLE, by_columns, 1, A, filled(20, 20, 1));
    assert_error(FLAG_Lyap_blk_var1(e.A->view, e.C->view, 5), FLAG_ERROR_SINGULAR, "13",
                 "common eigenvalue");
}

TEST(numbers_that_are_not_finite_fail)
{
    FOR_EACH_TYPE (type)
        for (int k = 0; k < 6; k++) {
            const dense operands[] = {triangle_near(70, 2), triangle_near(70, 2),
                                      random_dense(70, 70)};
            at(operands[k % 3], chance_between(0, 1) * 66, 66)->value = k < 3 ? NAN : INFINITY;
            const equation e =
                sylvester_of(type, backend_layout, 1, operands[0], operands[1], operands[2]);
            assert_singular_at(&e, 0);
        }
}

/* Member 1 is singular, 2 needs a scale, and 3 holds a NaN. */
static void try_members(FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, n, n, count);
    const FLAG_Obj C = scratch_batch(FLAG_DOUBLE, n, n, count);
    const FLAG_Obj scale = scratch_batch(FLAG_DOUBLE, 1, 1, count);
    const FLAG_Obj B = place(FLAG_DOUBLE, ODD_ROWS, scaled(0x1p-10, identity(n, n)))->view;
    FLAG_Copy(B, A);
    FLAG_Set(FLAG_ONE, C);
    FLAG_Scal(FLAG_MINUS_ONE, FLAG_Obj_view(FLAG_Obj_member(A, 1), 2, 2, 1, 1));
    FLAG_Set(FLAG_Scalar(0x1p1020), FLAG_Obj_view(FLAG_Obj_member(C, 2), 0, n - 1, 1, 1));
    FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(FLAG_Obj_member(C, 3), 1, 1, 1, 1));
    assert_error(FLAG_Sylv(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, C, scale),
                 FLAG_ERROR_SINGULAR, "member 1");
    FLAG_Error *codes = scratch_memory((size_t)count * sizeof *codes);
    FLAG_Dim *indices = scratch_memory((size_t)count * sizeof *indices);
    assert_success(FLAG_Batch_status(C, codes, indices));
    for (FLAG_Dim k = 0; k < count; k += k < 4 ? 1 : count - 5) {
        assert_int_equal(codes[k], k == 1 || k == 3 ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS);
        assert_int_equal(indices[k], k == 1 ? 3 : 0);
        if (codes[k] != FLAG_SUCCESS)
            continue;
        const double s = creal(at(contents(FLAG_Obj_member(scale, k)), 0, 0)->value);
        const dense X = filled(n, n, 512 * s);
        at(X, 0, n - 1)->value *= k == 2 ? 0x1p1020 : 1;
        assert_that((s < 1) == (k == 2) && distance(contents(FLAG_Obj_member(C, k)), X) == 0);
    }
    scratch_release();
}

TEST(members_fail_and_scale_alone)
{
    try_members(4, 50);
    try_members(70, 6);
    if (on_gpu()) {
        try_members(70, 20);
        try_members(70, 500);
    }
}

TEST(the_sign_may_be_an_object)
{
    const dense A = triangle_near(9, 2), B = triangle_near(6, -2), C = random_dense(9, 6);
    const equation e = sylvester_of(FLAG_COMPLEX, by_columns, -1, A, B, C);
    const FLAG_Obj isgn = place(FLAG_INT, ODD_COLUMNS, filled(1, 1, -1))->view;
    assert_success(
        FLAG_Sylv(e.transa, e.transb, isgn, e.A->view, e.B->view, e.C->view, e.scale->view));
    check_equation(&e);
    FLAG_Set(FLAG_TWO, isgn);
    assert_fails(FLAG_Lyap(e.transa, isgn, e.A->view, duplicate(e.A->view), e.scale->view));
}

TEST(bad_arguments_write_nothing)
{
    const FLAG_Trans no = FLAG_NO_TRANSPOSE;
    const equation e = random_sylvester(FLAG_DOUBLE, by_columns, 4, 3);
    const FLAG_Obj A = e.A->view, B = e.B->view, C = e.C->view, s = e.scale->view, one = FLAG_ONE;
    assert_error(FLAG_Sylv(no, no, FLAG_TWO, A, B, C, s), FLAG_ERROR_ARGUMENT, "isgn");
    assert_error(FLAG_Sylv(no, 0, one, A, B, C, s), FLAG_ERROR_ARGUMENT, "transb");
    assert_error(FLAG_Sylv(no, no, one, B, B, C, s), FLAG_ERROR_SHAPE, "rows of A");
    assert_error(FLAG_Sylv(no, no, one, A, B, C, scratch_object(FLAG_FLOAT, 1, 1)), FLAG_ERROR_TYPE,
                 "scale");
    assert_error(FLAG_Lyap(no, one, A, C, s), FLAG_ERROR_SHAPE, "square");
    assert_fails(FLAG_Sylv(no, no, one, A, B, C, FLAG_Obj_view(C, 0, 0, 1, 1)));
    assert_fails(FLAG_Sylv(no, no, one, A, B, C, one));
    assert_fails(FLAG_Lyap(no, one, A, A, s));
    assert_fails(FLAG_Sylv_blk_var2(no, one, A, A, C, 2));
    check_operands();
}

#ifdef FLAG_WITH_CUDA
TEST(more_tiles_than_blocks)
{
    const FLAG_Trans no = FLAG_NO_TRANSPOSE, adjoint = FLAG_CONJ_TRANSPOSE;
    const FLAG_Dim n = 2101;
    FOR_EACH_TYPE (type)
        for (int k = 0; k < 2; k++) {
            describe_case("%s, equation %d", type_name(type), k);
            const FLAG_Obj A = random_object(type, n, n), C = random_object(type, n, n);
            const FLAG_Obj scale = scratch_object(type, 1, 1);
            FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(100), A);
            FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A);
            FLAG_Hermitianize(FLAG_UPPER_TRIANGULAR, C);
            const FLAG_Obj X = duplicate(C);
            assert_success(k == 0 ? FLAG_Sylv(no, adjoint, FLAG_ONE, A, A, X, scale)
                                  : FLAG_Lyap(no, FLAG_ONE, A, X, scale));
            if (k == 1)
                FLAG_Hermitianize(FLAG_UPPER_TRIANGULAR, X);
            FLAG_Gemm(no, no, FLAG_ONE, A, X, FLAG_MINUS_ONE, C);
            FLAG_Gemm(no, adjoint, FLAG_ONE, X, A, FLAG_ONE, C);
            assert_that(norm_by(FLAG_Norm1, C) < THRESHOLD * epsilon(type) *
                                                     norm_by(FLAG_Norm1, A) *
                                                     norm_by(FLAG_Norm1, X));
            scratch_release();
        }
}

TEST(a_graph_repeats_the_bits)
{
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const dense A = growing(300, 1.2), C = filled(300, 300, 1);
    const equation e = sylvester_of(FLAG_DOUBLE, by_columns, 1, A, A, scaled(1e300, C));
    const FLAG_Obj given = duplicate(e.C->view);
    assert_success(solve_equation(&e));
    const dense first = fetch(e.C);
    begin_capture(stream);
    FLAG_Copy(given, e.C->view);
    cudaGraphExec_t graph = end_capture(stream, solve_equation(&e));
    for (int k = 0; k < 2; k++) {
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(FLAG_Sync());
        assert_that(distance(fetch(e.C), first) == 0);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(sylvester_in_all_transposes),
        library_test(lyapunov_in_all_transposes),
        library_test(many_tiles),
        library_test(variants_solve_the_same),
        library_test(growth_in_many_tiles_is_scaled),
        library_test(the_ends_of_the_range),
        library_test(overflow_without_a_scale_fails),
        library_test(common_eigenvalues_are_singular),
        library_test(numbers_that_are_not_finite_fail),
        library_test(members_fail_and_scale_alone),
        library_test(the_sign_may_be_an_object),
        library_test(bad_arguments_write_nothing),
        gpu_test(more_tiles_than_blocks),
        gpu_test(a_graph_repeats_the_bits),
    };
    return RUN_TESTS(tests, argc, argv);
}
