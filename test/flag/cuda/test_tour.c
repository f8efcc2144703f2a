/* A tour of the kernels for compute-sanitizer, which is too slow for the whole suite. It launches
   each kernel in each type a few times, on small operands that still span several tiles or blocks,
   and checks the results. */
#include <math.h>

#include "core/context.h"
#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_batch.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/factor/system.h"
#include "support/factor/tall.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
static const FLAG_Trans PLAIN = FLAG_NO_TRANSPOSE;

/* ---- The BLAS ---- */

static trial sized(const operation *what, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k)
{
    trial t = any_trial(what, type, 1);
    t.m = m;
    t.n = n;
    t.k = k;
    t.last_layout = ATTACHED_STRIDED;
    return t;
}

static void try_each_operation(FLAG_Dim members)
{
    for (size_t i = 0; operation_number(i) != NULL; i++) {
        const operation *what = operation_number(i);
        const FLAG_Datatype last = what->takes & INTEGERS ? FLAG_INT : FLAG_DOUBLE_COMPLEX;
        for (FLAG_Datatype type = FLAG_FLOAT; type <= last; type++) {
            place_in_batches(members, members / 2);
            run_trial(sized(what, type, 37, 35, 19));
        }
    }
}

TEST(operations)
{
    try_each_operation(0);
}

TEST(reductions_over_several_blocks)
{
    static const char *const names[] = {"Amax",          "Asum",         "Nrm2",       "Dot",
                                        "Max_abs_value", "Column_norms", "Column_dots"};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(names); i++)
            run_trial(sized(find_operation(names[i]), type, 9000, 2, 1));
}

/* Threads hold several elements, and blocks sum several columns. */
TEST(many_elements)
{
    FOR_EACH_TYPE (type) {
        run_trial(sized(find_operation("Ger"), type, 731, 731, 1));
        run_trial(sized(find_operation("Scal_elemwise"), type, 731, 731, 1));
        run_trial(sized(find_operation("Column_dots"), type, 9, 4200, 1));
    }
}

static void try_product(FLAG_Datatype type, const layout where[2], FLAG_Dim m, FLAG_Dim n,
                        FLAG_Dim k)
{
    describe_case("%s, kernels %d, %s by %s", type_name(type), FLAG_Get_kernels(),
                  layout_name(where[0]), layout_name(where[1]));
    const operand *A = place(type, where[0], random_dense(m, k));
    const operand *B = place(type, where[1], random_dense(k, n));
    operand *C = place(type, ODD_COLUMNS, random_dense(m, n));
    expect(C, sum(product(A->value, B->value), C->value));
    assert_success(FLAG_Gemm(PLAIN, PLAIN, FLAG_ONE, A->view, B->view, FLAG_ONE, C->view));
    check_operands();
}

/* The depth is cut into slices. */
TEST(tiled_products)
{
    static const layout layouts[][2] = {
        {ALIGNED_COLUMNS, ODD_ROWS}, {ODD_COLUMNS, ALIGNED_COLUMNS}, {ALIGNED_ROWS, ODD_COLUMNS}};
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(layouts); i++) {
                try_product(type, layouts[i], 131, 19, 410);
                scratch_release();
            }
}

/* The blocks of a cluster share the depth. */
TEST(small_products)
{
    FOR_EACH_TYPE (type)
        run_trial(sized(find_operation("Herk"), type, 19, 19, 1100));
}

TEST(tiled_updates)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            run_trial(sized(find_operation("Herk"), type, 131, 131, 40));
}

/* The mixed solve, which alone asks for these, would need an order of thousands. */
TEST(products_in_half_precision)
{
    FLAG_Context *context = scratch_context(FLAG_BACKEND_CUDA);
    assert_success(FLAG_Set_context(context));
    context->device.low_precision = true;
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_COMPLEX; type += 2)
        try_product(type, (const layout[]){ODD_COLUMNS, ODD_ROWS}, 259, 257, 261);
}

