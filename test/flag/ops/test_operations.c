/* Every BLAS and utility operation against naive loops. Layouts, sizes and the forms of scalars are
   drawn by chance; types and options are exhausted. */
#include <string.h>

#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"

/* A case costs little on the host, and several round trips on a GPU. */
static int rounds(int on_a_gpu)
{
    return on_gpu() ? on_a_gpu : 4 * on_a_gpu;
}

static void in_every_case(void **state)
{
    const operation *what = *state;
    const FLAG_Datatype last = what->takes & INTEGERS ? FLAG_INT : FLAG_DOUBLE_COMPLEX;
    const int count = combination_count(what), repeats = rounds(2 + 8 / count);
    for (FLAG_Datatype type = FLAG_FLOAT; type <= last; type++)
        for (int i = 0; i < count * repeats; i++)
            run_trial(new_trial(what, type, i % count, i / count % 2 == 0 ? 40 : 4));
}

static void on_larger_operands(void **state)
{
    static const FLAG_Dim shapes[][3] = {{260, 131, 33}, {3, 301, 70}, {517, 2, 260}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++) {
            trial t = any_trial(*state, type, 1);
            t.m = shapes[i][0];
            t.n = shapes[i][1];
            t.k = shapes[i][2];
            run_trial(t);
        }
}

/* Whatever a zero scalar multiplies is full of NaN. */
static void with_zero_scalars(void **state)
{
    const operation *what = *state;
    static const unsigned zeros[] = {ALPHA, BETA, ALPHA | BETA};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(zeros) * (size_t)rounds(3); i++) {
            const unsigned zero = zeros[i % COUNT(zeros)];
            trial t = any_trial(what, type, 20);
            t.alpha = zero & ALPHA ? 0 : t.alpha;
            t.beta = zero & BETA ? 0 : t.beta;
            if ((what->takes & zero) == zero)
                run_trial(t);
        }
}

static void on_empty_operands(void **state)
{
    FOR_EACH_TYPE (type)
        for (int i = 0; i < rounds(4); i++) {
            trial t = any_trial(*state, type, 5);
            t.m = i % 4 == 0 || i % 4 == 3 ? 0 : t.m;
            t.n = i % 4 == 1 || i % 4 == 3 ? 0 : t.n;
            t.k = i % 4 >= 2 ? 0 : t.k;
            t.beta = chance_coin() ? 0 : t.beta;
            run_trial(t);
        }
}

/* All operands, scalars too, are blocks near the corner of one matrix. Its diagonal dominates, so
   that the triangles on it are well conditioned. */
static void run_overlapping(trial t, FLAG_Dim largest)
{
    const FLAG_Dim order = largest + 2;
    const dense noise = scaled(1 / (double)order, random_dense(order, order));
    t.shared = place(t.type, any_layout(), sum(noise, with_diagonal(2, filled(order, order, 0))));
    run_trial(t);
}

static void on_overlapping_operands(void **state)
{
    const operation *what = *state;
    enum { SMALL = 9, LARGE = 200 };
    FOR_EACH_TYPE (type) {
        for (int i = 0; i < rounds(4); i++)
            run_overlapping(any_trial(what, type, SMALL), SMALL);
        run_overlapping(any_trial(what, type, LARGE), LARGE);
    }
}

static void on_batches(void **state)
{
    const operation *what = *state;
    const int count = combination_count(what);
    for (int i = 0; i < 8 + count * (on_gpu() ? 2 : 1); i++) {
        const FLAG_Datatype type = what->takes & INTEGERS && i % 5 == 0 ? FLAG_INT : any_type();
        trial t = new_trial(what, type, i % count, i % 2 == 0 ? 45 : 4);
        t.alpha = what->takes & ALPHA && i % 7 == 6 ? 0 : t.alpha;
        t.m = i == 3 && !(what->takes & UPLO) && strcmp(what->name, "Transpose") != 0 ? 1100 : t.m;
        t.beta = i % 5 == 4 ? 0 : t.beta;
        place_in_any_batches();
        run_trial(t);
    }
}

int main(int argc, char **argv)
{
    const operation_test tests[] = {
        {.test = library_test(in_every_case)},
        {.test = library_test(on_larger_operands)},
        {.test = library_test(with_zero_scalars), .needs = ALPHA},
        {.test = library_test(on_empty_operands)},
        {.test = library_test(on_overlapping_operands), .excludes = DISJOINT},
        {.test = library_test(on_batches)},
    };
    return run_on_operations(tests, COUNT(tests), argc, argv);
}
