/* QR and LQ against the machine's LAPACK: the factors are the same, and pass either way. */
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lapack.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef void factor_routine(const int *m, const int *n, void *a, const int *lda, void *tau,
                            void *work, const int *lwork, int *info);
typedef void apply_routine(const char *side, const char *trans, const int *m, const int *n,
                           const int *k, void *a, const int *lda, void *tau, void *c,
                           const int *ldc, void *work, const int *lwork, int *info,
                           size_t side_length, size_t trans_length);
typedef void form_routine(const int *m, const int *n, const int *k, void *a, const int *lda,
                          void *tau, void *work, const int *lwork, int *info);

static const int work_size = 1 << 14;

static void *routine_for_q(FLAG_Datatype type, const char *suffix)
{
    return lapack_routine(type, scratch_text("%s%s", is_complex(type) ? "un" : "or", suffix));
}

/* A matrix as LAPACK takes it. */
typedef struct array {
    FLAG_Datatype type;
    int m, n;
    void *data;
} array;

static array packed(FLAG_Datatype type, dense A)
{
    const array a = {type, (int)A.m, (int)A.n, poisoned_buffer(type, A.m * A.n)};
    FOR_EACH_ENTRY (i, j, A)
        store(type, a.data, i + j * A.m, at(A, i, j)->value);
    return a;
}

static dense unpacked(array a)
{
    const dense A = filled(a.m, a.n, 0);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = load(a.type, a.data, i + j * A.m);
    return A;
}

/* FLAG's factors of a matrix. */
typedef struct factors {
    FLAG_Datatype type;
    bool by_rows;
    const operand *A, *t;
} factors;

static factors factored(FLAG_Datatype type, bool by_rows, dense A)
{
    factors f = {type, by_rows, .A = place(type, backend_layout(), A)};
    f.t = place_taus(type, backend_layout(), A);
    describe_case("%s, %s, %ld x %ld", by_rows ? "LQ" : "QR", type_name(type), A.m, A.n);
    assert_success((by_rows ? FLAG_LQ : FLAG_QR)(f.A->view, f.t->view));
    return f;
}

static void on_every_shape(void (*compare)(factors f))
{
    static const FLAG_Dim shapes[][2] = {{1, 1}, {40, 40}, {150, 70}, {70, 150}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
            const dense A = steady_input(shapes[i / 2][0], shapes[i / 2][1]);
            compare(factored(type, i % 2 == 1, A));
            scratch_release();
        }
}

static void compare_factors(factors f)
{
    factor_routine *const call =
        (factor_routine *)lapack_routine(f.type, f.by_rows ? "gelqf" : "geqrf");
    const array a = packed(f.type, f.A->value), tau = packed(f.type, f.t->value);
    const FLAG_Trans turn = f.by_rows ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    int info = -1;
    call(&a.m, &a.n, a.data, &a.m, tau.data, poisoned_buffer(f.type, work_size), &work_size, &info);
    assert_int_equal(info, 0);
    assert_same_factors(f.type, op(turn, fetch(f.A)), fetch(f.t), op(turn, unpacked(a)),
                        unpacked(tau));
}

TEST(the_factors_are_those_of_geqrf_and_gelqf)
{
    on_every_shape(compare_factors);
}

static void compare_product(factors f, FLAG_Side side, FLAG_Trans trans)
{
    apply_routine *const call = (apply_routine *)routine_for_q(f.type, f.by_rows ? "mlq" : "mqr");
    const array a = packed(f.type, fetch(f.A)), tau = packed(f.type, fetch(f.t));
    const FLAG_Trans turn = side == FLAG_LEFT ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE;
    const operand *B =
        place(f.type, any_layout(), op(turn, random_dense(f.by_rows ? a.n : a.m, 9)));
    const array c = packed(f.type, B->value);
    const char *adjoint = is_complex(f.type) ? "C" : "T";
    int info = -1;
    call(side == FLAG_LEFT ? "L" : "R", trans == FLAG_NO_TRANSPOSE ? "N" : adjoint, &c.m, &c.n,
         &tau.m, a.data, &a.m, tau.data, c.data, &c.m, poisoned_buffer(f.type, work_size),
         &work_size, &info, 1, 1);
    assert_int_equal(info, 0);
    assert_success((f.by_rows ? FLAG_LQ_apply_Q : FLAG_QR_apply_Q)(side, trans, f.A->view,
                                                                   f.t->view, B->view));
    assert_columns_close("B", f.type, op(turn, fetch(B)), op(turn, unpacked(c)),
                         op(turn, B->value));
}

static void compare_products(factors f)
{
    for (FLAG_Side side = FLAG_LEFT; side <= FLAG_RIGHT; side++) {
        compare_product(f, side, FLAG_NO_TRANSPOSE);
        compare_product(f, side, FLAG_CONJ_TRANSPOSE);
    }
}

TEST(ormqr_and_ormlq_take_our_factors)
{
    on_every_shape(compare_products);
}

/* Q takes the place of the reflectors, of which some are left out. */
static void compare_q(factors f)
{
    form_routine *const call = (form_routine *)routine_for_q(f.type, f.by_rows ? "glq" : "gqr");
    const FLAG_Dim order = f.t->value.m;
    const FLAG_Dim m = f.by_rows ? order : f.A->value.m, n = f.by_rows ? f.A->value.n : order;
    const array q = packed(f.type, window(fetch(f.A), 0, 0, m, n));
    const int k = (int)chance_between(order / 2, order);
    const FLAG_Trans turn = f.by_rows ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    int info = -1;
    call(&q.m, &q.n, &k, q.data, &q.m, packed(f.type, fetch(f.t)).data,
         poisoned_buffer(f.type, work_size), &work_size, &info);
    assert_int_equal(info, 0);

    const FLAG_Obj Q = FLAG_Obj_view(f.A->view, 0, 0, m, n);
    const FLAG_Obj t = FLAG_Obj_view(f.t->view, 0, 0, k, 1);
    assert_success((f.by_rows ? FLAG_LQ_form_Q : FLAG_QR_form_Q)(f.A->view, t, Q));
    const dense expected = op(turn, unpacked(q));
    assert_columns_close("Q", f.type, op(turn, contents(Q)), expected, expected);
}

TEST(q_is_that_of_orgqr_and_orglq)
{
    on_every_shape(compare_q);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_factors_are_those_of_geqrf_and_gelqf),
        library_test(ormqr_and_ormlq_take_our_factors),
        library_test(q_is_that_of_orgqr_and_orglq),
    };
    return RUN_TESTS(tests, argc, argv);
}
