#include "workload.h"

#include <flag.h>

#include <math.h>

#include "support/harness.h"
#include "support/program/files.h"

/* X := X plus a solution by LU, with a matrix that is large enough for
   look-ahead. */
static void add_lu_solution(FLAG_Obj X)
{
    enum { BLOCK = 16, LARGE = 2 * BLOCK + ORDER };
    FLAG_Obj A, p, B;
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, LARGE, &A);
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, ORDER, &B);
    FLAG_Obj_create(FLAG_INT, LARGE, 1, &p);
    FLAG_Random_matrix(A);
    FLAG_Random_matrix(B);
    FLAG_LU_piv_blk_var5(FLAG_Obj_transposed(A), p, BLOCK);
    FLAG_LU_piv(A, p);
    FLAG_LU_piv_solvet(FLAG_CONJ_TRANSPOSE, A, p, B, B);
    FLAG_Axpy(FLAG_ONE, FLAG_Obj_view(B, 0, 0, ORDER, ORDER), X);
    FLAG_Obj_free(&p);
    FLAG_Obj_free(&B);
    FLAG_Obj_free(&A);
}

/* Needs every kind of memory. */
FLAG_Error compute(answer *result)
{
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    FLAG_Obj A, F, X, norm;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(type, ORDER, ORDER, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 1, 1, &norm);
    FLAG_Obj_create_without_buffer(type, ORDER, ORDER, &X);
    FLAG_Obj_attach_buffer(result->parts, 2, 2 * (FLAG_Dim)ORDER, &X);
    FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, X);
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, X);
    FLAG_Random_spd_matrix(FLAG_UPPER_TRIANGULAR, A);
    FLAG_Hermitianize(FLAG_UPPER_TRIANGULAR, A);
    FOR_EACH_STRATEGY (strategy) {
        FLAG_Set_strategy(strategy);
        FLAG_Obj_create_copy_of(FLAG_CONJ_TRANSPOSE, A, &F);
        FLAG_Chol(FLAG_UPPER_TRIANGULAR, F);
        if (strategy == FLAG_STRATEGY_DEVICE)
            FLAG_Chol_solve(FLAG_UPPER_TRIANGULAR, F, X, X);
        FLAG_Trinv(FLAG_UPPER_TRIANGULAR, FLAG_UNIT_DIAG, F);
        FLAG_Ttmm(FLAG_UPPER_TRIANGULAR, F);
        FLAG_Axpy(FLAG_ONE, F, X);
        FLAG_Obj_free(&F);
        if (strategy != FLAG_STRATEGY_IMP1)
            add_lu_solution(X);
    }
    FLAG_Norm_frob(A, norm);
    FLAG_Gemm(FLAG_CONJ_NO_TRANSPOSE, FLAG_TRANSPOSE, norm, A, A, FLAG_ONE, A);
    FLAG_Axpy(FLAG_ONE, A, X);
    FILE *sink = tmpfile();
    assert_that(sink != NULL);
    FLAG_Obj_fshow(sink, "", FLAG_Obj_transposed(A), "%g", "");
    fclose(sink);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&norm);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

static bool go_on(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    (void)A, (void)t, (void)data;
    return steps < 2;
}

/* With every kind of QR. Its panels are wide enough for look-ahead and for recursion. */
FLAG_Error compute_qr(answer *result)
{
    enum { BLOCK = 18, LARGE = 2 * BLOCK + ORDER };
    FLAG_Obj A, t;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, LARGE, &A);
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, 1, &t);
    FLAG_Random_matrix(A);
    FLAG_Set(FLAG_ZERO, t);
    FLAG_Set_strategy(FLAG_STRATEGY_IMP2);
    FLAG_QR(A, t);
    FLAG_Set_strategy(FLAG_STRATEGY_DEVICE);
    FLAG_QR_blk_var2(A, t, BLOCK);
    FLAG_QR_watch(A, t, go_on, NULL, NULL);
    FLAG_LQ(A, t);
    FLAG_LQ_form_Q(A, t, A);
    const FLAG_Obj corner = FLAG_Obj_view(A, LARGE - ORDER, LARGE - ORDER, ORDER, ORDER);
    FLAG_get_from_Obj(&corner, result->parts);
    FLAG_Obj_free(&t);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* With least squares of rank one: tall, and wide with rows of two scales. */
