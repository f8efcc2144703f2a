#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/scratch.h"

enum { MAX_TESTS = 1024 };

const operation *operation_number(size_t number)
{
    const operation *const tables[] = {level1_operations, level2_operations, level3_operations,
                                       utility_operations};
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const operation *what = tables[i]; what->name != NULL; what++)
            if (number-- == 0)
                return what;
    return NULL;
}

const operation *find_operation(const char *name)
{
    for (size_t i = 0; operation_number(i) != NULL; i++)
        if (strcmp(operation_number(i)->name, name) == 0)
            return operation_number(i);
    fail_case("no operation is called %s", name);
}

static int choice_count(const operation *what, unsigned option)
{
    if (!(what->takes & option))
        return 1;
    if (option == TRANS || option == TRANSB)
        return 4;
    return option == DIAG && (what->takes & ZERO_DIAG) ? 3 : 2;
}

int combination_count(const operation *what)
{
    int count = 1;
    for (unsigned option = 1; option <= LAST_OPTION; option <<= 1)
        count *= choice_count(what, option);
    return count;
}

/* A combination is a number with one digit for each option. */
static unsigned digit(const operation *what, int combination, unsigned option)
{
    for (unsigned lower = 1; lower < option; lower <<= 1)
        combination /= choice_count(what, lower);
    return (unsigned)(combination % choice_count(what, option));
}

trial new_trial(const operation *what, FLAG_Datatype type, int combination, FLAG_Dim largest)
{
    /* All are exact in single precision, and have a nonzero real part. */
    static const double complex scalars[] = {1, -1, 2.5, 0.75 - 1.25 * I, -0.375 + 0.5 * I};
    trial t = {.operation = what,
               .type = type,
               .side = FLAG_LEFT + digit(what, combination, SIDE),
               .uplo = FLAG_LOWER_TRIANGULAR + digit(what, combination, UPLO),
               .trans = FLAG_NO_TRANSPOSE + digit(what, combination, TRANS),
               .transb = FLAG_NO_TRANSPOSE + digit(what, combination, TRANSB),
               .diag = FLAG_NONUNIT_DIAG + digit(what, combination, DIAG),
               .conj = FLAG_NO_CONJUGATE + digit(what, combination, CONJ),
               .conjy = FLAG_NO_CONJUGATE + digit(what, combination, CONJY),
               .last_layout = LAYOUT_COUNT - 1};
    t.m = chance_between(1, largest);
    t.n = chance_between(1, largest);
    t.k = chance_between(1, largest);
    t.alpha = CHANCE_PICK(scalars);
    t.beta = CHANCE_PICK(scalars);
    return t;
}

trial any_trial(const operation *what, FLAG_Datatype type, FLAG_Dim largest)
{
    return new_trial(what, type, (int)chance_between(0, combination_count(what) - 1), largest);
}

/* The letter for an option's value, or '-' if the operation has no such option. */
static int letter(const trial *t, unsigned option, const char *letters, unsigned choice)
{
    if (!(t->operation->takes & option))
        return '-';
    return choice < strlen(letters) ? letters[choice] : '?';
}

FLAG_Error start_trial(trial *t)
{
    describe_case("FLAG_%s, %s, side %c uplo %c trans %c%c diag %c conj %c%c, m %ld n %ld k %ld, "
                  "alpha %g%+gi beta %g%+gi, kernels %d%s",
                  t->operation->name, type_name(t->type),
                  letter(t, SIDE, "LR", t->side - FLAG_LEFT),
                  letter(t, UPLO, "LU", t->uplo - FLAG_LOWER_TRIANGULAR),
                  letter(t, TRANS, "NTHC", t->trans - FLAG_NO_TRANSPOSE),
                  letter(t, TRANSB, "NTHC", t->transb - FLAG_NO_TRANSPOSE),
                  letter(t, DIAG, "NUZ", t->diag - FLAG_NONUNIT_DIAG),
                  letter(t, CONJ, "NC", t->conj - FLAG_NO_CONJUGATE),
                  letter(t, CONJY, "NC", t->conjy - FLAG_NO_CONJUGATE), t->m, t->n, t->k,
                  creal(t->alpha), cimag(t->alpha), creal(t->beta), cimag(t->beta),
                  FLAG_Get_kernels(), t->shared != NULL ? ", overlapping" : "");
    t->operand_count = 0;
    return t->operation->call(t);
}

void run_trial(trial t)
{
    assert_success(start_trial(&t));
    check_operands();
    scratch_release();
}

void run_on_multiprocessors(int count, void (*trials)(void))
{
    FLAG_Context *context = NULL;
    setenv("FLAG_CUDA_PROPERTIES", scratch_text("multiprocessors=%d", count), true);
    const FLAG_Error error = FLAG_Context_create(FLAG_BACKEND_CUDA, -1, &context);
    unsetenv("FLAG_CUDA_PROPERTIES");
    scratch_release();
    assert_success(error);
    assert_success(FLAG_Set_context(context));
    trials();
    scratch_release();
    assert_that(FLAG_Get_context() == context);
    assert_success(FLAG_Context_free(context));
}

static bool suits(const operation_test *test, const operation *what)
{
    return (test->needs == 0 || (what->takes & test->needs)) && !(what->takes & test->excludes);
}

int run_on_operations(const operation_test *tests, size_t count, int argc, char **argv)
{
    static struct CMUnitTest table[MAX_TESTS];
    static char names[COUNT(table)][64];
    size_t used = 0;
    for (size_t i = 0; operation_number(i) != NULL; i++)
        for (size_t kind = 0; kind < count; kind++) {
            const operation *what = operation_number(i);
            if (!suits(&tests[kind], what))
                continue;
            assert_that(used < COUNT(table));
            snprintf(names[used], sizeof names[used], "%s_%s", what->name, tests[kind].test.name);
            table[used] = tests[kind].test;
            table[used].name = names[used];
            table[used++].initial_state = (void *)what;
        }
    return run_test_table(table, used, argc, argv);
}

trial sized_trial(const operation *what, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k)
{
    trial t = any_trial(what, type, 1);
    t.m = m;
    t.n = n;
    t.k = k;
    t.last_layout = ATTACHED_STRIDED;
    return t;
}

void try_each_operation(FLAG_Dim members)
{
    for (size_t i = 0; operation_number(i) != NULL; i++) {
        const operation *what = operation_number(i);
        const FLAG_Datatype last = what->takes & INTEGERS ? FLAG_INT : FLAG_DOUBLE_COMPLEX;
        for (FLAG_Datatype type = FLAG_FLOAT; type <= last; type++) {
            place_in_batches(members, members / 2);
            run_trial(sized_trial(what, type, 37, 35, 19));
        }
    }
}
