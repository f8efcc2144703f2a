/* A tour of the kernels of batches, for compute-sanitizer. */
#include <math.h>

#include "support/blas/trial.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/factor/system.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
TEST(batched_operations)
{
    try_each_operation(3);
}

/* Both kernels for products, those for triangles, and the row swaps */
static void try_batched(const char *name, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k,
                        FLAG_Dim count)
{
    trial t = sized_trial(find_operation(name), type, m, n, k);
    t.side = FLAG_LEFT;
    place_in_batches(count, 1);
    run_trial(t);
}

TEST(batched_products_and_triangles)
{
    static const struct {
        const char *name;
        FLAG_Dim m, n, k;
    } cases[] = {{"Hemm", 5, 6, 0},        {"Her2k", 6, 6, 5},    {"Hemm", 70, 70, 0},
                 {"Hemm", 70, 5, 0},       {"Syr2k", 70, 70, 50}, {"Trmm", 11, 11, 0},
                 {"Trsm", 70, 1, 0},       {"Trsm", 70, 3, 0},    {"Trsm", 40, 40, 0},
                 {"Apply_pivots", 9, 9, 0}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(cases); i++)
            try_batched(cases[i].name, type, cases[i].m, cases[i].n, cases[i].k, 2);
}

/* A few members fill a small GPU: in shared memory, by warps, in narrow and wide tiles, and split
   from a copy of both triangles. */
static void try_filling_products(void)
{
    FOR_EACH_TYPE (type) {
        try_batched("Hemm", type, 4, 3, 0, 45);
        try_batched("Hemm", type, 30, 30, 0, 7);
        try_batched("Hemm", type, 200, 13, 0, 33);
        try_batched("Hemm", type, 100, 100, 0, 2);
        try_batched("Syr2k", type, 100, 100, 50, 2);
    }
    try_batched("Hemm", FLAG_COMPLEX, 225, 225, 0, 2);
}

TEST(batched_products_that_fill_the_device)
{
    run_on_multiprocessors(1, try_filling_products);
}

/* In registers, in shared memory, and on the tensor cores; then reflectors in each kernel */
TEST(batched_inverses_and_reflectors)
{
    static const FLAG_Dim inverses[][2] = {{1, 2}, {2, 2}, {3, 2}, {4, 2},   {5, 2},
                                           {6, 2}, {7, 2}, {8, 2}, {9, 300}, {40, 2}};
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
            const operand *B = place(type, ODD_COLUMNS, A->value);
            assert_success(FLAG_Inverse(B->view, p));
            check_solution(type, adjoint(B->value), adjoint(fetch(B)), identity(n, n));
            scratch_release();
        }
        for (size_t i = 0; i < COUNT(columns); i++) {
            place_in_batches(2, 1);
            const operand *A = place(type, ODD_COLUMNS, random_dense(columns[i][0], 7));
            const operand *t = place_taus(type, ODD_COLUMNS, A->value);
            const operand *B = place(type, ODD_COLUMNS, random_dense(columns[i][0], columns[i][1]));
            assert_success(FLAG_QR(A->view, t->view));
            assert_success(
                FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, A->view, t->view, B->view));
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
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(batched_operations),
        gpu_test(batched_products_and_triangles),
        gpu_test(batched_products_that_fill_the_device),
        gpu_test(batched_inverses_and_reflectors),
        gpu_test(batched_factorizations),
        gpu_test(batched_factorizations_of_tiny_members),
        gpu_test(batched_factorizations_by_columns),
        gpu_test(batched_systems),
        gpu_test(batched_rotations),
        gpu_test(batched_pivoting_and_least_squares),
        gpu_test(batched_reconstruction_and_norms),
    };
    return RUN_TESTS(tests, argc, argv);
}
