/* The reduction to Hessenberg form, and its Q. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lapack.h"
#include "support/factor/members.h"
#include "support/factor/method.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"
#include "support/spectral/one_stage.h"
#include "support/spectral/spectra.h"

static dense unset(FLAG_Dim n)
{
    return filled(n > 0 ? n : 0, 1, -7);
}

static FLAG_Obj from(FLAG_Obj A, FLAG_Dim i, FLAG_Dim j)
{
    return FLAG_Obj_view(A, i, j, FLAG_Obj_length(A) - i, FLAG_Obj_width(A) - j);
}

TEST(every_layout)
{
    static const FLAG_Dim orders[] = {0, 1, 2, 3, 17, 33, 66};
    FOR_EACH_LAYOUT (where)
        for (size_t i = 0; i < COUNT(orders); i++) {
            const FLAG_Datatype type = any_type();
            describe_case("%s, %s, order %ld", type_name(type), layout_name(where), orders[i]);
            try_hess(type, where, random_dense(orders[i], orders[i]));
        }
}

static void try_every_spectrum(FLAG_Datatype type, FLAG_Dim n)
{
    FOR_EACH_SPECTRUM (kind) {
        describe_case("%s, %s, order %ld", type_name(type), spectrum_name(kind), n);
        try_hess(type, ALIGNED_COLUMNS, general_of(kind, type, n, n));
    }
}

/* From near the largest number down to zero, so that squares overflow and underflow. */
static void try_the_whole_range(FLAG_Datatype type, FLAG_Dim n)
{
    for (int rises = 0; rises < 2; rises++) {
        describe_case("%s, order %ld, %s", type_name(type), n, rises ? "rising" : "falling");
        const dense A = random_dense(n, n);
        FOR_EACH_ENTRY (i, j, A) {
            const double depth = (double)(rises ? 2 * n - i - j : i + j) / (double)n;
            at(A, i, j)->value *= exp2((is_single(type) ? 110 : 1000) * (1 - 1.2 * depth));
        }
        try_hess(type, ALIGNED_COLUMNS, A);
    }
}

static void try_a_triangle(FLAG_Datatype type, FLAG_Dim n)
{
    describe_case("%s, a triangle of order %ld", type_name(type), n);
    const operand *A =
        place(type, ALIGNED_COLUMNS,
              triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, random_dense(n, n)));
    const operand *t = place(type, ALIGNED_COLUMNS, unset(n - 1));
    assert_success(FLAG_Hess(A->view, t->view));
    assert_that(max_norm(fetch(t)) == 0);
    check_hessenberg_form(type, A->value, fetch(A), fetch(t));
    scratch_release();
}

/* The middle one of three members, reduced beside others that hold `fault`. */
static dense reduced_beside(FLAG_Datatype type, dense A, double fault)
{
    const dense members[] = {copy_of(A), copy_of(A), copy_of(A)};
    at(members[0], 3, 1)->value = at(members[2], A.m - 1, 0)->value = fault;
    const FLAG_Obj F = scratch_batch(type, A.m, A.n, 3);
    for (FLAG_Dim k = 0; k < 3; k++)
        set_member(F, k, members[k]);
    assert_success(FLAG_Hess(F, scratch_batch(type, A.m - 1, 1, 3)));
    assert_that(isfinite(max_norm(contents(FLAG_Obj_member(F, 0)))) == isfinite(fault));
    return contents(FLAG_Obj_member(F, 1));
}

static void try_bad_neighbours(FLAG_Datatype type, FLAG_Dim n)
{
    describe_case("%s, bad neighbours of order %ld", type_name(type), n);
    const dense A = random_dense(n, n), F = reduced_beside(type, A, 1);
    assert_that(are_same(reduced_beside(type, A, NAN), F));
    assert_that(are_same(reduced_beside(type, A, INFINITY), F));
    scratch_release();
}

static void try_hard_cases(FLAG_Dim n)
{
    FOR_EACH_TYPE (type) {
        try_every_spectrum(type, n);
        try_the_whole_range(type, n);
        try_a_triangle(type, n);
        try_bad_neighbours(type, n);
    }
}

TEST(hard_cases)
{
    try_hard_cases(45);
}

TEST(batches)
{
    FOR_EACH_TYPE (type) {
        try_hess_batch(type, 37, 9);
        try_hess_batch(type, 3, 70);
    }
}

