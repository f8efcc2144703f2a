/* The QR calls refuse bad arguments, and the variants' loops end on them. */
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

static FLAG_Obj threes(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return place(type, ALIGNED_COLUMNS, filled(m, n, 3))->view;
}

static FLAG_Obj doubles(FLAG_Dim m, FLAG_Dim n)
{
    return place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(m, n))->view;
}

static bool never_called(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    (void)A, (void)t, (void)data;
    fail_case("the watcher was called after step %ld", steps);
}

static FLAG_Error watch(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_Dim steps = -1;
    const FLAG_Error error = FLAG_QR_watch(A, t, never_called, NULL, &steps);
    assert_int_equal(steps, 0);
    return error;
}

TEST(factorizations_refuse_and_write_nothing)
{
    static const struct {
        const char *name;
        FLAG_Error (*call)(FLAG_Obj A, FLAG_Obj t);
        bool takes_fewer;
    } calls[] = {{"FLAG_QR: ", FLAG_QR, false},
                 {"FLAG_LQ: ", FLAG_LQ, false},
                 {"FLAG_QR_leaf: ", FLAG_QR_leaf, false},
                 {"FLAG_QR_steps: ", FLAG_QR_steps, true},
                 {"FLAG_QR_watch: ", watch, true}};
    const FLAG_Obj A = doubles(5, 3), t = doubles(3, 1);
    for (size_t i = 0; i < COUNT(calls); i++) {
        const char *name = calls[i].name;
        assert_error(calls[i].call(A, doubles(5, 1)), FLAG_ERROR_SHAPE, name, "diagonal");
        if (!calls[i].takes_fewer)
            assert_error(calls[i].call(A, doubles(2, 1)), FLAG_ERROR_SHAPE, name, "diagonal");
        assert_error(calls[i].call(A, doubles(3, 2)), FLAG_ERROR_SHAPE, name, "column");
        assert_error(calls[i].call(A, threes(FLAG_FLOAT, 3, 1)), FLAG_ERROR_TYPE, name);
        assert_error(calls[i].call(threes(FLAG_INT, 5, 3), threes(FLAG_INT, 3, 1)), FLAG_ERROR_TYPE,
                     name, "floating");
        assert_error(calls[i].call(FLAG_ONE, t), FLAG_ERROR_OBJECT, name, "constant");
        assert_error(calls[i].call(A, FLAG_Obj_view(A, 1, 2, 3, 1)), FLAG_ERROR_ARGUMENT, name,
                     "t overlaps A");
    }
    assert_error(FLAG_QR_watch(A, t, NULL, NULL, NULL), FLAG_ERROR_ARGUMENT, "watcher is NULL");
    check_operands();
}

TEST(a_reflector_needs_a_vector)
{
    const FLAG_Obj x = doubles(4, 1), tau = doubles(1, 1);
    const char *name = "FLAG_Househ: ";
    assert_error(FLAG_Househ(doubles(4, 2), tau), FLAG_ERROR_SHAPE, name, "a row or a column");
    assert_error(FLAG_Househ(x, FLAG_Obj_view(x, 3, 0, 1, 1)), FLAG_ERROR_ARGUMENT, name,
                 "overlaps");
    assert_error(FLAG_Househ(doubles(0, 1), tau), FLAG_ERROR_SHAPE, name, "empty");
    assert_error(FLAG_Househ(x, doubles(2, 1)), FLAG_ERROR_SHAPE, name, "1 x 1");
    assert_error(FLAG_Househ(x, threes(FLAG_FLOAT, 1, 1)), FLAG_ERROR_TYPE, name, "tau");
    check_operands();
}

