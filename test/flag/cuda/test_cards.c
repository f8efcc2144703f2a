/* The default routes on other GPUs, whose properties FLAG_CUDA_PROPERTIES forces on this one, and
   under the variables by which NVIDIA's libraries give up accuracy. */
#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_batch.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/factor/system.h"
#include "support/factor/tall.h"
#include "support/program/shell.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"
#include "support/spectral/large.h"
#include "support/spectral/routes.h"

#ifdef FLAG_WITH_CUDA
static const char *const cards[] = {
    "multiprocessors=1",
    "multiprocessors=7",
    "small_shared_memory",
    "no_clusters",
    "no_memory_pools",
    "slow_double",
    "multiprocessors=20,small_shared_memory,no_clusters,no_memory_pools,slow_double"};

#define FOR_EACH_CARD(card)                                                                        \
    for (const char *const *(card) = cards; (card) < cards + COUNT(cards); (card)++)

static FLAG_Error create_as(const char *properties, FLAG_Context **context)
{
    setenv("FLAG_CUDA_PROPERTIES", properties, true);
    const FLAG_Error error = FLAG_Context_create(FLAG_BACKEND_CUDA, -1, context);
    unsetenv("FLAG_CUDA_PROPERTIES");
    return error;
}

static void free_context(void *context)
{
    FLAG_Context_free(context);
}

/* Starts a case on such a card. */
static void become(const char *properties, FLAG_Datatype type)
{
    scratch_release();
    describe_case("%s, %s", properties, type_name(type));
    FLAG_Context *context = NULL;
    assert_success(create_as(properties, &context));
    scratch_defer(free_context, context);
    assert_success(FLAG_Set_context(context));
}

static void factor_by_cholesky(FLAG_Datatype type, FLAG_Dim n)
{
    const FLAG_Obj A = positive_definite_object(type, n), F = duplicate(A);
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, F));
    check_large_factor(FLAG_LOWER_TRIANGULAR, F, A);
}

static void factor_by_lu(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj A = random_object(type, m, n), F = duplicate(A), p = pivots_object(A);
    assert_success(FLAG_LU_piv(F, p));
    check_large_lu(lu_named("piv"), F, p, A);
}

static void factor_by_qr(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj A = random_object(type, m, n), F = duplicate(A), t = taus_object(A);
    assert_success(FLAG_QR(F, t));
    check_large_qr(F, t, A);
}

static void factor_by_pivoted_qr(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj A = random_object(type, m, n), F = duplicate(A);
    const FLAG_Obj t = taus_object(A), p = pivots_object(A);
    assert_success(FLAG_QR_piv(F, t, p, 0, NULL));
    assert_success(FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p, A));
    check_large_qr(F, t, A);
}

/* The tall ones outgrow a cluster, and the panels of the smaller cards. */
TEST(dense_factorizations)
{
    FOR_EACH_CARD (card)
        FOR_EACH_TYPE (type) {
            become(*card, type);
            factor_by_cholesky(type, 1300);
            factor_by_lu(type, 1300, 1100);
            factor_by_qr(type, 1300, 1100);
            factor_by_pivoted_qr(type, 100, 700);
            factor_by_pivoted_qr(type, 3000, 70);
            factor_by_lu(type, 20000, 150);
            factor_by_qr(type, 20000, 20);
            factor_by_qr(type, 20000, 150);
        }
}

TEST(eigenvalues_and_the_svd)
{
    FOR_EACH_CARD (card)
        FOR_EACH_TYPE (type) {
            become(*card, type);
            try_large_hevd(type, 30);
            try_large_svd(type, 40, 30);
            FOR_EACH_REDUCTION (way) {
                try_large_hevd(type, way == FLAG_REDUCTION_AUTO ? 100 : 450);
                try_large_svd(type, way == FLAG_REDUCTION_AUTO ? 100 : 450, 400);
            }
        }
}

/* From a depth of 4096, a triangle that is much smaller than a tile goes through GEMM. On this card
   orders that a test can afford would take the small product instead. */
TEST(gram_matrices)
{
    static const char *const names[] = {"Syrk", "Herk"};
    FOR_EACH_TYPE (type) {
        become("slow_double", type);
        for (size_t i = 0; i < 12 * COUNT(names); i++) {
            trial t = any_trial(find_operation(names[i % COUNT(names)]), type, 1);
            t.beta = i % 3 == 0 ? 0 : t.beta;
            t.n = chance_between(1, 9);
            t.k = 4100;
            run_trial(t);
        }
    }
}