/* ---- Against the machine's LAPACK ---- */

/* Also the type of unghr */
typedef void gehrd(const int *n, const int *ilo, const int *ihi, void *a, const int *lda, void *tau,
                   void *work, const int *lwork, int *info);

static void by_lapack(FLAG_Datatype type, const char *stem, int n, void *a, void *tau)
{
    const int first = 1, work_size = 1 << 13;
    int info = -1;
    ((gehrd *)lapack_routine(type, stem))(&n, &first, &n, a, &n, tau,
                                          poisoned_buffer(type, work_size), &work_size, &info);
    assert_int_equal(info, 0);
}

TEST(the_form_and_its_q_are_those_of_gehrd_and_unghr)
{
    const int n = 9;
    FOR_EACH_TYPE (type) {
        const operand *A = place(type, any_layout(), random_dense(n, n));
        const operand *t = place(type, any_layout(), unset(n - 1));
        void *a = packed_for_lapack(A), *tau = packed_for_lapack(t);
        by_lapack(type, "gehrd", n, a, tau);
        assert_success(FLAG_Hess(A->view, t->view));
        assert_agrees_with_lapack(A, a);
        assert_agrees_with_lapack(t, tau);
        by_lapack(type, is_complex(type) ? "unghr" : "orghr", n, a, tau);
        assert_success(FLAG_Hess_form_Q(A->view, t->view, A->view));
        assert_agrees_with_lapack(A, a);
        scratch_release();
    }
}

TEST(q_from_both_sides_gives_h)
{
    const FLAG_Dim n = 21;
    FOR_EACH_TYPE (type) {
        place_in_any_batches();
        const dense given = random_dense(n, n);
        const operand *A = place(type, any_layout(), given), *B = place(type, any_layout(), given);
        const operand *t = place(type, any_layout(), unset(n - 1));
        assert_success(FLAG_Hess(A->view, t->view));
        assert_success(
            FLAG_Hess_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A->view, t->view, B->view));
        assert_success(FLAG_Hess_apply_Q(FLAG_RIGHT, FLAG_NO_TRANSPOSE, A->view, t->view, B->view));
        const dense H = fetch(A);
        FOR_EACH_ENTRY (i, j, H)
            if (i > j + 1)
                at(H, i, j)->value = 0;
        assert_that(distance(fetch(B), H) <= THRESHOLD * epsilon(type) * one_norm(given));
        scratch_release();
    }
}

/* ---- The variants. A block size of 0 stands for the unblocked one. ---- */

static FLAG_Error hess_by(FLAG_Dim nb, FLAG_Obj A, FLAG_Obj t)
{
    return nb == 0 ? FLAG_Hess_unb_var1(A, t) : FLAG_Hess_blk_var1(A, t, nb);
}

TEST(the_variants_stop_and_go_on)
{
    static const FLAG_Dim block_sizes[] = {0, 1, 4, 32, 50};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(block_sizes); i++) {
            const FLAG_Dim nb = block_sizes[i], n = chance_between(2, 23 + nb);
            const FLAG_Dim m = n + 5 * chance_between(0, 1), s = chance_between(0, n - 1);
            describe_case("%s, %ld x %ld, nb = %ld", type_name(type), m, n, nb);
            if (chance_coin())
                place_in_any_batches();
            const operand *A = place(type, backend_layout(), random_dense(m, n));
            const operand *t = place(type, backend_layout(), unset(n - 1));
            assert_success(hess_by(nb, A->view, FLAG_Obj_view(t->view, 0, 0, s, 1)));
            assert_success(hess_by(nb, from(A->view, 0, s), from(t->view, s, 0)));
            check_hessenberg_form(type, A->value, fetch(A), fetch(t));
            scratch_release();
        }
}

/* ---- Sizes at which a GPU's kernels change their layout ---- */

#ifdef FLAG_WITH_CUDA
TEST(groups_of_blocks)
{
    static const FLAG_Dim orders[] = {64, 65, 128, 129, 257, 400};
    FOR_EACH_TYPE (type) {
        for (size_t i = 0; i < COUNT(orders); i++) {
            describe_case("%s, order %ld", type_name(type), orders[i]);
            try_hess(type, backend_layout(), random_dense(orders[i], orders[i]));
        }
        try_hess_batch(type, 200, 70);
    }
    try_hard_cases(140);
}