FLAG_Error compute_lstsq(answer *result)
{
    FLAG_Obj A, X;
    *result = (answer){{0}};
    FLAG_Obj_create(FLAG_DOUBLE, 3, 2, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 3, 2, &X);
    FLAG_Set(FLAG_ONE, A);
    FLAG_Set(FLAG_ONE, X);
    FLAG_Set(FLAG_Scalar(100), FLAG_Obj_view(A, 0, 0, 3, 1));
    const FLAG_Obj top = FLAG_Obj_view(X, 0, 0, 2, 2);
    FLAG_Lstsq(A, X, top, FLAG_RANK_TOLERANCE, NULL, NULL);
    FLAG_Lstsq(FLAG_Obj_transposed(A), top, X, FLAG_RANK_TOLERANCE, NULL, NULL);
    FLAG_get_from_Obj(&X, result->parts);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* With both methods of quantile regression. */
FLAG_Error compute_quantile(answer *result)
{
    FLAG_Obj A;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE, 12, 5, &A);
    FLAG_Random_matrix(A);
    const FLAG_Obj X = FLAG_Obj_view(A, 0, 0, 12, 2), y = FLAG_Obj_view(A, 0, 2, 12, 1);
    const FLAG_Obj both = FLAG_Obj_view(A, 0, 3, 2, 2);
    FLAG_Quantile_fit(FLAG_QUANTILE_SIMPLEX, 0.3, X, y, FLAG_Obj_view(A, 0, 3, 2, 1), NULL, NULL);
    FLAG_Quantile_fit(FLAG_QUANTILE_INTERIOR, 0.3, X, y, FLAG_Obj_view(A, 0, 4, 2, 1), NULL, NULL);
    FLAG_get_from_Obj(&both, result->parts);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* A linear program. Its columns are A, c, the bounds on rows and on x, and x and y. */
FLAG_Error compute_program(answer *result)
{
    double given[] = {1, 3, 2, 1, -3, -2, 0, 0, 4, 6, 0, 0, 9, 9, 0, 0, 0, 0};
    FLAG_Obj P;
    FLAG_Simplex_outcome outcome;
    *result = (answer){{0}};
    FLAG_Obj_create(FLAG_DOUBLE, 2, 9, &P);
    FLAG_Obj_set_from_buffer(given, &P);
    const FLAG_Obj both = FLAG_Obj_view(P, 0, 7, 2, 2);
    FLAG_Obj forms[] = {FLAG_Obj_view(P, 0, 0, 2, 2), {{0}}};
    FLAG_Sparse_create(FLAG_DOUBLE, 2, 2, (FLAG_Dim[]){0, 2, 4}, (FLAG_Dim[]){0, 1, 0, 1}, given,
                       &forms[1]);
    for (int k = 0; k < 2; k++)
        FLAG_Simplex(forms[k], FLAG_Obj_view(P, 0, 2, 2, 1), FLAG_Obj_view(P, 0, 3, 2, 2),
                     FLAG_Obj_view(P, 0, 5, 2, 2), FLAG_Obj_view(P, 0, 7, 2, 1),
                     FLAG_Obj_view(P, 0, 8, 2, 1), FLAG_SIMPLEX_DEFAULT_LIMIT, &outcome, NULL,
                     NULL);
    FLAG_Obj_free(&forms[1]);
    FLAG_get_from_Obj(&both, result->parts);
    FLAG_Obj_free(&P);
    return FLAG_Sync();
}

/* A band makes every journey. The file widens it twice, and then is not narrow. */
FLAG_Error compute_band(answer *result)
{
    const char *path = scratch_file("A.mtx", BANNER("coordinate real general") "8 8 3\n1 1 1\n"
                                                                               "2 1 2\n3 5 3\n");
    const FLAG_Dim place = 7;
    const double value = 4;
    FLAG_Obj A, B, D;
    *result = (answer){{0}};
    FLAG_Obj_read_band(path, &A);
    FLAG_Obj_read_compact(path, &D);
    FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &B);
    FLAG_Copy_entries_to_band(1, &place, &place, &value, A);
    FLAG_Gbmm(FLAG_TRANSPOSE, FLAG_ONE, B, D, FLAG_ONE, D);
    FLAG_get_from_Obj(&D, result->parts);
    FLAG_Copy_buffer_to_band(1, 0, result->parts, 2, A);
    FLAG_Copy_band_to_buffer(A, 1, 2, result->parts + 64, 4);
    FLAG_Obj_write(path, A);
    FILE *sink = tmpfile();
    assert_that(sink != NULL);
    FLAG_Obj_fshow(sink, "", A, "%g", "");
    fclose(sink);
    FLAG_Obj_free(&D);
    FLAG_Obj_free(&B);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* With a band that is too wide for the host's plain loops. */
FLAG_Error compute_band_factors(answer *result)
{
    enum { LENGTH = 70, WIDTH = 20, SIDES = 8 };
    FLAG_Obj A, F, p, t, B, X;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create_band(FLAG_DOUBLE, LENGTH, LENGTH, WIDTH, WIDTH, &A);
    FLAG_Obj_create_band(FLAG_DOUBLE, LENGTH, LENGTH, WIDTH, WIDTH, &F);
    FLAG_Obj_create(FLAG_INT, LENGTH, 1, &p);
    FLAG_Obj_create(FLAG_DOUBLE, LENGTH, 1, &t);
    FLAG_Obj_create(FLAG_DOUBLE, LENGTH, SIDES, &B);
    FLAG_Obj_create(FLAG_DOUBLE, LENGTH, SIDES, &X);
    FLAG_Band_random(A);
    FLAG_Random_matrix(B);
    FLAG_Set(FLAG_ZERO, p);
    FLAG_Band_copy(A, F);
    FLAG_Band_LU(F, p);
    FLAG_Band_LU_solve(FLAG_TRANSPOSE, F, p, B, X);
    FLAG_Band_copy(A, F);
    FLAG_Band_QR(F, t);
    FLAG_Band_QR_solve(F, t, X, X);
    const FLAG_Obj corner = FLAG_Obj_view(X, 0, 0, ORDER, ORDER);
    FLAG_get_from_Obj(&corner, result->parts);
    FLAG_Obj *const objects[] = {&X, &B, &t, &p, &F, &A};
    for (size_t k = 0; k < COUNT(objects); k++)
        FLAG_Obj_free(objects[k]);
    return FLAG_Sync();
}

/* With each way of FLAG_Solve for a band: square, wide, and without full rank. */
FLAG_Error solve_bands(answer *result)
{
    FLAG_Obj A, X;
    *result = (answer){{0}};
    FLAG_Obj_create(FLAG_DOUBLE, 3, 3, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 3, 1, &X);
    FLAG_Set(FLAG_ONE, A);
    FLAG_Set(FLAG_ONE, X);
    const FLAG_Obj band = FLAG_Obj_as_band(A, 1, 1), top = FLAG_Obj_view(X, 0, 0, 2, 1);
    FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, band, X, X, NULL);
    FLAG_Solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, FLAG_Obj_view(band, 0, 0, 2, 3), top, X, NULL);
    FLAG_Solve(FLAG_METHOD_BAND, FLAG_NO_REFINE, FLAG_Obj_view(A, 0, 0, 3, 2), X, top, NULL);
    FLAG_get_from_Obj(&X, result->parts);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* By Cholesky, by LU with a small pivot, and falling back; then in double precision at once. */
