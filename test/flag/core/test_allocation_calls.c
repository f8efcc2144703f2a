/* Single calls that run out of memory. Each line with TRY is a case, which starts from what the
   lines before it left in the operands. */
#include <flag/binding.h>
#include <string.h>

#include "support/harness.h"
#include "support/runtime/allocator.h"
#include "support/scratch.h"

enum { MOST_MEMBERS = 3, WIDTH = 2, NB = 4 };

static const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR, upper = FLAG_UPPER_TRIANGULAR;
static const FLAG_Trans plain = FLAG_NO_TRANSPOSE, adjoint = FLAG_CONJ_TRANSPOSE;

/* ---- The operands: views of three objects, which are saved and compared whole ---- */

static struct store {
    FLAG_Obj whole;
    size_t bytes;
    char *before, *right, *got;
} stores[3];

static FLAG_Dim n, members;
static FLAG_Obj A, B, C, Z, t, u, v, alpha; /* complex: square, columns and a scalar */
static FLAG_Obj U, V, d, e, l, norm, ratio; /* real, likewise */
static FLAG_Obj p;

static FLAG_Obj open_store(struct store *store, FLAG_Datatype type, size_t size, FLAG_Dim width)
{
    const size_t bytes = (size_t)(n * width * members) * size;
    *store = (struct store){
        members > 1 ? scratch_batch(type, n, width, members) : scratch_object(type, n, width),
        bytes, scratch_memory(bytes), scratch_memory(bytes), scratch_memory(bytes)};
    assert_success(type == FLAG_INT ? FLAG_Set(FLAG_ZERO, store->whole)
                                    : FLAG_Random_matrix(store->whole));
    return store->whole;
}

/* Cuts the next columns off the rest of a store. */
static FLAG_Obj take(FLAG_Obj *rest, FLAG_Dim width)
{
    FLAG_Obj taken;
    FLAG_Part_1x2(*rest, &taken, rest, width, FLAG_LEFT);
    return taken;
}

static FLAG_Obj top(FLAG_Obj X, FLAG_Dim length)
{
    return FLAG_Obj_view(X, 0, 0, length, FLAG_Obj_width(X));
}

static FLAG_Obj left(FLAG_Obj X, FLAG_Dim width)
{
    return FLAG_Obj_view(X, 0, 0, FLAG_Obj_length(X), width);
}

/* Makes new operands of shape k, if there is one: small and larger, lone and in a batch. */
static bool make_operands(size_t k)
{
    static const FLAG_Dim shapes[][2] = {{6, 1}, {6, MOST_MEMBERS}, {35, 1}, {70, 2}, {200, 1}};
    scratch_release();
    if (k == (on_gpu() ? COUNT(shapes) : 3))
        return false;
    n = shapes[k][0], members = shapes[k][1];
    FLAG_Obj rest = open_store(&stores[0], FLAG_DOUBLE_COMPLEX, sizeof(double[2]), 4 * n + 4);
    A = take(&rest, n), B = take(&rest, n), C = take(&rest, n), Z = take(&rest, n);
    t = take(&rest, 1), u = take(&rest, 1), v = take(&rest, 1), alpha = top(rest, 1);
    rest = open_store(&stores[1], FLAG_DOUBLE, sizeof(double), 2 * n + 5);
    U = take(&rest, n), V = take(&rest, n), d = take(&rest, 1), e = top(take(&rest, 1), n - 1);
    l = take(&rest, 1), norm = top(take(&rest, 1), 1), ratio = top(rest, 1);
    p = open_store(&stores[2], FLAG_INT, sizeof(int), 1);
    return true;
}

#define FOR_EACH_SHAPE for (size_t shape = 0; make_operands(shape); shape++)

/* Random, and with a dominant diagonal. */
static void renew(FLAG_Obj X)
{
    assert_success(FLAG_Random_matrix(X));
    assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(3.0 * (double)n), X));
    assert_success(FLAG_Hermitianize(lower, X));
}

/* ---- The trials of a call ---- */

typedef struct trials {
    const char *call;
    long doomed; /* in the latest run; in the first, none */
    long kept;
    bool has_run;
    FLAG_Error returned;
} trials;

#define FOR_EACH_STORE(k) for (size_t k = 0; (k) < COUNT(stores); (k)++)