TEST(triangular_solves)
{
    static const FLAG_Dim shapes[][2] = {{140, 1}, {260, 2},   {270, 5},   {260, 9},
                                         {50, 35}, {7, 16385}, {35, 16385}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++) {
            trial t = sized(find_operation("Trsm"), type, shapes[i][0], shapes[i][1], 1);
            t.side = FLAG_LEFT;
            run_trial(t);
        }
}

TEST(many_exchanges_in_long_columns)
{
    enum { N = 2048, PIVOTS = 100 };
    static const FLAG_Datatype types[] = {FLAG_FLOAT, FLAG_DOUBLE, FLAG_DOUBLE_COMPLEX};
    const dense offsets = filled(PIVOTS, 1, 0);
    for (FLAG_Dim i = 0; i < PIVOTS; i++)
        at(offsets, i, 0)->value = (double)chance_between(0, N - 1 - i);
    const FLAG_Obj p = place(FLAG_INT, ALIGNED_COLUMNS, offsets)->view;
    for (size_t i = 0; i < COUNT(types); i++) {
        const FLAG_Obj A = random_object(types[i], N, N), last = FLAG_Obj_view(A, 0, N - 2, N, 2);
        const dense expected = permuted(PLAIN, offsets, contents(last));
        assert_success(FLAG_Apply_pivots(FLAG_LEFT, PLAIN, p, A));
        assert_close("P A", types[i], contents(last), expected);
    }
}

/* ---- Dense factorizations ---- */

TEST(cholesky)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            FOR_EACH_UPLO (uplo)
                try_chol(CHOL, type, uplo, ALIGNED_COLUMNS, is_complex(type) ? 135 : 263, 0);
}

TEST(plane_rotations)
{
    FOR_EACH_TYPE (type)
        try_chol_changes(type, FLAG_LOWER_TRIANGULAR, 34, type == FLAG_DOUBLE ? 2 : 1);
    try_chol_changes(FLAG_DOUBLE, FLAG_UPPER_TRIANGULAR, 515, 2); /* a scan in two parts */
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE_COMPLEX; type += 3)
        try_chol_changes(type, FLAG_LOWER_TRIANGULAR, 34, 17); /* deep pipelines, in passes */
}

TEST(lu_panels)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            try_lu(lu_named("piv"), type, ODD_COLUMNS, 300, 40, 0);
}

TEST(qr_panels)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            try_qr(qr_named("QR_leaf"), type, ODD_COLUMNS, 300, 40, 0);
}

TEST(factorizations_by_columns)
{
    FOR_EACH_TYPE (type) {
        try_chol(UNB_VAR3, type, any_uplo(), ALIGNED_COLUMNS, 3, 0);
        try_lu(lu_named("piv_unb_var5"), type, ODD_COLUMNS, 40, 3, 0);
        try_qr(qr_named("QR_streams"), type, ODD_COLUMNS, 300, 4, 0);
    }
}

/* Between them these loops have each kind of entry. */
TEST(lists_of_small_operations)
{
    FOR_EACH_TYPE (type) {
        try_chol(chol_named("unb_var1"), type, FLAG_LOWER_TRIANGULAR, ODD_COLUMNS, 35, 0);
        try_lu(lu_named("piv_unb_var4"), type, ODD_COLUMNS, 300, 10, 0);
        try_qr(qr_named("QR_unb_var2"), type, ODD_COLUMNS, 70, 4, 0);
        const dense L = triangular(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, steady_input(10, 10));
        const operand *A = place(type, ODD_COLUMNS, L);
        assert_success(FLAG_Trinv_unb_var4(A->view));
        check_solution(type, A->value, contents(A->view), identity(10, 10));
        scratch_release();
    }
}

TEST(columns_too_tall_for_a_panel)
{
    FOR_EACH_TYPE (type)
        try_qr(qr_named("QR_leaf"), type, ODD_COLUMNS, 65600, 3, 0);
}

