/* The reductions to tridiagonal and bidiagonal form in one stage. */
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

static const FLAG_Uplo LOWER = FLAG_LOWER_TRIANGULAR;

static dense unset(FLAG_Dim n)
{
    return filled(n > 0 ? n : 0, 1, -7);
}

TEST(tridiagonal_forms_in_every_layout)
{
    static const FLAG_Dim orders[] = {0, 1, 2, 3, 17, 33, 66};
    FOR_EACH_LAYOUT (where)
        FOR_EACH_UPLO (uplo)
            for (size_t i = 0; i < COUNT(orders); i++) {
                const FLAG_Datatype type = any_type();
                describe_case("%s, %s, order %ld", type_name(type), layout_name(where), orders[i]);
                try_tridiag(type, uplo, where, random_dense(orders[i], orders[i]));
            }
}

TEST(bidiagonal_forms_in_every_layout)
{
    static const FLAG_Dim shapes[][2] = {{0, 0}, {5, 0},   {1, 1},  {6, 1},
                                         {2, 2}, {33, 33}, {70, 37}};
    FOR_EACH_LAYOUT (where)
        for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
            const FLAG_Datatype type = any_type();
            const FLAG_Dim m = shapes[i / 2][i % 2], n = shapes[i / 2][1 - i % 2];
            describe_case("%s, %s, %ld x %ld", type_name(type), layout_name(where), m, n);
            try_bidiag(type, where, random_dense(m, n));
        }
}

static void try_every_spectrum(FLAG_Datatype type, FLAG_Dim n)
{
    FOR_EACH_SPECTRUM (kind) {
        describe_case("%s, %s, order %ld", type_name(type), spectrum_name(kind), n);
        try_tridiag(type, any_uplo(), ALIGNED_COLUMNS, hermitian_of(kind, type, n));
        try_bidiag(type, ALIGNED_COLUMNS, general_of(kind, type, n + chance_between(-3, 3), n));
    }
}

TEST(every_kind_of_spectrum)
{
    FOR_EACH_TYPE (type)
        try_every_spectrum(type, 45);
}

/* From near the largest number down to zero, so that squares overflow and underflow. */
static void try_the_whole_range(FLAG_Datatype type, FLAG_Dim n)
{
    const double top = is_single(type) ? 110 : 1000;
    for (int form = 0; form < 4; form++) {
        const bool rises = form % 2 == 1;
        describe_case("%s, order %ld, %s", type_name(type), n, rises ? "rising" : "falling");
        const dense A = random_dense(n, n);
        FOR_EACH_ENTRY (i, j, A) {
            const double depth = (double)(rises ? 2 * n - i - j : i + j) / (double)n;
            at(A, i, j)->value *= exp2(top * (1 - 1.2 * depth));
        }
        if (form < 2)
            try_tridiag(type, LOWER, ALIGNED_COLUMNS, A);
        else
            try_bidiag(type, ALIGNED_ROWS, A);
    }
}

TEST(grading_over_the_whole_range)
{
    FOR_EACH_TYPE (type)
        try_the_whole_range(type, 45);
}

/* ---- Against the machine's LAPACK ---- */

typedef void hetrd(const char *uplo, const int *n, void *a, const int *lda, void *d, void *e,
                   void *tau, void *work, const int *lwork, int *info, size_t uplo_length);
typedef void gebrd(const int *m, const int *n, void *a, const int *lda, void *d, void *e,
                   void *tauq, void *taup, void *work, const int *lwork, int *info);

static const int work_size = 1 << 12;

TEST(the_tridiagonal_form_is_that_of_hetrd)
{
    const int n = 9;
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const operand *A = place(type, any_layout(), with_real_diagonal(random_dense(n, n)));
            const operand *t = place(type, any_layout(), unset(n - 1));
            const operand *d = place(real_type(type), any_layout(), unset(n));
            const operand *e = place(real_type(type), any_layout(), adjoint(unset(n - 1)));
            void *theirs[] = {packed_for_lapack(A), packed_for_lapack(t), packed_for_lapack(d),
                              packed_for_lapack(e)};
            int info = -1;
            ((hetrd *)lapack_routine(type, is_complex(type) ? "hetrd" : "sytrd"))(
                uplo == LOWER ? "L" : "U", &n, theirs[0], &n, theirs[2], theirs[3], theirs[1],
                poisoned_buffer(type, work_size), &work_size, &info, 1);
            assert_int_equal(info, 0);
            assert_success(FLAG_Tridiag(uplo, A->view, t->view));
            assert_success(FLAG_Tridiag_extract(uplo, A->view, d->view, e->view));
            const operand *ours[] = {A, t, d, e};
            for (size_t k = 0; k < COUNT(ours); k++)
                assert_agrees_with_lapack(ours[k], theirs[k]);
            scratch_release();
        }
}