/* Judges the latest run. Returns whether it got all its memory. */
static bool judge_run(trials *runs)
{
    const bool is_refused = runs->doomed != NO_REQUEST && allocator.requested > runs->doomed;
    allocator.doomed = NO_REQUEST;
    if (is_refused)
        assert_error(runs->returned, FLAG_ERROR_MEMORY, "FLAG_");
    else
        assert_success(runs->returned);
    assert_success(FLAG_Sync());
    if (runs->doomed == NO_REQUEST) {
        FOR_EACH_STORE (k)
            assert_success(FLAG_get_from_Obj(&stores[k].whole, stores[k].right));
        runs->kept = allocator.outstanding;
        return false;
    }
    assert_that(allocator.outstanding == runs->kept);
    return !is_refused;
}

/* The call runs once as it is, and then with each of its allocations refused in turn. The run after
   those must give the bits of the first. */
static bool start_run(trials *runs)
{
    if (!runs->has_run) {
        FOR_EACH_STORE (k)
            assert_success(FLAG_get_from_Obj(&stores[k].whole, stores[k].before));
    } else if (judge_run(runs)) {
        FOR_EACH_STORE (k) {
            assert_success(FLAG_get_from_Obj(&stores[k].whole, stores[k].got));
            assert_that(memcmp(stores[k].got, stores[k].right, stores[k].bytes) == 0);
        }
        return false;
    } else {
        FOR_EACH_STORE (k)
            assert_success(FLAG_Obj_set_from_buffer(stores[k].before, &stores[k].whole));
        runs->doomed++;
    }
    describe_case("%s on %d x order %d, where allocation %ld fails", runs->call, (int)members,
                  (int)n, runs->doomed);
    assert_success(FLAG_Set_seed(1));
    runs->has_run = true;
    allocator.requested = 0;
    allocator.doomed = runs->doomed;
    return true;
}