/* The guards let the first matrix through, and stop the one with a zero column. */
TEST(guards_of_choleskyqr2)
{
    enum { M = 300, N = 35 };
    FOR_EACH_TYPE (type)
        for (int scale = 1; scale >= 0; scale--) {
            describe_case("%s, scale %d", type_name(type), scale);
            const dense value = random_dense(M, N);
            scale_column(value, N - 1, scale);
            const operand *A = place(type, ODD_COLUMNS, marked(value));
            const operand *t = place_taus(type, ODD_COLUMNS, A->value);
            assert_success(FLAG_QR_cholqr(A->view, t->view));
            assert_that(was_reconstructed(t->view) == scale);
            check_qr(A, t);
            scratch_release();
        }
}

/* The columns are close to each other, so their norms must be computed again. */
static void pivot_columns(FLAG_Datatype type, FLAG_Strategy strategy, FLAG_Dim m, FLAG_Dim n)
{
    describe_case("%s, %d x %d", type_name(type), (int)m, (int)n);
    const dense noise = scaled(is_single(type) ? 1e-3 : 1e-6, random_dense(m, n));
    const operand *A = place(type, ODD_COLUMNS, sum(filled(m, n, 1), noise));
    const operand *t = place_taus(type, ODD_COLUMNS, A->value);
    const operand *p = place(FLAG_INT, ODD_COLUMNS, filled(n, 1, 0));
    assert_success(FLAG_Set_strategy(strategy));
    assert_success(FLAG_QR_piv(A->view, t->view, p->view, 0, NULL));
    check_qr_factors(type, permuted_on(FLAG_RIGHT, FLAG_TRANSPOSE, fetch(p), A->value), fetch(A),
                     fetch(t));
    scratch_release();
}

/* By the steps of the loop, and by the fused kernel. */
TEST(qr_with_pivoting)
{
    FOR_EACH_TYPE (type) {
        pivot_columns(type, FLAG_STRATEGY_IMP2, 9000, 4);
        pivot_columns(type, FLAG_STRATEGY_DEVICE, 130, 6);
    }
}

TEST(inverses)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 1; n <= 36; n += 35) {
            describe_case("%s, order %ld", type_name(type), n);
            const FLAG_Uplo uplo = any_uplo();
            const operand *A = place(type, ODD_COLUMNS, definite(n));
            assert_success(FLAG_SPDinv(uplo, A->view));
            check_solution(type, A->value, hermitian(uplo, contents(A->view)), identity(n, n));
            scratch_release();
        }
}

TEST(checks_of_pivots)
{
    const dense T = identity(40, 40);
    at(T, 36, 36)->value = at(T, 38, 38)->value = 0;
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = place(type, ODD_COLUMNS, T)->view;
        assert_failure(FLAG_Trinv(any_uplo(), FLAG_NONUNIT_DIAG, A), FLAG_ERROR_SINGULAR, 37);
    }
}

TEST(checks_for_nan)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim members = 0; members <= 2; members += 2) {
            const dense B = filled(40, 70, 1);
            at(B, 39, 69)->value = NAN;
            place_in_batches(members, 0);
            const FLAG_Obj L = place(type, ODD_COLUMNS, identity(40, 40))->view;
            const FLAG_Obj X = place(type, ODD_ROWS, B)->view;
            assert_error(FLAG_Chol_solve(any_uplo(), L, X, X), FLAG_ERROR_SINGULAR, "not finite");
            scratch_release();
        }
}

TEST(solves_in_one_call)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        problem s = pose(type, definite(70), random_dense(70, 1));
        assert_success(
            FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, s.A->view, s.B->view, s.X->view, &s.report));
        assert_that(FLAG_Report_method(&s.report) == FLAG_METHOD_CHOL);
        check_solution(type, s.A->value, fetch(s.X), s.B->value);
        scratch_release();
    }
}

TEST(mixed_precision)
{
    enum { N = 70 };
    FOR_EACH_DOUBLE_TYPE (type) {
        describe_case("%s", type_name(type));
        problem s = pose(type, random_dense(N, N), random_dense(N, 1));
        assert_success(
            FLAG_Solve_mixed(FLAG_METHOD_LU, s.A->view, s.B->view, s.X->view, &s.report));
        assert_that(figure(&s, FLAG_FIGURE_FELL_BACK) == 0);
        check_solution(type, s.A->value, fetch(s.X), s.B->value);
        scratch_release();
    }
}