TEST(the_bidiagonal_form_is_that_of_gebrd)
{
    const int n = 8;
    FOR_EACH_TYPE (type)
        for (int m = n - 3; m <= n + 3; m += 3) {
            const FLAG_Dim k = least(m, n);
            const operand *A = place(type, any_layout(), random_dense(m, n));
            const operand *tu = place(type, any_layout(), unset(k));
            const operand *tv = place(type, any_layout(), unset(k));
            const operand *d = place(real_type(type), any_layout(), adjoint(unset(k)));
            const operand *e = place(real_type(type), any_layout(), unset(k - 1));
            void *theirs[] = {packed_for_lapack(A), packed_for_lapack(d), packed_for_lapack(e),
                              packed_for_lapack(tu), packed_for_lapack(tv)};
            int info = -1;
            ((gebrd *)lapack_routine(type, "gebrd"))(
                &m, &n, theirs[0], &m, theirs[1], theirs[2], theirs[3], theirs[4],
                poisoned_buffer(type, work_size), &work_size, &info);
            assert_int_equal(info, 0);
            assert_success(FLAG_Bidiag(A->view, tu->view, tv->view));
            assert_success(FLAG_Bidiag_extract(A->view, d->view, e->view));
            const operand *ours[] = {A, d, e, tu, tv};
            for (size_t i = 0; i < COUNT(ours); i++)
                assert_agrees_with_lapack(ours[i], theirs[i]);
            scratch_release();
        }
}

/* ---- The variants. A block size of 0 stands for the unblocked one. ---- */

static FLAG_Obj from_row(FLAG_Obj A, FLAG_Dim i, FLAG_Dim j)
{
    return FLAG_Obj_view(A, i, j, FLAG_Obj_length(A) - i, FLAG_Obj_width(A) - j);
}

static FLAG_Error tridiag_by(FLAG_Dim nb, FLAG_Obj A, FLAG_Obj t)
{
    return nb == 0 ? FLAG_Tridiag_unb_var1(A, t) : FLAG_Tridiag_blk_var1(A, t, nb);
}

static FLAG_Error bidiag_by(FLAG_Dim nb, FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    return nb == 0 ? FLAG_Bidiag_unb_var1(A, tu, tv) : FLAG_Bidiag_blk_var1(A, tu, tv, nb);
}

static const FLAG_Dim block_sizes[] = {0, 1, 4, 50};

TEST(the_tridiagonal_variants_stop_and_go_on)
{
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(block_sizes); i++) {
            const FLAG_Dim n = chance_between(2, 23), s = chance_between(0, n - 1);
            describe_case("%s, order %ld, nb = %ld", type_name(type), n, block_sizes[i]);
            if (chance_coin())
                place_in_any_batches();
            const operand *A = place(type, backend_layout(),
                                     triangle_only(LOWER, hermitian(LOWER, random_dense(n, n))));
            const operand *t = place(type, backend_layout(), unset(n - 1));
            assert_success(tridiag_by(block_sizes[i], A->view, FLAG_Obj_view(t->view, 0, 0, s, 1)));
            assert_success(
                tridiag_by(block_sizes[i], from_row(A->view, s, s), from_row(t->view, s, 0)));
            check_tridiagonal_form(type, LOWER, A->value, fetch(A), fetch(t));
            scratch_release();
        }
}

TEST(the_bidiagonal_variants_stop_and_go_on)
{
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(block_sizes); i++) {
            const FLAG_Dim n = chance_between(1, 23), m = n + 5 * chance_between(0, 1);
            const FLAG_Dim s = chance_between(0, n);
            describe_case("%s, %ld x %ld, nb = %ld", type_name(type), m, n, block_sizes[i]);
            if (chance_coin())
                place_in_any_batches();
            const operand *A = place(type, backend_layout(), random_dense(m, n));
            const operand *tu = place(type, backend_layout(), unset(n));
            const operand *tv = place(type, backend_layout(), unset(n));
            assert_success(bidiag_by(block_sizes[i], A->view, FLAG_Obj_view(tu->view, 0, 0, s, 1),
                                     FLAG_Obj_view(tv->view, 0, 0, s, 1)));
            assert_success(bidiag_by(block_sizes[i], from_row(A->view, s, s),
                                     from_row(tu->view, s, 0), from_row(tv->view, s, 0)));
            check_bidiagonal_form(type, A->value, fetch(A), fetch(tu), fetch(tv));
            scratch_release();
        }
}