#define TRY(call)                                                                                  \
    for (trials runs = {#call, .doomed = NO_REQUEST}; start_run(&runs);)                           \
    runs.returned = (call)

/* ---- The calls ---- */

TEST(products_and_utilities)
{
    FOR_EACH_SHAPE {
        renew(A);
        TRY(FLAG_Gemmt(upper, FLAG_CONJ_NO_TRANSPOSE, adjoint, alpha, B, C, alpha, C));
        TRY(FLAG_Axpys(alpha, alpha, B, alpha, C));
        TRY(FLAG_Axpyrt(lower, adjoint, alpha, C, C));
        TRY(FLAG_Copyrt(lower, adjoint, C, C));
        TRY(FLAG_Swapt(adjoint, B, C));
        TRY(FLAG_Dot2cs(FLAG_CONJUGATE, FLAG_TWO, t, u, FLAG_ONE, alpha));
        TRY(FLAG_Hemvc(upper, FLAG_CONJUGATE, alpha, A, t, alpha, u));
        TRY(FLAG_Her2c(upper, FLAG_CONJUGATE, alpha, t, u, C));
        TRY(FLAG_Trmvsx(lower, adjoint, FLAG_NONUNIT_DIAG, alpha, A, t, alpha, u));
        TRY(FLAG_Trsvsx(lower, adjoint, FLAG_NONUNIT_DIAG, alpha, A, t, alpha, u));
        TRY(FLAG_Trmmsx(FLAG_LEFT, lower, plain, FLAG_NONUNIT_DIAG, alpha, A, B, alpha, C));
        TRY(FLAG_Trsmsx(FLAG_RIGHT, upper, plain, FLAG_NONUNIT_DIAG, alpha, A, B, alpha, C));
        TRY(FLAG_Scal_elemwise(adjoint, C, C));
        TRY(FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_CONJUGATE, left(C, 1), C));
        TRY(FLAG_Column_norms(C, d));
        TRY(FLAG_Column_dots(FLAG_CONJUGATE, B, C, t));
        TRY(FLAG_Trace(C, alpha));
        TRY(FLAG_Check_finite(C));
        TRY(FLAG_Apply_G(FLAG_RIGHT, FLAG_BACKWARD, left(top(B, n - 1), WIDTH), C));
    }
}

TEST(systems_and_their_accuracy)
{
    FOR_EACH_SHAPE {
        const FLAG_Obj Y = left(C, WIDTH), X = left(Z, WIDTH);
        renew(A);
        TRY(FLAG_Batch_solve(FLAG_METHOD_CHOL, FLAG_REFINE, A, Y, X, NULL));
        TRY(FLAG_Batch_solve(FLAG_METHOD_LDL, FLAG_NO_REFINE, A, Y, X, NULL));
        TRY(FLAG_Batch_solve(FLAG_METHOD_AUTO, FLAG_REFINE, B, Y, X, NULL));
        TRY(FLAG_Tridiagonal_solve(top(t, n - 1), u, top(v, n - 1), Y, X));
        TRY(FLAG_Batch_solve(FLAG_METHOD_QR, FLAG_NO_REFINE, B, Y, X, NULL));
        TRY(FLAG_Band_solve(adjoint, FLAG_Obj_as_band(A, WIDTH, 1), Y, X));
        TRY(FLAG_Band_solve_partitioned(plain, FLAG_Obj_as_band(A, WIDTH, 1), Y, X));
        TRY(FLAG_Inverse(B, p));
        assert_success(FLAG_Norm1(A, norm));

        assert_success(FLAG_Copy(A, B));
        TRY(FLAG_LU_piv(B, p));
        TRY(FLAG_Batch_LU_rcond(plain, B, norm, ratio));
        TRY(FLAG_Batch_LU_piv_refine(plain, A, B, p, Y, X, &ratio));
        TRY(FLAG_Batch_LU_piv_logdet(B, p, ratio, &alpha));
        TRY(FLAG_Batch_LU_piv_det(B, p, alpha));

        assert_success(FLAG_Copy(A, B));
        TRY(FLAG_Chol(upper, B));
        TRY(FLAG_Batch_Chol_rcond(upper, B, norm, ratio));
        TRY(FLAG_Batch_Triangular_rcond(upper, plain, FLAG_NONUNIT_DIAG, B, ratio));
        TRY(FLAG_Batch_Chol_refine(upper, A, B, Y, X, &ratio));
        TRY(FLAG_Batch_Chol_logdet(B, ratio));
        TRY(FLAG_Batch_Band_Chol_rcond(upper, FLAG_Obj_as_band(B, 0, WIDTH), norm, ratio));
        TRY(FLAG_Band_LU(FLAG_Obj_as_band(A, WIDTH, WIDTH), p));
        TRY(FLAG_Batch_Band_LU_rcond(plain, FLAG_Obj_as_band(A, WIDTH, WIDTH), p, norm, ratio));
    }
}

TEST(indefinite_matrices)
{
    const FLAG_Conj conj = FLAG_CONJUGATE;
    FOR_EACH_SHAPE {
        const FLAG_Obj Y = left(C, WIDTH), X = left(Z, WIDTH);
        TRY(FLAG_LDL_rook(upper, FLAG_NO_CONJUGATE, B, t, p));
        assert_success(FLAG_Hermitianize(lower, A));
        assert_success(FLAG_Norm1(A, norm));
        assert_success(FLAG_Copy(A, B));
        TRY(FLAG_LDL(lower, conj, B, t, p));
        TRY(FLAG_LDL_solve(lower, conj, B, t, p, Y, X));
        TRY(FLAG_Batch_LDL_refine(lower, conj, A, B, t, p, Y, X, &ratio));
        TRY(FLAG_Batch_LDL_rcond(lower, conj, B, t, norm, ratio));
        TRY(FLAG_Batch_LDL_logdet(conj, B, t, ratio, &alpha));
        if (members == 1) {
            double figure;
            TRY(FLAG_LDL_refine(lower, conj, A, B, t, p, Y, X, NULL, &figure));
            TRY(FLAG_LDL_rcond(lower, conj, B, t, norm, &figure));
            TRY(FLAG_LDL_logdet(conj, B, t, &figure, NULL, NULL));
            TRY(FLAG_LDL_inertia(conj, B, t, NULL, NULL, NULL));
        }
        TRY(FLAG_LDL_to_LAPACK(lower, FLAG_BUNCH_KAUFMAN, B, t, p));
        TRY(FLAG_LDL_from_LAPACK(lower, FLAG_BUNCH_KAUFMAN, B, t, p));
        TRY(FLAG_LDL_flip(upper, A));
        TRY(FLAG_Batch_LDL_inertia(conj, B, t, top(p, 3)));
    }
}

TEST(triangular_equations)
{
    FOR_EACH_SHAPE {
        renew(A), renew(B);
        TRY(FLAG_Sylv(adjoint, plain, FLAG_ONE, A, B, C, ratio));
        TRY(FLAG_Lyap(plain, FLAG_MINUS_ONE, A, Z, ratio));
        TRY(FLAG_Eig_gest(FLAG_INVERSE, lower, A, B));
        TRY(FLAG_Eig_gest(FLAG_NO_INVERSE, upper, A, B));
    }
}

TEST(reflectors)
{
    FOR_EACH_SHAPE {
        const FLAG_Obj T = top(Z, NB), thin = left(A, WIDTH), x = top(u, WIDTH);
        FLAG_Dim ranks[MOST_MEMBERS];
        TRY(FLAG_Batch_lstsq_svd(thin, v, x, FLAG_RANK_TOLERANCE, ranks, &norm, top(l, WIDTH)));
        TRY(FLAG_Batch_QR_piv(A, t, p, FLAG_RANK_TOLERANCE, ranks));
        TRY(FLAG_QR_piv_sketch(B, t, p, n / 2));
        TRY(FLAG_QR_undo_steps(B, top(t, WIDTH)));
        TRY(FLAG_QR_form_Q_blocked(B, top(t, WIDTH), NB));
        TRY(FLAG_QR_tsqr(thin, top(t, WIDTH), n / 2));
        TRY(FLAG_TSQR_factor_blocks(thin, top(t, 4), left(top(Z, 4), WIDTH), n / 2, NB));
        TRY(FLAG_TSQR_apply_blocks(thin, top(t, 4), left(top(Z, 4), WIDTH), n / 2));
        TRY(FLAG_Househ2_UT(FLAG_LEFT, top(u, 1), v, alpha));
        TRY(FLAG_Apply_H2_UT(FLAG_RIGHT, alpha, v, u, C));
        TRY(FLAG_QR_UT(C, T));
        TRY(FLAG_QR_UT_solve(C, T, u, v));
        TRY(FLAG_QR_UT_form_Q(C, T, B));
        TRY(FLAG_Apply_Q_UT(FLAG_RIGHT, adjoint, FLAG_BACKWARD, FLAG_COLUMNWISE, C, T, B));
        TRY(FLAG_UT_recover_tau(T, t));
        TRY(FLAG_Accum_T_UT(FLAG_FORWARD, FLAG_COLUMNWISE, C, t, T));
        TRY(FLAG_LQ_UT(B, T));
        TRY(FLAG_LQ_UT_solve(B, T, u, v));
        TRY(FLAG_LQ_UT_form_Q(B, T, C));
    }
}

TEST(reductions_in_one_stage)
{
    FOR_EACH_SHAPE {
        const FLAG_Obj tau = top(t, n - 1), TU = top(Z, WIDTH);
        const FLAG_Obj TV = FLAG_Obj_view(Z, WIDTH, 0, WIDTH, n);
        TRY(FLAG_Tridiag(upper, A, tau));
        TRY(FLAG_Tridiag_apply_Q(FLAG_RIGHT, upper, adjoint, A, tau, B));
        TRY(FLAG_Tridiag_form_Q(upper, A, tau, A));
        TRY(FLAG_Bidiag(B, t, u));
        TRY(FLAG_Bidiag_apply_U(FLAG_LEFT, plain, B, t, C));
        TRY(FLAG_Bidiag_apply_V(FLAG_LEFT, plain, B, u, C));
        TRY(FLAG_Bidiag_form_U(B, t, A));
        TRY(FLAG_Bidiag_form_V(B, u, B));
        TRY(FLAG_Hess(C, tau));
        TRY(FLAG_Hess_apply_Q(FLAG_LEFT, adjoint, C, tau, B));
        TRY(FLAG_Hess_form_Q(C, tau, C));
        TRY(FLAG_Tridiag_UT(lower, A, TU));
        TRY(FLAG_Tridiag_UT_form_Q(lower, A, TU, A));
        TRY(FLAG_Bidiag_UT(B, TU, TV));
        TRY(FLAG_Bidiag_UT_form_U(B, TU, A));
        TRY(FLAG_Bidiag_UT_form_V(B, TV, A));
        TRY(FLAG_Hess_UT(C, TU));
    }
}

TEST(reductions_in_two_stages)
{
    FOR_EACH_SHAPE {
        const FLAG_Dim k = least(n / 2, 32);
        const FLAG_Obj tau = top(t, n - k);
        TRY(FLAG_Hermitian_to_band(upper, A, k, tau));
        TRY(FLAG_Hermitian_to_band_apply_Q(FLAG_LEFT, upper, plain, A, k, tau, B));
        TRY(FLAG_Hermitian_to_band_form_Q(upper, A, k, tau, C));
        TRY(FLAG_Band_tridiag(upper, A, k, d, e, &Z));
        TRY(FLAG_Chase_apply_Q(FLAG_RIGHT, plain, Z, k, B));
        TRY(FLAG_Chase_form_Q(Z, k, C));
        TRY(FLAG_General_to_band(B, k, u, tau));
        TRY(FLAG_General_to_band_apply_V(FLAG_LEFT, plain, B, k, tau, C));
        TRY(FLAG_General_to_band_form_V(B, k, tau, A));
        TRY(FLAG_Band_bidiag(B, k, d, e, &C, &Z));
        TRY(FLAG_Tevd_values(d, e, 0, l));
        TRY(FLAG_Tevd_count(d, e, FLAG_ZERO, top(p, 1)));
        TRY(FLAG_Bsvd_values(d, e, top(l, WIDTH)));
        TRY(FLAG_Tevd(d, e, U));
        TRY(FLAG_Bsvd(d, e, U, V));
    }
}

TEST(spectra)
{
    FOR_EACH_SHAPE {
        const FLAG_Obj X = left(Z, WIDTH), Y = left(C, WIDTH), few = top(l, WIDTH);
        FLAG_Dim counts[MOST_MEMBERS];
        double conds[MOST_MEMBERS];
        TRY(FLAG_Norm2(A, norm));
        TRY(FLAG_Batch_cond2(A, conds));
        TRY(FLAG_Batch_rank_above(A, 1, counts));
        if (members == 1) {
            TRY(FLAG_Cond2(A, conds));
            TRY(FLAG_Rank(A, FLAG_RANK_TOLERANCE, counts));
        }
        TRY(FLAG_Svd(FLAG_SVD_VECTORS_ALL, FLAG_SVD_VECTORS_MIN_OVERWRITE, left(B, WIDTH), few, Z,
                     C));
        TRY(FLAG_Svd_largest(B, few, &X, &Y));
        TRY(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, upper, A, l));
        TRY(FLAG_Hevd_range(lower, A, 1, few, &X));
        renew(A), renew(B);
        TRY(FLAG_Hevd_general_range(FLAG_BAX_LX, upper, A, B, 1, few, &X));
    }
}