/* ---- Bands ---- */

TEST(band_products_and_norms)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim sides = 1; sides <= 5; sides += 4) {
            describe_case("%s, %ld sides", type_name(type), sides);
            const diagonals D = random_band((band_size){300, 290, 7, 40});
            const FLAG_Obj A = place_diagonals(type, D);
            const operand *X = place(type, ODD_COLUMNS, random_dense(290, sides));
            const operand *B = place(type, ODD_COLUMNS, filled(300, sides, 0));
            assert_success(FLAG_Gbmm(PLAIN, FLAG_ONE, A, X->view, FLAG_ZERO, B->view));
            check_band_product(type, PLAIN, D, X->value, fetch(B));
            const double norm = one_norm(unpacked_band(D));
            assert_that(fabs(norm_by(FLAG_Band_norm1, A) - norm) <=
                        THRESHOLD * epsilon(type) * norm);
            scratch_release();
        }
}

/* In a window, and then by tiles or panels. */
TEST(band_factorizations)
{
    static const band_size sizes[] = {{70, 70, 5, 4}, {150, 150, 50, 50}};
    FOR_EACH_FACTORIZATION (kind)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(sizes); i++) {
                const band_case c =
                    factored_case(kind, type, BAND_STORAGE, regular_band(kind, sizes[i]));
                check_band_factors(&c);
                scratch_release();
            }
}

TEST(band_batches)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_FACTORIZATION (kind)
            try_band_batch(kind, type, INTERLEAVED_BANDS, (band_size){40, 40, 3, 2}, 2);
        for (FLAG_Dim k = 2; k <= 4; k += 2) {
            const diagonals D = random_diagonals(300, k, k);
            const FLAG_Obj A = place_bands(type, ATTACHED_BANDS, &D, 1, 0);
            const FLAG_Obj X = random_batch(type, 300, 1, 1, false);
            const dense B = contents(FLAG_Obj_member(X, 0));
            assert_success(FLAG_Band_solve(PLAIN, A, X, X));
            check_band_product(type, PLAIN, D, contents(FLAG_Obj_member(X, 0)), B);
        }
        for (FLAG_Dim n = 12; n < 5000; n *= 20) {
            const tridiagonals s = random_tridiagonals(type, n, 1, 3, n == 240);
            assert_success(solve_tridiagonals(s));
            check_tridiagonal(s, 2);
        }
    }
}

TEST(a_band_found_in_a_dense_matrix)
{
    enum { N = 40 };
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const dense A = with_diagonal(10, band_of(2, 3, random_dense(N, N)));
        const problem s = pose(type, A, random_dense(N, 1));
        assert_success(
            FLAG_Solve(FLAG_METHOD_BAND, FLAG_NO_REFINE, s.A->view, s.B->view, s.X->view, NULL));
        check_solution(type, s.A->value, fetch(s.X), s.B->value);
        scratch_release();
    }
}

TEST(partitioned_bands)
{
    enum { N = 300 };
    FOR_EACH_TYPE (type)
        for (FLAG_Dim half = 3; half <= 15; half += 12) {
            describe_case("%s, half-width %ld", type_name(type), half);
            const diagonals A = random_diagonals(N, half, half);
            const operand *B = place(type, ODD_COLUMNS, random_dense(N, 2));
            assert_success(
                FLAG_Band_solve_partitioned(PLAIN, place_diagonals(type, A), B->view, B->view));
            check_band_product(type, PLAIN, A, fetch(B), B->value);
            scratch_release();
        }
}

/* ---- Batches ---- */

TEST(batched_operations)
{
    try_each_operation(3);
}