FLAG_Error solve_mixed(answer *result)
{
    static const double shifts[] = {2, -1e-5, 1e-12};
    FLAG_Obj A, X;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE, 2, 2, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 2, 1, &X);
    FLAG_Random_matrix(X);
    for (size_t k = 0; k < 2 * COUNT(shifts); k++) {
        FLAG_Set_kernels(k < COUNT(shifts) ? FLAG_KERNELS_OWN : FLAG_KERNELS_AUTO);
        FLAG_Set(FLAG_ONE, A);
        FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(shifts[k % COUNT(shifts)]), A);
        FLAG_Solve_mixed(FLAG_METHOD_AUTO, A, X, X, NULL);
    }
    FLAG_get_from_Obj(&X, result->parts);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* With a basis that is updated and then factored again. */
FLAG_Error update_basis(answer *result)
{
    FLAG_Obj A;
    FLAG_Block_LU *lu = NULL;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE, ORDER, ORDER + 1, &A);
    FLAG_Random_matrix(A);
    const FLAG_Obj a = FLAG_Obj_view(A, 0, ORDER, ORDER, 1);
    FLAG_Block_LU_create(FLAG_Obj_view(A, 0, 0, ORDER, ORDER), NULL, &lu);
    FLAG_Block_LU_enter(lu, a, a);
    FLAG_Block_LU_replace(lu, 0, ORDER);
    FLAG_Block_LU_set_limit(lu, 2);
    FLAG_Block_LU_btran(lu, a, a);
    FLAG_get_from_Obj(&a, result->parts);
    FLAG_Block_LU_free(lu);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* A sparse basis whose column is replaced, and CG on the first one. */