/* Those that take a workspace, and that no call above chooses. */
TEST(variants)
{
    make_operands(0);
    renew(A), renew(B);
    TRY(FLAG_Sylv_unb_var1(plain, FLAG_ONE, A, B, C));
    TRY(FLAG_Sylv_blk_var1(plain, FLAG_ONE, A, B, C, NB));
    TRY(FLAG_Eig_gest_il_unb_var4(A, B));
    TRY(FLAG_Eig_gest_nl_unb_var4(A, B));
    TRY(FLAG_Eig_gest_il_unb_var5(A, B));
    TRY(FLAG_Eig_gest_nl_unb_var5(A, B));
    TRY(FLAG_Eig_gest_il_blk_var5(A, B, NB));
    TRY(FLAG_Eig_gest_nl_blk_var5(A, B, NB));
    TRY(FLAG_LDL_unb_var1(FLAG_CONJUGATE, FLAG_ROOK, A, t, p));
    TRY(FLAG_Tridiag_unb_var1(B, top(t, n - 1)));
    TRY(FLAG_Hess_unb_var1(C, top(t, n - 1)));
    TRY(FLAG_Hermitian_to_band_var2(C, WIDTH, top(t, n - WIDTH), NB));
    TRY(FLAG_General_to_band_var2(Z, WIDTH, u, top(t, n - WIDTH), NB));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(products_and_utilities),
        library_test(systems_and_their_accuracy),
        library_test(indefinite_matrices),
        library_test(triangular_equations),
        library_test(reflectors),
        library_test(reductions_in_one_stage),
        library_test(reductions_in_two_stages),
        library_test(spectra),
        library_test(variants),
    };
    return RUN_TESTS(tests, argc, argv);
}