/* Both kernels for products, those for triangles, and the row swaps */
TEST(batched_products_and_triangles)
{
    static const struct {
        const char *name;
        FLAG_Dim m, n, k;
    } cases[] = {{"Hemm", 5, 6, 0},     {"Her2k", 6, 6, 5},  {"Hemm", 70, 70, 0},
                 {"Syr2k", 70, 70, 50}, {"Trmm", 11, 11, 0}, {"Trsm", 70, 1, 0},
                 {"Trsm", 70, 3, 0},    {"Trsm", 40, 40, 0}, {"Apply_pivots", 9, 9, 0}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(cases); i++) {
            trial t =
                sized(find_operation(cases[i].name), type, cases[i].m, cases[i].n, cases[i].k);
            t.side = FLAG_LEFT;
            place_in_batches(2, 1);
            run_trial(t);
        }
}

/* In registers, in shared memory, and on the tensor cores; then reflectors in each kernel */
TEST(batched_inverses_and_reflectors)
{
    static const FLAG_Dim inverses[][2] = {{1, 2}, {2, 2}, {3, 2}, {4, 2}, {9, 300}, {40, 2}};
    static const FLAG_Dim columns[][2] = {{20, 1}, {20, 5}, {270, 1}};
    FOR_EACH_TYPE (type) {
        for (size_t i = 0; i < COUNT(inverses); i++) {
            const FLAG_Dim n = inverses[i][0], count = inverses[i][1];
            place_in_batches(count, 1);
            const operand *A = place(type, ODD_COLUMNS, random_dense(n, n));
            const FLAG_Obj p = scratch_batch(FLAG_INT, n, 1, count);
            assert_success(FLAG_LU_piv(A->view, p));
            assert_success(FLAG_LU_piv_inverse(A->view, p));
            check_solution(type, adjoint(A->value), adjoint(fetch(A)), identity(n, n));
            scratch_release();
        }
        for (size_t i = 0; i < COUNT(columns); i++) {
            place_in_batches(2, 1);
            const operand *A = place(type, ODD_COLUMNS, random_dense(columns[i][0], 7));
            const operand *t = place_taus(type, ODD_COLUMNS, A->value);
            const operand *B = place(type, ODD_COLUMNS, random_dense(columns[i][0], columns[i][1]));
            assert_success(FLAG_QR(A->view, t->view));
            assert_success(FLAG_QR_apply_Q(FLAG_LEFT, PLAIN, A->view, t->view, B->view));
            assert_columns_close("B", type, fetch(B), times_q(fetch(A), fetch(t), B->value),
                                 B->value);
            scratch_release();
        }
    }
}

/* One size for each kernel. */
TEST(batched_factorizations)
{
    static const FLAG_Dim orders[] = {3, 7, 12, 18, 24, 70}, lengths[] = {140, 1030};
    FOR_EACH_TYPE (type) {
        place_in_batches(2, 1);
        try_qr(qr_named("QR"), type, ODD_COLUMNS, 40, 3, 0);
        for (size_t i = 0; i < COUNT(orders); i++) {
            place_in_batches(2, 1);
            try_chol(CHOL, type, any_uplo(), ALIGNED_COLUMNS, orders[i], 0);
            place_in_batches(2, 1);
            try_lu(lu_named("piv"), type, ODD_COLUMNS, orders[i], least(orders[i], 40), 0);
            place_in_batches(2, 1);
            try_qr(qr_named("QR"), type, ODD_COLUMNS, orders[i], least(orders[i], 40), 0);
        }
        for (size_t i = 0; i < COUNT(lengths); i++) {
            place_in_batches(2, 1);
            try_lu(lu_named("piv"), type, ODD_COLUMNS, lengths[i], 10, 0);
            place_in_batches(2, 1);
            try_qr(qr_named("QR"), type, ODD_COLUMNS, lengths[i], 20, 0);
        }
    }
}

