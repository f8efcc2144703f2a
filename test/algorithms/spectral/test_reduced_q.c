/* The factors of the dense reductions, from random reflectors in the places that LAPACK's
   documentation gives them. All else in A is NaN. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/spectral/reflectors.h"

typedef enum kind {
    TRIDIAG_LOWER,
    TRIDIAG_UPPER,
    BAND_LOWER,
    BAND_UPPER,
    BIDIAG_U,
    BIDIAG_V,
    BAND_V,
    KINDS
} kind;

typedef struct reduction {
    kind which;
    FLAG_Datatype type;
    FLAG_Dim k;
    FLAG_Obj A, t;
    dense Q;
} reduction;

/* Q := (I - tau v v^H) Q for a v with its 1 above the random `stored`, or below it. Gives tau. */
static double complex add_reflector(FLAG_Datatype type, dense stored, bool ends_with_one, dense Q)
{
    const dense v = filled(stored.m + 1, 1, 1.0);
    FOR_EACH_ENTRY (i, j, stored)
        at(stored, i, j)->value = (float)chance_real() + (is_complex(type) ? 0.5 * I : 0.0);
    assign(window(v, !ends_with_one, 0, stored.m, 1), stored);
    const double complex tau = random_tau(type, v);
    reflect_rows(tau, v, window(Q, ends_with_one ? 0 : Q.m - v.m, 0, v.m, Q.n));
    return tau;
}

/* The Hermitian kinds take n alone, and BAND_V the larger as its rows. */
static reduction random_reduction(kind which, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                  FLAG_Dim k)
{
    const bool is_bidiagonal = which == BIDIAG_U || which == BIDIAG_V;
    const bool by_rows = which == BAND_UPPER || which == BIDIAG_V || which == BAND_V;
    if (which < BIDIAG_U || (which == BAND_V && m < n))
        m = n;
    if (which <= TRIDIAG_UPPER)
        k = 1;
    if (is_bidiagonal)
        k = (m >= n) == by_rows;

    const dense V = by_rows ? filled(n, m, NAN) : filled(m, n, NAN), Q = identity(V.m, V.m);
    const dense t = filled(is_bidiagonal ? least(m, n) : n - least(k, n), 1, 0.0);
    const FLAG_Dim count = least(t.m, V.m - least(k, V.m));
    for (FLAG_Dim s = 0; s < count; s++) {
        const FLAG_Dim j = which == TRIDIAG_UPPER ? s : count - 1 - s;
        const dense stored = which == TRIDIAG_UPPER ? window(V, 0, j + 1, j, 1)
                                                    : window(V, j + k + 1, j, V.m - j - k - 1, 1);
        at(t, j, 0)->value = add_reflector(type, stored, which == TRIDIAG_UPPER, Q);
    }
    describe_case("kind %d, %s, %ld x %ld, k = %ld", which, type_name(type), m, n, k);
    return (reduction){which,
                       type,
                       k,
                       place(type, any_layout(), by_rows ? adjoint(V) : V)->view,
                       place(type, any_layout(), t)->view,
                       Q};
}

static FLAG_Uplo uplo_of(kind which)
{
    return which == TRIDIAG_LOWER || which == BAND_LOWER ? FLAG_LOWER_TRIANGULAR
                                                         : FLAG_UPPER_TRIANGULAR;
}

static FLAG_Error apply(const reduction *r, FLAG_Side side, FLAG_Trans trans, FLAG_Obj B)
{
    if (r->which <= TRIDIAG_UPPER)
        return FLAG_Tridiag_apply_Q(side, uplo_of(r->which), trans, r->A, r->t, B);
    if (r->which <= BAND_UPPER)
        return FLAG_Hermitian_to_band_apply_Q(side, uplo_of(r->which), trans, r->A, r->k, r->t, B);
    if (r->which == BAND_V)
        return FLAG_General_to_band_apply_V(side, trans, r->A, r->k, r->t, B);
    return (r->which == BIDIAG_U ? FLAG_Bidiag_apply_U : FLAG_Bidiag_apply_V)(side, trans, r->A,
                                                                              r->t, B);
}