TEST(more_than_the_registers_hold)
{
    try_hess(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(1100, 1100));
    try_hess(FLAG_DOUBLE_COMPLEX, ODD_ROWS, random_dense(1060, 1060));
}

TEST(panels_on_a_small_gpu)
{
    on_a_small_gpu(try_hard_cases);
}

TEST(a_graph_repeats_the_bits)
{
    const FLAG_Dim n = 2100;
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const FLAG_Obj A = random_object(FLAG_FLOAT, n, n), B = duplicate(A);
    const FLAG_Obj t = scratch_object(FLAG_FLOAT, n - 1, 1), F = duplicate(A);
    assert_success(FLAG_Hess(F, t));
    const dense expected = contents(F);
    check_hessenberg_form(FLAG_FLOAT, contents(A), expected, contents(t));
    begin_capture(stream);
    FLAG_Copy(A, B);
    cudaGraphExec_t graph = end_capture(stream, FLAG_Hess(B, t));
    for (int replay = 0; replay < 2; replay++) {
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(FLAG_Sync());
        assert_that(are_same(contents(B), expected));
    }
}
#endif

/* ---- Arguments ---- */

TEST(bad_arguments_are_refused_and_nothing_is_written)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(5, 5))->view;
    const FLAG_Obj W = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(5, 6))->view;
    const FLAG_Obj t = place(FLAG_DOUBLE, ALIGNED_COLUMNS, unset(5))->view;
    const FLAG_Obj single = place(FLAG_FLOAT, ALIGNED_COLUMNS, unset(4))->view;
    const FLAG_Obj t4 = from(t, 1, 0), t2 = from(t, 3, 0), t1 = from(t, 4, 0);

    assert_error(FLAG_Hess(from(A, 0, 1), from(t, 2, 0)), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Hess(A, t), FLAG_ERROR_SHAPE, "subdiagonal of A, but A is 5 x 5, t is 5 x 1");
    assert_error(FLAG_Hess(A, t2), FLAG_ERROR_SHAPE, "subdiagonal");
    assert_error(FLAG_Hess(A, FLAG_Obj_transposed(t4)), FLAG_ERROR_SHAPE, "column");
    assert_error(FLAG_Hess(A, single), FLAG_ERROR_TYPE, "FLAG_FLOAT");
    assert_fails(FLAG_Hess(A, FLAG_Obj_view(A, 1, 0, 4, 1)));
    assert_fails(FLAG_Hess(A, scratch_batch(FLAG_DOUBLE, 4, 1, 2)));
    assert_fails(FLAG_Hess(scratch_batch(FLAG_DOUBLE, 5, 5, 2), t4));
    assert_error(FLAG_Hess_apply_Q(FLAG_RIGHT, FLAG_NO_TRANSPOSE, A, t4, W), FLAG_ERROR_SHAPE,
                 "FLAG_Hess_apply_Q");
    assert_error(FLAG_Hess_form_Q(A, t2, A), FLAG_ERROR_SHAPE, "as long as");

    assert_error(FLAG_Hess_unb_var1(from(A, 1, 0), t2), FLAG_ERROR_SHAPE, "as many rows");
    assert_fails(FLAG_Hess_blk_var1(A, t, 2));
    assert_fails(FLAG_Hess_blk_var1(A, t4, 0));
    assert_error(FLAG_Hess_panel(from(A, 0, 1), t2, W), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Hess_panel(A, t1, W), FLAG_ERROR_SHAPE, "three columns");
    assert_fails(FLAG_Hess_panel(A, t1, from(A, 0, 2)));
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_layout),
        library_test(hard_cases),
        library_test(batches),
        library_test(the_form_and_its_q_are_those_of_gehrd_and_unghr),
        library_test(q_from_both_sides_gives_h),
        library_test(the_variants_stop_and_go_on),
        gpu_test(groups_of_blocks),
        gpu_test(more_than_the_registers_hold),
        gpu_test(panels_on_a_small_gpu),
        gpu_test(a_graph_repeats_the_bits),
        library_test(bad_arguments_are_refused_and_nothing_is_written),
    };
    return RUN_TESTS(tests, argc, argv);
}