/* Members that pass through shared memory. The last is alone in its block. */
TEST(batched_factorizations_of_tiny_members)
{
    enum { MEMBERS = 33 * 1024 + 1 };
    const lu_method *how = lu_named("piv");
    for (FLAG_Dim n = 2; n <= 8; n += 2) {
        const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX + 1 - n / 2;
        const FLAG_Obj A = positive_definite_object(type, n), G = random_object(type, n, n);
        const FLAG_Obj F = scratch_batch(type, n, n, MEMBERS),
                       t = scratch_batch(type, n, 1, MEMBERS);
        const FLAG_Obj p = scratch_batch(FLAG_INT, n, 1, MEMBERS);
        const FLAG_Obj last = FLAG_Obj_member(F, MEMBERS - 1), inner = FLAG_Obj_member(F, 77);
        const FLAG_Uplo uplo = any_uplo();
        assert_success(FLAG_Copy(A, F));
        assert_success(FLAG_Chol(uplo, F));
        check_large_factor(uplo, last, A);
        assert_success(FLAG_Random_matrix(F));
        assert_success(FLAG_Copy(G, inner));
        assert_success(FLAG_LU_piv(F, p));
        check_large_lu(how, inner, FLAG_Obj_member(p, 77), G);
        assert_success(FLAG_Copy(G, last));
        assert_success(FLAG_QR(F, t));
        check_large_qr(last, FLAG_Obj_member(t, MEMBERS - 1), G);
        scratch_release();
    }
}

TEST(batched_factorizations_by_columns)
{
    FOR_EACH_TYPE (type) {
        place_in_batches(2, 1);
        try_chol(UNB_VAR3, type, any_uplo(), ALIGNED_COLUMNS, 3, 0);
        place_in_batches(2, 1);
        try_lu(lu_named("piv_unb_var5"), type, ODD_COLUMNS, 40, 3, 0);
    }
}

/* A member's vectors take a thread, a part of a warp, and two warps. */
TEST(batched_systems)
{
    static const FLAG_Dim orders[] = {3, 20, 130};
    for (size_t i = 0; i < COUNT(orders); i++) {
        const FLAG_Datatype type = FLAG_FLOAT + i;
        const FLAG_Dim n = orders[i];
        place_in_batches(3, 1);
        const problem s = pose(type, random_dense(n, n), random_dense(n, 1));
        assert_success(
            FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, s.A->view, s.B->view, s.X->view, NULL));
        check_solution(type, s.A->value, fetch(s.X), s.B->value);

        const FLAG_Obj p = scratch_batch(FLAG_INT, n, 1, 3), phase = scratch_batch(type, 1, 1, 3);
        assert_success(FLAG_LU_piv(s.A->view, p));
        assert_success(FLAG_Batch_LU_piv_logdet(s.A->view, p,
                                                scratch_batch(real_type(type), 1, 1, 3), &phase));
        assert_that(fabs(max_norm(contents(FLAG_Obj_member(phase, 1))) - 1) <=
                    THRESHOLD * epsilon(type));
        scratch_release();
    }
}

/* By lanes, by warps, and by blocks. The last member of each downdate fails. */
TEST(batched_rotations)
{
    static const FLAG_Dim shapes[][3] = {{3, 2, 35}, {34, 5, 34}, {40, 2, 2}};
    for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
        const FLAG_Datatype type = FLAG_FLOAT + (int)(i % 4);
        const FLAG_Dim n = shapes[i / 2][0], count = shapes[i / 2][2];
        const FLAG_Obj L = scratch_batch(type, n, n, count);
        const FLAG_Obj X = scratch_batch(type, n, shapes[i / 2][1], count);
        assert_success(FLAG_Set_to_identity(L));
        assert_success(FLAG_Random_matrix(X));
        assert_success(FLAG_Chol_update(FLAG_LOWER_TRIANGULAR, L, X));
        assert_success(FLAG_Scal(FLAG_Scalar(100), FLAG_Obj_member(X, count - 1)));
        assert_error(FLAG_Chol_downdate(FLAG_LOWER_TRIANGULAR, L, X),
                     FLAG_ERROR_NOT_POSITIVE_DEFINITE, "in member");
        assert_that(distance(contents(FLAG_Obj_member(L, 0)), identity(n, n)) <=
                    THRESHOLD * epsilon(type) * (double)n);
    }
}