FLAG_Error compute_sparse(answer *result)
{
    const FLAG_Dim rows[] = {0, 1, 1, 2, 0}, columns[] = {0, 0, 1, 2, 1}, chosen[] = {2, 0, 1};
    const double values[] = {4, 1, 4, 4, 1};
    FLAG_Obj A, B, X;
    FLAG_Block_LU *lu = NULL;
    *result = (answer){{0}};
    FLAG_Sparse_create_from_triplets(FLAG_DOUBLE, 3, 3, 5, rows, columns, values, &A);
    FLAG_Sparse_select_columns(A, 3, chosen, &B);
    FLAG_Obj_create(FLAG_DOUBLE, 3, 2, &X);
    FLAG_Set(FLAG_ONE, X);
    const FLAG_Obj a = FLAG_Obj_view(X, 0, 0, 3, 1), x = FLAG_Obj_view(X, 0, 1, 3, 1);
    FLAG_Block_LU_create(B, NULL, &lu);
    FLAG_Block_LU_enter(lu, a, x);
    FLAG_Block_LU_replace(lu, 0, 3);
    FLAG_Block_LU_btran(lu, a, a);
    FLAG_Block_LU_refactor(lu);
    FLAG_CG(FLAG_LOWER_TRIANGULAR, FLAG_JACOBI, A, a, x, 1e-12, 10, NULL, NULL);
    FLAG_Copy(FLAG_Obj_view(B, 0, 1, 3, 1), a);
    FLAG_get_from_Obj(&X, result->parts);
    FLAG_Block_LU_free(lu);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&B);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* With every update of a factor. */
FLAG_Error compute_updates(answer *result)
{
    FLAG_Obj A;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE, 4, 9, &A);
    FLAG_Random_matrix(A);
    const FLAG_Obj Q = FLAG_Obj_view(A, 0, 0, 4, 2), R = FLAG_Obj_view(A, 0, 2, 2, 2);
    const FLAG_Obj X = FLAG_Obj_view(A, 0, 4, 4, 2), W = FLAG_Obj_view(A, 0, 6, 2, 3);
    FLAG_QR_append_rows(&Q, R, X);
    FLAG_QR_delete_columns(&Q, R, 0, 1);
    FLAG_QR_insert_columns(&Q, R, 0, FLAG_Obj_view(X, 0, 0, 4, 1));
    FLAG_Chol_update(FLAG_UPPER_TRIANGULAR, R, W);
    FLAG_Chol_downdate(FLAG_UPPER_TRIANGULAR, R, W);
    FLAG_get_from_Obj(&A, result->parts);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* With a batch in the caller's memory. Its members lose rank for least squares. */
FLAG_Error compute_batch(answer *result)
{
    FLAG_Obj A, F, t, X;
    FLAG_Error codes[2];
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create_batch(FLAG_DOUBLE, 3, 3, 2, &A);
    FLAG_Obj_create_batch(FLAG_DOUBLE, 3, 1, 2, &t);
    FLAG_Obj_attach_batch(FLAG_DOUBLE, 3, 2, 2, result->parts, 2, 1, 7, &X);
    FLAG_Set(FLAG_ONE, A);
    FLAG_Batch_lstsq(A, FLAG_Obj_view(A, 0, 0, 3, 2), X, FLAG_RANK_TOLERANCE, NULL, NULL);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, A);
    FLAG_Obj_create_copy_of(FLAG_TRANSPOSE, A, &F);
    FLAG_QR(F, t);
    FLAG_QR_solve(F, t, X, X);
    FLAG_Chol(FLAG_UPPER_TRIANGULAR, A);
    FLAG_Batch_status(A, codes, NULL);
    const FLAG_Obj corner = FLAG_Obj_view(A, 0, 0, 2, 2);
    FLAG_get_from_Obj(&corner, result->parts + 16);
    FLAG_Obj *const objects[] = {&X, &t, &F, &A};
    for (size_t k = 0; k < COUNT(objects); k++)
        FLAG_Obj_free(objects[k]);
    return FLAG_Sync();
}