TEST(updates)
{
    FOR_EACH_CARD (card)
        FOR_EACH_DOUBLE_TYPE (type) {
            become(*card, type);
            try_chol_changes(type, FLAG_LOWER_TRIANGULAR, 700, 11);
        }
}

TEST(an_update_is_replayed_from_a_graph)
{
    FOR_EACH_CARD (card) {
        become(*card, FLAG_DOUBLE);
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 100), F = duplicate(A);
        const FLAG_Obj X = random_object(FLAG_DOUBLE, 100, 3);
        cudaStream_t stream = scratch_stream();
        assert_success(FLAG_Set_stream(stream));
        assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, F));
        assert_success(FLAG_Chol_update(FLAG_LOWER_TRIANGULAR, F, X));
        begin_capture(stream);
        cudaGraphExec_t graph = end_capture(stream, FLAG_Chol_update(FLAG_LOWER_TRIANGULAR, F, X));
        assert_success(FLAG_Set_async(false));
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(
            FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_Scalar(3), X, X, FLAG_ONE, A));
        check_large_factor(FLAG_LOWER_TRIANGULAR, F, A);
        assert_success(FLAG_Set_stream(NULL));
    }
}

TEST(solves)
{
    enum { N = 300 };
    FOR_EACH_CARD (card)
        FOR_EACH_DOUBLE_TYPE (type) {
            become(*card, type);
            const problem s = pose(type, random_dense(N, N), random_dense(N, 2));
            assert_success(
                FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, s.A->view, s.B->view, s.X->view, NULL));
            check_solution(type, s.A->value, fetch(s.X), s.B->value);
            assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN)); /* for single precision */
            assert_success(FLAG_Solve_mixed(FLAG_METHOD_LU, s.A->view, s.B->view, s.X->view, NULL));
            check_solution(type, s.A->value, fetch(s.X), s.B->value);
        }
}

TEST(triangles_whose_diagonal_has_no_reciprocal)
{
    FOR_EACH_CARD (card)
        FOR_EACH_TYPE (type) {
            become(*card, type);
            const double tiny = is_single(type) ? 0x1p-135 : 0x1p-1040;
            const operand *L = place(type, ODD_COLUMNS, scaled(tiny, MATRIX(2, 2, 2, 0, 1, 4)));
            const operand *B = place(type, ODD_COLUMNS, scaled(tiny, MATRIX(2, 2, 2, 6, 9, -1)));
            assert_success(FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE,
                                     FLAG_NONUNIT_DIAG, FLAG_ONE, L->view, B->view));
            assert_close("X", type, fetch(B), MATRIX(2, 2, 1, 3, 2, -1));
        }
}

TEST(bands)
{
    static const band_size sizes[] = {{2000, 2000, 5, 4}, {400, 400, 70, 70}};
    FOR_EACH_CARD (card) {
        become(*card, FLAG_DOUBLE);
        FOR_EACH_FACTORIZATION (kind)
            for (size_t i = 0; i < COUNT(sizes); i++) {
                const band_case c =
                    factored_case(kind, FLAG_DOUBLE, BAND_STORAGE, regular_band(kind, sizes[i]));
                check_band_factors(&c);
            }
        const diagonals A = random_diagonals(20000, 7, 7);
        const operand *B = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(20000, 2));
        assert_success(FLAG_Band_solve_partitioned(
            FLAG_NO_TRANSPOSE, place_diagonals(FLAG_DOUBLE, A), B->view, B->view));
        check_band_product(FLAG_DOUBLE, FLAG_NO_TRANSPOSE, A, fetch(B), B->value);
    }
}

/* The second pivot is what cancellation leaves, and so shows the precision of the first column. One
   band takes the window on any card. On a slow one, the other takes a loop over blocks. */