/* Q is of order 5. */
TEST(products_with_q_refuse_and_write_nothing)
{
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    for (int by_rows = 0; by_rows <= 1; by_rows++) {
        FLAG_Error (*const call)(FLAG_Side, FLAG_Trans, FLAG_Obj, FLAG_Obj, FLAG_Obj) =
            by_rows ? FLAG_LQ_apply_Q : FLAG_QR_apply_Q;
        const char *name = by_rows ? "FLAG_LQ_apply_Q: " : "FLAG_QR_apply_Q: ";
        const FLAG_Obj A = by_rows ? doubles(3, 5) : doubles(5, 3);
        const FLAG_Obj t = doubles(3, 1), B = doubles(5, 3);
        assert_error(call(FLAG_RIGHT, plain, A, t, B), FLAG_ERROR_SHAPE, name, "a column for");
        assert_error(call(FLAG_LEFT, plain, A, t, doubles(3, 5)), FLAG_ERROR_SHAPE, name, "a row");
        assert_error(call(FLAG_LEFT, plain, A, doubles(4, 1), B), FLAG_ERROR_SHAPE, name, "t must");
        assert_error(call(FLAG_LEFT, plain, A, t, threes(FLAG_FLOAT, 5, 3)), FLAG_ERROR_TYPE, name,
                     "B is FLAG_FLOAT");
        assert_error(call(FLAG_TOP, plain, A, t, B), FLAG_ERROR_ARGUMENT, name, "side");
        assert_error(call(FLAG_LEFT, (FLAG_Trans)FLAG_LEFT, A, t, B), FLAG_ERROR_ARGUMENT, name,
                     "trans");
    }
    check_operands();
}

TEST(forming_q_refuses_and_writes_nothing)
{
    const FLAG_Obj A = doubles(5, 3), L = doubles(3, 5), t = doubles(3, 1);
    const char *qr = "FLAG_QR_form_Q: ", *lq = "FLAG_LQ_form_Q: ";
    assert_error(FLAG_QR_form_Q(A, t, doubles(4, 3)), FLAG_ERROR_SHAPE, qr, "the rows of A");
    assert_error(FLAG_QR_form_Q(A, t, doubles(5, 6)), FLAG_ERROR_SHAPE, qr, "Q is 5 x 6");
    assert_error(FLAG_QR_form_Q(L, t, L), FLAG_ERROR_SHAPE, qr, "no more columns");
    assert_error(FLAG_QR_form_Q(A, doubles(4, 1), A), FLAG_ERROR_SHAPE, qr, "diagonal");
    assert_error(FLAG_QR_form_Q(A, t, threes(FLAG_COMPLEX, 5, 3)), FLAG_ERROR_TYPE, qr);
    assert_error(FLAG_LQ_form_Q(L, t, doubles(3, 4)), FLAG_ERROR_SHAPE, lq, "the columns of A");
    assert_error(FLAG_LQ_form_Q(L, t, doubles(6, 5)), FLAG_ERROR_SHAPE, lq, "Q is 6 x 5");
    assert_error(FLAG_LQ_form_Q(L, t, FLAG_ONE), FLAG_ERROR_OBJECT, lq, "constant");
    check_operands();
}

TEST(every_method_ends_with_an_error)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_QR (how) {
            const FLAG_Obj A = doubles(40, 40), t = doubles(40, 1);
            assert_success(FLAG_Set_strategy(strategy));
            assert_fails(factor_qr(how, threes(FLAG_INT, 40, 40), t, 16));
            assert_fails(factor_qr(how, A, doubles(20, 1), 16));
            assert_fails(factor_qr(how, A, doubles(40, 2), 16));
            assert_fails(factor_qr(how, A, threes(FLAG_FLOAT, 40, 1), 16));
            if (how->blocked != NULL)
                assert_error(factor_qr(how, A, t, 0), FLAG_ERROR_ARGUMENT, "block size");
            scratch_release();
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(factorizations_refuse_and_write_nothing),
        library_test(a_reflector_needs_a_vector),
        library_test(products_with_q_refuse_and_write_nothing),
        library_test(forming_q_refuses_and_writes_nothing),
        library_test(every_method_ends_with_an_error),
    };
    return RUN_TESTS(tests, argc, argv);
}