/* ---- Batches ---- */

TEST(batches)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_UPLO (uplo)
            try_tridiag_batch(type, uplo, 37, 9);
        try_bidiag_batch(type, 40, 35, 5);
        try_bidiag_batch(type, 6, 11, 7);
    }
}

/* The middle one of three members, reduced beside others that hold `fault`. */
static dense reduced_beside(FLAG_Datatype type, bool is_hermitian, dense A, double fault)
{
    const dense members[] = {copy_of(A), copy_of(A), copy_of(A)};
    at(members[0], 3, 1)->value = at(members[2], A.m - 1, 0)->value = fault;
    const FLAG_Obj F = scratch_batch(type, A.m, A.n, 3), t = scratch_batch(type, A.m, 2, 3);
    for (FLAG_Dim k = 0; k < 3; k++)
        set_member(F, k, members[k]);
    assert_success(is_hermitian ? FLAG_Tridiag(LOWER, F, FLAG_Obj_view(t, 0, 0, A.m - 1, 1))
                                : FLAG_Bidiag(F, FLAG_Obj_view(t, 0, 0, A.m, 1),
                                              FLAG_Obj_view(t, 0, 1, A.m, 1)));
    assert_that(isfinite(max_norm(contents(FLAG_Obj_member(F, 0)))) == isfinite(fault));
    return contents(FLAG_Obj_member(F, 1));
}

static void try_bad_neighbours(FLAG_Datatype type, FLAG_Dim n)
{
    for (int is_hermitian = 0; is_hermitian < 2; is_hermitian++) {
        describe_case("%s, order %ld", type_name(type), n);
        const dense A = random_dense(n, n), F = reduced_beside(type, is_hermitian, A, 1);
        assert_that(are_same(reduced_beside(type, is_hermitian, A, NAN), F));
        assert_that(are_same(reduced_beside(type, is_hermitian, A, INFINITY), F));
        scratch_release();
    }
}

TEST(a_nan_or_an_infinity_spreads_within_its_member_alone)
{
    FOR_EACH_TYPE (type)
        try_bad_neighbours(type, 20);
}

/* ---- Sizes at which a GPU's kernels change their layout ---- */

#ifdef FLAG_WITH_CUDA
TEST(groups_of_blocks)
{
    static const FLAG_Dim orders[] = {64, 65, 128, 129, 257, 400};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(orders); i++) {
            const FLAG_Dim n = orders[i];
            describe_case("%s, order %ld", type_name(type), n);
            try_tridiag(type, any_uplo(), backend_layout(), random_dense(n, n));
            try_bidiag(type, backend_layout(), random_dense(n, chance_between(n / 2, n + 9)));
        }
}

static void try_hard_cases(FLAG_Dim n)
{
    FOR_EACH_TYPE (type) {
        try_every_spectrum(type, n);
        try_the_whole_range(type, n);
        try_bad_neighbours(type, n);
    }
}

TEST(every_kind_of_spectrum_in_a_block_group)
{
    try_hard_cases(140);
}

TEST(panels_on_a_small_gpu)
{
    on_a_small_gpu(try_hard_cases);
}

TEST(batches_in_several_waves)
{
    FOR_EACH_TYPE (type) {
        try_tridiag_batch(type, any_uplo(), 200, 70);
        try_bidiag_batch(type, 260, 150, 70);
    }
}

/* The first needs shared memory beside the registers, and the others start with the loop. */
TEST(more_than_the_registers_hold)
{
    static const struct {
        FLAG_Datatype type;
        FLAG_Dim m, n;
    } cases[] = {
        {FLAG_DOUBLE, 1100, 1100}, {FLAG_DOUBLE_COMPLEX, 1060, 70}, {FLAG_FLOAT, 2100, 90}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const FLAG_Datatype type = cases[i].type;
        const FLAG_Dim m = cases[i].m;
        describe_case("%s, %ld rows", type_name(type), m);
        try_bidiag(type, ALIGNED_COLUMNS, random_dense(m, cases[i].n));
        if (!is_single(type))
            try_tridiag(type, FLAG_UPPER_TRIANGULAR, ALIGNED_COLUMNS, random_dense(m, m));
    }
}

TEST(a_graph_repeats_the_bits)
{
    const FLAG_Dim n = 300;
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const FLAG_Obj A = random_object(FLAG_DOUBLE, n, n), B = duplicate(A);
    const FLAG_Obj t = scratch_object(FLAG_DOUBLE, n - 1, 1), F = duplicate(A);
    assert_success(FLAG_Tridiag(LOWER, F, t));
    begin_capture(stream);
    FLAG_Copy(A, B);
    cudaGraphExec_t graph = end_capture(stream, FLAG_Tridiag(LOWER, B, t));
    for (int replay = 0; replay < 2; replay++) {
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(FLAG_Sync());
        assert_that(are_same(contents(B), contents(F)));
    }
}
#endif