static void expect_failure(FLAG_Error code)
{
    if (FLAG_Status() == code)
        FLAG_Status_clear();
}

/* With members that go different ways: one of full rank, one of rank one, and one of NaN. */
FLAG_Error compute_members(answer *result)
{
    FLAG_Obj A, X, t, p;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create_batch(FLAG_DOUBLE, 40, 2, 3, &A);
    FLAG_Obj_create_batch(FLAG_DOUBLE, 2, 2, 3, &X);
    FLAG_Obj_create_batch(FLAG_DOUBLE, 2, 1, 3, &t);
    FLAG_Obj_create_batch(FLAG_INT, 2, 1, 3, &p);
    const FLAG_Obj top = FLAG_Obj_view(A, 0, 0, 2, 2), first = FLAG_Obj_member(X, 0);
    FLAG_Random_matrix(A);
    FLAG_Set(FLAG_ONE, FLAG_Obj_member(A, 1));
    FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_member(A, 2));
    FLAG_Lstsq(A, A, X, FLAG_RANK_TOLERANCE, NULL, NULL);
    expect_failure(FLAG_ERROR_ARGUMENT);
    FLAG_Chol_update(FLAG_UPPER_TRIANGULAR, X, top);
    expect_failure(FLAG_ERROR_SINGULAR);
    FLAG_Chol_downdate(FLAG_UPPER_TRIANGULAR, X, top);
    expect_failure(FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    FLAG_get_from_Obj(&first, result->parts);
    FLAG_QR_cholqr(A, t);
    FLAG_QR_piv(A, t, p, 0, NULL);
    expect_failure(FLAG_ERROR_ARGUMENT);
    FLAG_Obj *const objects[] = {&p, &t, &X, &A};
    for (size_t k = 0; k < COUNT(objects); k++)
        FLAG_Obj_free(objects[k]);
    return FLAG_Sync();
}

/* With each method of stepwise regression, and with groups, under a tuning table. */
FLAG_Error compute_paths(answer *result)
{
    FLAG_Obj A;
    *result = (answer){{0}};
    FLAG_Tuning_load("test/tables/version-1.txt");
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE, 6, 7, &A);
    FLAG_Random_matrix(A);
    for (int k = 0; k < 3; k++) {
        FLAG_Stepwise_path *path = NULL;
        FLAG_Stepwise(FLAG_STEPWISE_BACKWARD + k, FLAG_Obj_view(A, 0, 0, 6, 3),
                      FLAG_Obj_view(A, 0, 3, 6, 1), 1, -1, &path);
        FLAG_Stepwise_coefficients(path, 2, FLAG_Obj_view(A, 0, 4 + k, 3, 1));
        FLAG_Stepwise_free(path);
    }
    FLAG_Stepwise_path *groups = NULL;
    FLAG_Stepwise_groups(FLAG_STEPWISE_BACKWARD, FLAG_Obj_view(A, 0, 0, 6, 3),
                         FLAG_Obj_view(A, 0, 3, 6, 1), 0, -1, (const FLAG_Dim[]){0, 1, 1}, 6, 2,
                         &groups);
    FLAG_Stepwise_coefficients(groups, 3, FLAG_Obj_view(A, 3, 4, 3, 1));
    FLAG_Stepwise_free(groups);
    FLAG_get_from_Obj(&A, result->parts);
    FLAG_Obj_free(&A);
    FLAG_Tuning_clear();
    return FLAG_Sync();
}