TEST(band_cholesky_stays_in_single_precision)
{
    const double corner = (float)(1.0 / 3 + 0x1p-20), exact = sqrt(corner - 1.0 / 3);
    FOR_EACH_CARD (card)
        for (FLAG_Dim kl = 40; kl <= 100; kl += 60) {
            become(*card, FLAG_FLOAT);
            describe_case("%s, kl %ld", *card, kl);
            const dense value = identity(kl + 1, kl + 1);
            assign(window(value, 0, 0, 2, 2), MATRIX(2, 2, 3, 1, 1, corner));
            const FLAG_Obj A = place_band(FLAG_FLOAT, BAND_STORAGE, kl, 0, value);
            assert_success(FLAG_Band_Chol(FLAG_LOWER_TRIANGULAR, A));
            const double error = fabs(creal(at(band_contents(A), 1, 1)->value) / exact - 1);
            const bool takes_tiles = kl == 100 && FLAG_Has_fast_double();
            assert_that(takes_tiles ? error < 1e-6 : error > 1e-4 && error < 0.1);

            assert_success(FLAG_Set(FLAG_MINUS_ONE, FLAG_Obj_view(A, 0, 0, 1, 1)));
            assert_int_equal(FLAG_Band_Chol(FLAG_LOWER_TRIANGULAR, A),
                             FLAG_ERROR_NOT_POSITIVE_DEFINITE);
            assert_that(FLAG_Status_index() == 1 && FLAG_Status_member() == -1);
            FLAG_Status_clear();
        }
}

TEST(bands_in_single_precision)
{
    static const band_size sizes[] = {{300, 300, 40, 30}, {700, 700, 150, 140}};
    FOR_EACH_FACTORIZATION (kind)
        for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
            const FLAG_Datatype type = i % 2 ? FLAG_COMPLEX : FLAG_FLOAT;
            become("slow_double", type);
            const band_case c =
                factored_case(kind, type, BAND_STORAGE, regular_band(kind, sizes[i / 2]));
            check_band_factors(&c);
            const FLAG_Obj B = random_object(type, c.A.size.n, 3), X = duplicate(B);
            assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, B, X));
            check_band_product(type, FLAG_NO_TRANSPOSE, c.A, contents(X), contents(B));
        }
}

TEST(batches_of_bands)
{
    FOR_EACH_CARD (card) {
        become(*card, FLAG_DOUBLE_COMPLEX);
        for (FLAG_Dim n = 12; n < 9000; n *= 9) {
            const tridiagonals s = random_tridiagonals(FLAG_DOUBLE_COMPLEX, n, 1, 30, n == 108);
            assert_success(solve_tridiagonals(s));
            check_tridiagonal(s, 29);
        }
        try_band_batch(BAND_LU, FLAG_DOUBLE_COMPLEX, ATTACHED_BANDS, (band_size){200, 200, 9, 7},
                       30);
    }
}

TEST(batches)
{
    FOR_EACH_CARD (card) {
        become(*card, FLAG_DOUBLE);
        place_in_batches(3, 1);
        try_chol(CHOL, FLAG_DOUBLE, FLAG_UPPER_TRIANGULAR, ALIGNED_COLUMNS, 140, 0);
        become(*card, FLAG_COMPLEX);
        place_in_batches(3, 1);
        try_lu(lu_named("piv"), FLAG_COMPLEX, ODD_COLUMNS, 140, 70, 0);
        become(*card, FLAG_FLOAT);
        place_in_batches(3, 1);
        try_qr(qr_named("QR"), FLAG_FLOAT, ODD_COLUMNS, 140, 70, 0);
    }
}

/* Narrow and wide tiles, without the tensor cores */
TEST(batches_of_products_in_single_precision)
{
    static const char *const names[] = {"Gemmt", "Hemm", "Her2k"};
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_COMPLEX; type += 2)
        for (size_t i = 0; i < 2 * COUNT(names); i++) {
            become(i % 2 == 0 ? "slow_double" : "multiprocessors=1,slow_double", type);
            place_in_batches(3, 1);
            run_trial(sized_trial(find_operation(names[i / 2]), type, 130, 70, 41));
        }
}

/* With fast double precision, members as few and as large as these take turns. */
TEST(large_members_in_single_precision)
{
    become("slow_double", FLAG_COMPLEX);
    place_in_batches(2, 1);
    try_chol(CHOL, FLAG_COMPLEX, FLAG_LOWER_TRIANGULAR, ALIGNED_COLUMNS, 570, 0);
    become("slow_double", FLAG_FLOAT);
    place_in_batches(2, 1);
    try_qr(qr_named("QR"), FLAG_FLOAT, ODD_COLUMNS, 1210, 70, 0);
}