/* ---- Arguments ---- */

TEST(bad_arguments_are_refused_and_nothing_is_written)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(5, 5))->view;
    const FLAG_Obj t = place(FLAG_DOUBLE, ALIGNED_COLUMNS, unset(5))->view;
    const FLAG_Obj u = place(FLAG_DOUBLE, ALIGNED_COLUMNS, unset(5))->view;
    const FLAG_Obj single = place(FLAG_FLOAT, ALIGNED_COLUMNS, unset(4))->view;
    const FLAG_Obj t4 = from_row(t, 1, 0), u4 = from_row(u, 1, 0), wide = from_row(A, 1, 0);

    assert_error(FLAG_Tridiag((FLAG_Uplo)0, A, t4), FLAG_ERROR_ARGUMENT, "uplo");
    assert_error(FLAG_Tridiag(LOWER, wide, t4), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Tridiag(LOWER, A, t), FLAG_ERROR_SHAPE, "subdiagonal");
    assert_error(FLAG_Tridiag(LOWER, A, from_row(t, 2, 0)), FLAG_ERROR_SHAPE, "subdiagonal");
    assert_error(FLAG_Tridiag(LOWER, A, FLAG_Obj_transposed(t4)), FLAG_ERROR_SHAPE, "column");
    assert_error(FLAG_Tridiag(LOWER, A, single), FLAG_ERROR_TYPE, "FLAG_FLOAT");
    assert_fails(FLAG_Tridiag(LOWER, A, FLAG_Obj_view(A, 1, 0, 4, 1)));
    assert_fails(FLAG_Tridiag(LOWER, A, scratch_batch(FLAG_DOUBLE, 4, 1, 2)));
    assert_fails(FLAG_Tridiag(LOWER, scratch_batch(FLAG_DOUBLE, 5, 5, 2), t4));
    assert_fails(FLAG_Tridiag_unb_var1(A, t));
    assert_fails(FLAG_Tridiag_blk_var1(A, t4, 0));
    assert_fails(FLAG_Tridiag_panel(wide, t4));

    assert_error(FLAG_Bidiag(A, t, u4), FLAG_ERROR_SHAPE, "as long as tu");
    assert_error(FLAG_Bidiag(A, t4, u4), FLAG_ERROR_SHAPE, "diagonal");
    assert_fails(FLAG_Bidiag(A, t, t));
    assert_error(FLAG_Bidiag_unb_var1(wide, t4, u4), FLAG_ERROR_SHAPE, "as many rows");
    assert_fails(FLAG_Bidiag_blk_var1(A, t, u, 0));
    assert_fails(FLAG_Bidiag_panel(A, t, u4));
    assert_that(FLAG_Bidiag_panel_fused(A, t, u));
    assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "two columns");

    assert_error(FLAG_Tridiag_extract(LOWER, A, t, u), FLAG_ERROR_SHAPE, "as long as");
    assert_error(FLAG_Bidiag_extract(A, t, single), FLAG_ERROR_TYPE, "e must be FLAG_DOUBLE");
    assert_fails(FLAG_Bidiag_extract(A, t, t4));
    assert_fails(FLAG_Househ_explicit(t, FLAG_Obj_view(A, 0, 0, 1, 1), u4));
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(tridiagonal_forms_in_every_layout),
        library_test(bidiagonal_forms_in_every_layout),
        library_test(every_kind_of_spectrum),
        library_test(grading_over_the_whole_range),
        library_test(the_tridiagonal_form_is_that_of_hetrd),
        library_test(the_bidiagonal_form_is_that_of_gebrd),
        library_test(the_tridiagonal_variants_stop_and_go_on),
        library_test(the_bidiagonal_variants_stop_and_go_on),
        library_test(batches),
        library_test(a_nan_or_an_infinity_spreads_within_its_member_alone),
        gpu_test(groups_of_blocks),
        gpu_test(every_kind_of_spectrum_in_a_block_group),
        gpu_test(panels_on_a_small_gpu),
        gpu_test(batches_in_several_waves),
        gpu_test(more_than_the_registers_hold),
        gpu_test(a_graph_repeats_the_bits),
        library_test(bad_arguments_are_refused_and_nothing_is_written),
    };
    return RUN_TESTS(tests, argc, argv);
}