static FLAG_Error form(const reduction *r, FLAG_Obj Q)
{
    if (r->which <= TRIDIAG_UPPER)
        return FLAG_Tridiag_form_Q(uplo_of(r->which), r->A, r->t, Q);
    if (r->which <= BAND_UPPER)
        return FLAG_Hermitian_to_band_form_Q(uplo_of(r->which), r->A, r->k, r->t, Q);
    if (r->which == BAND_V)
        return FLAG_General_to_band_form_V(r->A, r->k, r->t, Q);
    return (r->which == BIDIAG_U ? FLAG_Bidiag_form_U : FLAG_Bidiag_form_V)(r->A, r->t, Q);
}

static void check_applying(const reduction *r, FLAG_Trans trans, FLAG_Dim vectors)
{
    const FLAG_Dim n = r->Q.m;
    const operand *B = place(r->type, any_layout(), random_dense(n, vectors));
    const operand *C = place(r->type, any_layout(), random_dense(vectors, n));
    assert_success(apply(r, FLAG_LEFT, trans, B->view));
    assert_success(apply(r, FLAG_RIGHT, trans, C->view));
    check_transformed(r->type, n, fetch(B), product(op(trans, r->Q), B->value));
    check_transformed(r->type, n, fetch(C), product(C->value, op(trans, r->Q)));
}

static void check_forming(const reduction *r, FLAG_Dim columns)
{
    const operand *Q = place(r->type, any_layout(), random_dense(r->Q.m, columns));
    assert_success(form(r, Q->view));
    check_transformed(r->type, r->Q.m, fetch(Q), window(r->Q, 0, 0, r->Q.m, columns));
}

static void try_reduction(kind which, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k,
                          FLAG_Trans trans)
{
    const reduction r = random_reduction(which, type, m, n, k);
    check_applying(&r, trans, chance_between(0, 12));
    check_forming(&r, chance_coin() ? r.Q.m : chance_between(0, r.Q.m));
    scratch_release();
}

TEST(every_kind_type_side_and_transpose)
{
    for (kind which = 0; which < KINDS; which++)
        FOR_EACH_TRANS (trans) {
            const FLAG_Datatype type = chance_coin() ? FLAG_COMPLEX : FLAG_DOUBLE_COMPLEX;
            try_reduction(which, type, 31, 26, chance_between(1, 9), trans);
            try_reduction(which, any_type(), 14, 19, chance_between(1, 9), trans);
        }
}

TEST(tiny_and_empty_matrices)
{
    for (kind which = 0; which < KINDS; which++)
        for (FLAG_Dim m = 0; m <= 2; m++)
            for (FLAG_Dim n = 0; n <= 2; n++)
                try_reduction(which, any_type(), m, n, chance_between(1, 3), FLAG_NO_TRANSPOSE);
}

TEST(batches)
{
    for (kind which = 0; which < KINDS; which++) {
        place_in_any_batches();
        try_reduction(which, any_type(), chance_between(9, 20), chance_between(9, 20), 3,
                      FLAG_CONJ_TRANSPOSE);
    }
}

static FLAG_Obj copy_of_object(FLAG_Obj A)
{
    FLAG_Obj *copy = scratch_memory(sizeof *copy);
    assert_success(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, copy));
    scratch_own(copy);
    return *copy;
}

/* With A = Q R, Q^H takes the first columns of A to those of R, and Q takes R to A. */
static void try_large(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    describe_case("%s, %ld x %ld, %ld members", type_name(type), m, n, count);
    const FLAG_Obj A = count > 0 ? scratch_batch(type, m, n, count) : scratch_object(type, m, n);
    const FLAG_Obj t = count > 0 ? scratch_batch(type, n, 1, count) : scratch_object(type, n, 1);
    assert_success(FLAG_Random_matrix(A));
    const FLAG_Obj F = copy_of_object(A), C = FLAG_Obj_view(copy_of_object(A), 0, 0, m, n / 2);
    assert_success(FLAG_QR(F, t));
    const FLAG_Obj R = copy_of_object(F);
    assert_success(FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R));

    assert_success(FLAG_Bidiag_apply_U(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, F, t, C));
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, FLAG_Obj_view(R, 0, 0, m, n / 2), C));
    assert_success(FLAG_Bidiag_apply_U(FLAG_LEFT, FLAG_NO_TRANSPOSE, F, t, R));
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, A, R));
    const double bound = THRESHOLD * epsilon(type) * sqrt((double)(m * n));
    for (FLAG_Dim k = 0; k<FLAG_Obj_member_count(A); k += count> 1 ? count - 1 : 1) {
        assert_that(norm_by(FLAG_Norm_frob, count > 0 ? FLAG_Obj_member(C, k) : C) <= bound);
        assert_that(norm_by(FLAG_Norm_frob, count > 0 ? FLAG_Obj_member(R, k) : R) <= bound);
    }
    scratch_release();
}