/* Parts of warps and blocks, in shared memory and beyond it. The first member is zero. */
TEST(batched_pivoting_and_least_squares)
{
    static const FLAG_Dim shapes[][3] = {
        {3, 3, 67}, {70, 5, 2}, {3, 9, 2}, {2, 7000, 2}, {8000, 4, 2}};
    for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
        const FLAG_Datatype type = i % 2 == 0 ? FLAG_DOUBLE : FLAG_COMPLEX;
        const FLAG_Dim m = shapes[i / 2][0], n = shapes[i / 2][1], count = shapes[i / 2][2];
        const FLAG_Obj A = scratch_batch(type, m, n, count);
        const FLAG_Obj t = scratch_batch(type, least(m, n), 1, count);
        FLAG_Dim ranks[67];
        assert_success(FLAG_Random_matrix(A));
        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_member(A, 0)));
        if (m * n < 1000) { /* larger ones would reach no other kernel for batches */
            assert_success(FLAG_Batch_lstsq(A, random_object(type, m, 2),
                                            scratch_batch(type, n, 2, count), 0, ranks, NULL));
            assert_that(ranks[0] == 0 && ranks[1] == least(m, n));
        }
        assert_success(
            FLAG_Batch_QR_piv(A, t, scratch_batch(FLAG_INT, least(m, n), 1, count), 0, ranks));
        assert_that(ranks[0] == 0 && ranks[1] == least(m, n));
    }
}

TEST(batched_reconstruction_and_norms)
{
    FOR_EACH_TYPE (type) {
        place_in_batches(2, 1);
        const operand *A = place(type, ODD_COLUMNS, random_dense(40, 13));
        const operand *t = place_taus(type, ODD_COLUMNS, A->value);
        assert_success(FLAG_QR_cholqr(A->view, t->view));
        check_qr(A, t);
        const operand *B = place(type, ODD_COLUMNS, MATRIX(2, 1, 1, 0x1p-40));
        const operand *N = place(real_type(type), ODD_COLUMNS, filled(1, 2, 1));
        assert_success(FLAG_Downdate_norms(B->view, scratch_object(type, 1, 0), N->view));
        assert_close("N", type, fetch(N), filled(1, 2, 0x1p-40));
        scratch_release();
    }
}

/* ---- Solvers ---- */

/* A is close to a multiple of I, so that few steps do. */
static void try_cg(FLAG_Datatype type, FLAG_Dim width)
{
    enum { N = 150 };
    const double tolerance = 500 * epsilon(type);
    const dense A = with_diagonal(1e4, band_of(width, width, definite(N)));
    const problem s = pose(type, A, random_dense(N, 1));
    const FLAG_Obj matrix = width < N ? FLAG_Obj_as_band(s.A->view, width, width) : s.A->view;
    assert_success(FLAG_Set(FLAG_ZERO, s.X->view));
    assert_success(FLAG_CG(any_uplo(), FLAG_JACOBI, matrix, s.B->view, s.X->view, tolerance,
                           FLAG_CG_DEFAULT_LIMIT, NULL, NULL));
    const dense residual = difference(s.B->value, product(s.A->value, fetch(s.X)));
    assert_that(frobenius_norm(residual) <=
                (tolerance + THRESHOLD * epsilon(type)) * frobenius_norm(s.B->value));
    scratch_release();
}

TEST(fused_conjugate_gradients)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        try_cg(type, 40);
        try_cg(type, 150);
    }
}

TEST(teaching_kernels)
{
    for (FLAG_CG_gemv gemv = FLAG_CG_GEMV_BY_COLUMN; gemv <= FLAG_CG_GEMV_SHARED; gemv++)
        FOR_EACH_TYPE (type) {
            describe_case("%s, gemv %d", type_name(type), gemv);
            const bool is_atomic = gemv == FLAG_CG_GEMV_BY_ROW;
            assert_success(FLAG_Set_CG_kernels(
                gemv, is_atomic ? FLAG_CG_DOT_ATOMIC : FLAG_CG_DOT_REDUCED, 70));
            try_cg(type, 150);
        }
}