/* By the fused steps on the caller's memory, and then by a teaching kernel. */
FLAG_Error compute_cg(answer *result)
{
    double a[] = {4, 1, 0, 3};
    FLAG_Obj A, V;
    *result = (answer){{0}};
    FLAG_Obj_create_without_buffer(FLAG_DOUBLE, 2, 2, &A);
    FLAG_Obj_attach_buffer(a, 1, 2, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 2, 3, &V);
    FLAG_Set(FLAG_ONE, V);
    for (int k = 1; k >= 0; k--) {
        FLAG_Set_CG_kernels(k ? FLAG_CG_GEMV_BY_ROW : FLAG_CG_GEMV_FUSED, FLAG_CG_DOT_BLAS, 32);
        FLAG_CG(FLAG_LOWER_TRIANGULAR, FLAG_JACOBI, A, FLAG_Obj_view(V, 0, 2, 2, 1),
                FLAG_Obj_view(V, 0, k, 2, 1), 1e-9, FLAG_CG_DEFAULT_LIMIT, NULL, NULL);
    }
    FLAG_get_from_Obj(&V, result->parts);
    FLAG_Obj_free(&V);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* The sum of x, less 1. */
static double plane(unsigned n, const double *x, double *gradient, void *data)
{
    (void)n, (void)data;
    if (gradient != NULL)
        gradient[0] = gradient[1] = 1;
    return x[0] + x[1] - 1;
}

static double bowl(unsigned n, const double *x, double *gradient, void *data)
{
    (void)n, (void)data;
    if (gradient != NULL) {
        gradient[0] = 2 * x[0];
        gradient[1] = 2 * x[1];
    }
    return x[0] * x[0] + x[1] * x[1];
}

/* With dependent equalities, non-negative unknowns, and one step of SLSQP. */
FLAG_Error compute_constrained(answer *result)
{
    FLAG_Obj A;
    FLAG_NLP *problem = NULL;
    *result = (answer){{0}};
    FLAG_Obj_create(FLAG_DOUBLE, 2, 5, &A);
    FLAG_Set(FLAG_ONE, A);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, A);
    const FLAG_Obj M = FLAG_Obj_view(A, 0, 0, 2, 2), C = FLAG_Obj_view(A, 0, 2, 2, 2);
    const FLAG_Obj x = FLAG_Obj_view(A, 0, 4, 2, 1);
    FLAG_LSE(M, x, C, x, x, NULL);
    FLAG_NNLS(M, x, x, NULL);
    FLAG_get_from_Obj(&x, result->parts);
    FLAG_Obj_free(&A);
    FLAG_NLP_create(2, bowl, NULL, &problem);
    FLAG_NLP_add_equality(problem, plane, NULL, 0);
    FLAG_NLP_set_bounds(problem, (const double[]){0.75, -1}, NULL);
    FLAG_SLSQP(problem, result->parts + 2, NULL);
    FLAG_NLP_free(problem);
    return FLAG_Sync();
}

/* By each reduction, on a lone matrix and on a batch. */
FLAG_Error compute_spectra(answer *result)
{
    enum { N = ORDER, FEW = 2 };
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    FLAG_Obj A, B, l, Z;
    FLAG_Dim counts[2];
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create_batch(FLAG_DOUBLE_COMPLEX, N, N, 2, &A);
    FLAG_Obj_create_batch(FLAG_DOUBLE, N, 1, 2, &l);
    FLAG_Obj_create_batch(FLAG_DOUBLE_COMPLEX, N, N, 2, &Z);
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, N, N, &B);
    const FLAG_Obj first = FLAG_Obj_member(A, 0), values = FLAG_Obj_member(l, 0);
    const FLAG_Obj few = FLAG_Obj_view(Z, 0, 0, FEW, N);
    for (FLAG_Reduction way = FLAG_REDUCTION_TWO_STAGES; way >= FLAG_REDUCTION_AUTO; way--) {
        FLAG_Set_reduction(way);
        FLAG_Random_matrix(A);
        FLAG_Random_spd_matrix(lower, B);
        FLAG_Hevd_general(FLAG_AX_LBX, FLAG_EVD_WITH_VECTORS, lower, first, B, values);
        FLAG_Hevd_interval(lower, FLAG_Obj_as_band(A, 2, 2), 0, 1, l, &Z, counts);
        FLAG_Polar(first, &B);
        FLAG_Pinv(FLAG_Obj_view(A, 0, 0, N, FEW), FLAG_RANK_TOLERANCE, few);
        FLAG_Batch_rank(few, FLAG_RANK_TOLERANCE, counts);
    }
    FLAG_get_from_Obj(&Z, result->parts);
    FLAG_Obj *const objects[] = {&B, &Z, &l, &A};
    for (size_t k = 0; k < COUNT(objects); k++)
        FLAG_Obj_free(objects[k]);
    return FLAG_Sync();
}