/* A GPU holds short columns in the registers of one to eight warps. For long ones it takes several
   blocks of reflectors together, and more than 2048 in several such steps. */
TEST(many_reflectors)
{
    static const FLAG_Dim shapes[][3] = {{125, 90, 150}, {203, 203, 40}, {377, 61, 140},
                                         {700, 333, 3},  {1101, 701, 0}, {2400, 2311, 0}};
    FOR_EACH_TYPE (type) {
        try_large(type, 150, 141, 0);
        try_large(type, 50, 47, 3);
        for (size_t i = 0; i < COUNT(shapes) && on_gpu(); i++)
            try_large(type, shapes[i][0], shapes[i][1], shapes[i][2]);
    }
}

TEST(a_factor_takes_the_place_of_its_reflectors)
{
    for (kind which = 0; which < KINDS; which++) {
        const reduction r = random_reduction(which, any_type(), 17, 17, 4);
        assert_success(form(&r, r.A));
        check_transformed(r.type, 17, contents(r.A), r.Q);
        scratch_release();
    }
}

TEST(the_variant_with_any_block_size)
{
    static const FLAG_Dim block_sizes[] = {1, 4, 100};
    for (size_t i = 0; i < COUNT(block_sizes); i++)
        for (FLAG_Dim k = 1; k < 30; k *= 5) {
            const reduction r = random_reduction(BAND_LOWER, any_type(), 23, 23, k);
            const operand *B = place(r.type, any_layout(), random_dense(23, 4));
            assert_success(
                FLAG_Hermitian_to_band_apply_Q_blk_var1(r.A, k, r.t, B->view, block_sizes[i]));
            check_transformed(r.type, 23, fetch(B), product(r.Q, B->value));
            scratch_release();
        }
}

TEST(bad_arguments_write_nothing)
{
    for (kind which = 0; which < KINDS; which++) {
        reduction r = random_reduction(which, FLAG_DOUBLE, 8, 8, 2);
        const FLAG_Obj B = place(r.type, ODD_COLUMNS, random_dense(8, 9))->view;
        const FLAG_Obj S = place(FLAG_FLOAT, ODD_COLUMNS, random_dense(8, 2))->view;
        assert_error(apply(&r, FLAG_RIGHT, FLAG_TRANSPOSE, B), FLAG_ERROR_SHAPE, "B needs");
        assert_error(apply(&r, FLAG_TOP, FLAG_TRANSPOSE, B), FLAG_ERROR_ARGUMENT, "side");
        assert_error(apply(&r, FLAG_LEFT, FLAG_TRANSPOSE, S), FLAG_ERROR_TYPE, "B");
        assert_error(form(&r, B), FLAG_ERROR_SHAPE, "no more columns");
        r.t = FLAG_Obj_view(r.t, 0, 0, 3, 1);
        assert_error(apply(&r, FLAG_LEFT, FLAG_TRANSPOSE, B), FLAG_ERROR_SHAPE, "t must");
        assert_error(FLAG_Hermitian_to_band_apply_Q_blk_var1(r.A, 2, r.t, B, 2), FLAG_ERROR_SHAPE,
                     "t needs");
        assert_error(FLAG_General_to_band_form_V(r.A, 0, r.t, r.A), FLAG_ERROR_ARGUMENT,
                     "bandwidth");
        check_operands();
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_kind_type_side_and_transpose),
        library_test(tiny_and_empty_matrices),
        library_test(batches),
        library_test(many_reflectors),
        library_test(a_factor_takes_the_place_of_its_reflectors),
        library_test(the_variant_with_any_block_size),
        library_test(bad_arguments_write_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