static FLAG_Obj doubles(dense A)
{
    return place(FLAG_DOUBLE, ODD_COLUMNS, A)->view;
}

/* Each row bounds the sum of its own unknowns, which reach across several warps. All cost 1 but the
   last of each row, whose gain is the number of the row. */
TEST(simplex_steps)
{
    enum { M = 3, N = 300 };
    const dense A = filled(M, N, 0), c = filled(N, 1, 1), bounds = filled(N, 2, 0);
    for (FLAG_Dim j = 0; j < N; j++) {
        at(A, j % M, j)->value = 1;
        at(bounds, j, 1)->value = INFINITY;
    }
    assign(window(c, N - M, 0, M, 1), MATRIX(M, 1, -1, -2, -3));
    FLAG_Simplex_outcome outcome;
    double objective = NAN;
    assert_success(FLAG_Simplex(doubles(A), doubles(c), doubles(MATRIX(M, 2, 1, 2, 1, 2, 1, 2)),
                                doubles(bounds), doubles(c), doubles(filled(M, 1, 0)),
                                FLAG_SIMPLEX_DEFAULT_LIMIT, &outcome, &objective, NULL));
    assert_that(outcome == FLAG_SIMPLEX_OPTIMAL && fabs(objective + 12) <= 1e-9);
}

/* y is one column of X, plus a tenth of another. */
TEST(stepwise_steps)
{
    enum { M = 60, N = 40, STRONG = 17, WEAK = 35 };
    const dense X = random_dense(M, N);
    const dense y = sum(window(X, 0, STRONG, M, 1), scaled(0.1, window(X, 0, WEAK, M, 1)));
    for (FLAG_Stepwise_method how = FLAG_STEPWISE_BACKWARD; how <= FLAG_STEPWISE_FORWARD;
         how += 2) {
        FLAG_Stepwise_path *path = NULL;
        assert_success(FLAG_Stepwise(how, doubles(X), doubles(y), 0, -1, &path));
        const FLAG_Dim first = FLAG_Stepwise_column(path, 0), next = FLAG_Stepwise_column(path, 1);
        assert_success(FLAG_Stepwise_free(path));
        assert_that(first == STRONG && next == WEAK);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(operations),
        gpu_test(reductions_over_several_blocks),
        gpu_test(many_elements),
        gpu_test(tiled_products),
        gpu_test(small_products),
        gpu_test(tiled_updates),
        gpu_test(products_in_half_precision),
        gpu_test(triangular_solves),
        gpu_test(many_exchanges_in_long_columns),
        gpu_test(cholesky),
        gpu_test(plane_rotations),
        gpu_test(lu_panels),
        gpu_test(qr_panels),
        gpu_test(factorizations_by_columns),
        gpu_test(lists_of_small_operations),
        gpu_test(columns_too_tall_for_a_panel),
        gpu_test(guards_of_choleskyqr2),
        gpu_test(qr_with_pivoting),
        gpu_test(inverses),
        gpu_test(checks_of_pivots),
        gpu_test(checks_for_nan),
        gpu_test(solves_in_one_call),
        gpu_test(mixed_precision),
        gpu_test(band_products_and_norms),
        gpu_test(band_factorizations),
        gpu_test(band_batches),
        gpu_test(a_band_found_in_a_dense_matrix),
        gpu_test(partitioned_bands),
        gpu_test(batched_operations),
        gpu_test(batched_products_and_triangles),
        gpu_test(batched_inverses_and_reflectors),
        gpu_test(batched_factorizations),
        gpu_test(batched_factorizations_of_tiny_members),
        gpu_test(batched_factorizations_by_columns),
        gpu_test(batched_rotations),
        gpu_test(batched_pivoting_and_least_squares),
        gpu_test(batched_reconstruction_and_norms),
        gpu_test(batched_systems),
        gpu_test(fused_conjugate_gradients),
        gpu_test(teaching_kernels),
        gpu_test(simplex_steps),
        gpu_test(stepwise_steps),
    };
    return RUN_TESTS(tests, argc, argv);
}
