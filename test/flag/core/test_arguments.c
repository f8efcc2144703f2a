/* Every operation refuses each kind of bad argument in each place, and then writes nothing. */
#include "support/blas/trial.h"
#include "support/element.h"
#include "support/scratch.h"

/* No size is 1, so no matrix passes for a vector. */
static trial sound_trial(const operation *what)
{
    trial t = any_trial(what, any_type(), 1);
    t.m = 3;
    t.n = 5;
    t.k = 4;
    return t;
}

static void assert_refused(trial *t, FLAG_Error code, const char *word)
{
    assert_error(start_trial(t), code, scratch_text("FLAG_%s: ", t->operation->name), word);
    for (operand *A = newest_operand(); A != NULL; A = A->older)
        expect(A, A->value);
    check_operands();
    scratch_release();
}

static void replace_each_operand(const operation *what, FLAG_Obj (*impostor)(const operand *),
                                 FLAG_Error code, const char *word)
{
    trial t = sound_trial(what);
    t.impostor = impostor;
    do
        assert_refused(&t, code, word);
    while (++t.victim < t.operand_count);
}

static FLAG_Obj of_another_shape(const operand *A)
{
    return scratch_object(A->type, A->value.m + 6, A->value.n + 9);
}

static FLAG_Obj of_another_precision(const operand *A)
{
    const bool single = real_type(A->type) == FLAG_FLOAT;
    return scratch_object(single ? A->type + 1 : A->type - 1, A->value.m, A->value.n);
}

static FLAG_Obj view_of_a_freed_object(const operand *A)
{
    FLAG_Obj object;
    assert_success(FLAG_Obj_create(A->type, A->value.m, A->value.n, &object));
    const FLAG_Obj view = FLAG_Obj_view(object, 0, 0, A->value.m, A->value.n);
    assert_success(FLAG_Obj_free(&object));
    scratch_object(A->type, A->value.m, A->value.n); /* which may take the freed one's place */
    return view;
}

static void refuses_other_shapes(void **state)
{
    replace_each_operand(*state, of_another_shape, FLAG_ERROR_SHAPE, " x 1");
}

static void refuses_other_types(void **state)
{
    replace_each_operand(*state, of_another_precision, FLAG_ERROR_TYPE, "is FLAG_");
}

static void refuses_stale_views(void **state)
{
    replace_each_operand(*state, view_of_a_freed_object, FLAG_ERROR_OBJECT, "freed");
}

/* Each option in turn gets a constant of another kind, as if two arguments were swapped. */
static void refuses_other_constants(void **state)
{
    const operation *what = *state;
    for (unsigned option = 1; option <= LAST_OPTION; option <<= 1) {
        trial t = sound_trial(what);
        t.side = option == SIDE ? FLAG_TOP : t.side;
        t.uplo = option == UPLO ? (FLAG_Uplo)FLAG_LEFT : t.uplo;
        t.trans = option == TRANS ? (FLAG_Trans)FLAG_CONJUGATE : t.trans;
        t.transb = option == TRANSB ? (FLAG_Trans)FLAG_UNIT_DIAG : t.transb;
        t.diag = option == DIAG ? (FLAG_Diag)FLAG_TRANSPOSE : t.diag;
        t.conj = option == CONJ ? (FLAG_Conj)FLAG_CONJ_TRANSPOSE : t.conj;
        t.conjy = option == CONJY ? (FLAG_Conj)FLAG_NO_TRANSPOSE : t.conjy;
        if (what->takes & option)
            assert_refused(&t, FLAG_ERROR_ARGUMENT, "not one of");
    }
}

int main(int argc, char **argv)
{
    const operation_test tests[] = {
        {.test = library_test(refuses_other_shapes), .excludes = ANY_SHAPE},
        {.test = library_test(refuses_other_types), .excludes = ANY_TYPE},
        {.test = library_test(refuses_stale_views)},
        {.test = library_test(refuses_other_constants), .needs = OPTIONS},
    };
    return run_on_operations(tests, COUNT(tests), argc, argv);
}