/* The graph's scratch memory must outlast a larger piece of work between its replays. */
TEST(graphs_without_memory_pools)
{
    become("no_memory_pools", FLAG_DOUBLE);
    const FLAG_Obj A = random_object(FLAG_DOUBLE, 900, 700), F = duplicate(A), t = taus_object(A);
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_stream(stream));
    assert_success(FLAG_QR(F, t));
    begin_capture(stream);
    FLAG_Copy(A, F);
    cudaGraphExec_t graph = end_capture(stream, FLAG_QR(F, t));

    assert_success(FLAG_Set_async(false));
    const FLAG_Obj large = random_object(FLAG_DOUBLE, 6000, 6000);
    assert_success(FLAG_Copyt(FLAG_TRANSPOSE, large, large));
    assert_success(FLAG_Set(FLAG_ZERO, F));
    assert_success(FLAG_Sync());
    assert_cuda(cudaGraphLaunch(graph, stream));
    check_large_qr(F, t, A);
    assert_success(FLAG_Set_stream(NULL));
}

TEST(the_choice_of_qr_follows_the_height_of_a_panel)
{
    const char *variant = NULL;
    become("multiprocessors=20", FLAG_DOUBLE);
    assert_success(
        FLAG_Tuning_get(FLAG_METHOD_QR, FLAG_DOUBLE, 20 * 512 + 1, 16, &variant, NULL, NULL, NULL));
    assert_string_equal(variant, "cholqr");
}

TEST(slow_double_precision_is_reported)
{
    become("slow_double", FLAG_DOUBLE);
    assert_that(!FLAG_Has_fast_double());
}

TEST(unknown_properties_are_refused)
{
    static const char *const lists[] = {"fast", "multiprocessors", "multiprocessors=0",
                                        "multiprocessors=2x", "slow_double=0"};
    FLAG_Context *context = NULL;
    for (size_t i = 0; i < COUNT(lists); i++)
        assert_error(create_as(lists[i], &context), FLAG_ERROR_ARGUMENT, "FLAG_CUDA_PROPERTIES");
}

/* cuBLAS reads the variable once, so this takes a process of its own. */
TEST(single_precision_is_not_rounded_to_tf32)
{
    const shell_result run = shell(
        scratch_text("NVIDIA_TF32_OVERRIDE=1 %s 'products_*' 2>&1", build_path("test/test_cards")));
    if (run.status != 0)
        fail_case("%s", run.output);
}

/* Ten bits would round each element of A to 1. */
TEST(products_keep_every_bit)
{
    enum { N = 512 };
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_COMPLEX; type += 2) {
        const operand *A = place(type, ALIGNED_COLUMNS, filled(N, N, 1 + 0x1p-12));
        const operand *B = place(type, ALIGNED_COLUMNS, filled(N, N, 1));
        const operand *C = place(type, ALIGNED_COLUMNS, filled(N, N, 0));
        assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A->view, B->view,
                                 FLAG_ZERO, C->view));
        assert_close("A B", type, fetch(C), filled(N, N, N * (1 + 0x1p-12)));
    }
}

/* CUDA does not work there. The calls must say so, and a new context must fall back to the host. */
TEST(a_forked_child_gets_an_error)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 50);
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        FLAG_Context *context = NULL;
        const bool fails = FLAG_Chol(FLAG_LOWER_TRIANGULAR, A) == FLAG_ERROR_BACKEND;
        FLAG_Context_create(FLAG_BACKEND_AUTO, -1, &context);
        FLAG_Set_context(context);
        _exit(!fails || FLAG_Get_backend() != FLAG_BACKEND_HOST);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
#endif

TEST(the_host_has_fast_double_precision)
{
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_HOST)));
    assert_that(FLAG_Has_fast_double());
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(dense_factorizations),
        gpu_test(eigenvalues_and_the_svd),
        gpu_test(gram_matrices),
        gpu_test(updates),
        gpu_test(an_update_is_replayed_from_a_graph),
        gpu_test(solves),
        gpu_test(triangles_whose_diagonal_has_no_reciprocal),
        gpu_test(bands),
        gpu_test(band_cholesky_stays_in_single_precision),
        gpu_test(bands_in_single_precision),
        gpu_test(batches_of_bands),
        gpu_test(batches),
        gpu_test(batches_of_products_in_single_precision),
        gpu_test(large_members_in_single_precision),
        gpu_test(graphs_without_memory_pools),
        gpu_test(the_choice_of_qr_follows_the_height_of_a_panel),
        gpu_test(slow_double_precision_is_reported),
        gpu_test(unknown_properties_are_refused),
        gpu_test(single_precision_is_not_rounded_to_tf32),
        gpu_test(products_keep_every_bit),
        gpu_test(a_forked_child_gets_an_error),
        library_test(the_host_has_fast_double_precision),
    };
    return RUN_TESTS(tests, argc, argv);
}
