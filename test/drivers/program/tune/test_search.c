/* The tuner's search, on seeded synthetic problems. */
#include <math.h>
#include <stdlib.h>

#include "support/harness.h"
#include "tune/bandit.h"
#include "tune/methods.h"
#include "tune/solvers.h"

enum { MOST_AXES = 20 };

typedef struct problem problem;

/* Its values are at least 1, like times in units of the best. */
typedef struct family {
    const char *name;
    double (*cost)(const problem *p, const int *at);
    double noise; /* the relative error of a measurement is up to this */
    int budget;
    int axes;
    Axis axis[MOST_AXES];
} family;

struct problem {
    const family *family;
    Objective objective;
    int optimum[MOST_AXES];
    double weight[MOST_AXES];
    unsigned short random[3];
    int measured;
};

/* From the optimum, in lengths of the axis. A wrong category is far. */
static double offset(const problem *p, const int *at, int k)
{
    const Axis axis = p->family->axis[k];
    return axis.categorical ? 0.3 * (at[k] != p->optimum[k])
                            : (double)(at[k] - p->optimum[k]) / axis.levels;
}

static double bowl(const problem *p, const int *at)
{
    double sum = 1;
    for (int k = 0; k < p->family->axes; k++)
        sum += p->weight[k] * pow(offset(p, at, k), 2);
    return sum;
}

/* Narrow, and along no axis. */
static double valley(const problem *p, const int *at)
{
    double sum = bowl(p, at);
    for (int k = 1; k < p->family->axes; k++)
        sum += 30 * pow(offset(p, at, k) - offset(p, at, k - 1), 2);
    return sum;
}

/* With a local minimum at every eighth level, as tile sizes give. */
static double ripples(const problem *p, const int *at)
{
    double sum = bowl(p, at);
    for (int k = 0; k < p->family->axes; k++)
        sum += 0.03 * (1 - cos(M_PI / 4 * (at[k] - p->optimum[k])));
    return sum;
}

/* Fails just beyond the optimum, as a kernel does that runs out of registers. */
static double cliff(const problem *p, const int *at)
{
    return at[0] + at[1] > p->optimum[0] + p->optimum[1] + 2 ? NAN : bowl(p, at);
}

/* Variant, block size, strategy and look-ahead. Each variant has a best block size of its own. */
static double factorization(const problem *p, const int *at)
{
    const double size = offset(p, at, 1) + 0.1 * (at[0] - p->optimum[0]);
    return (1 + 0.3 * offset(p, at, 0) + 4 * size * size) * (1 + 10 * offset(p, at, 2)) *
           (1 + 0.2 * offset(p, at, 3));
}

/* clang-format off */
#define SIZE(levels) {levels, false}
#define KIND(levels) {levels, true}
static const family families[] = {
    {"factorization", factorization, 0.01, 20, 4, {KIND(3), SIZE(17), KIND(3), KIND(2)}},
    {"bowl",    bowl,    0.01, 100, 6, {SIZE(64), SIZE(64), SIZE(256), SIZE(32), SIZE(40), SIZE(16)}},
    {"valley",  valley,  0.01, 150, 4, {SIZE(100), SIZE(100), SIZE(100), SIZE(100)}},
    {"ripples", ripples, 0.01, 150, 4, {SIZE(64), SIZE(64), SIZE(64), SIZE(64)}},
    {"cliff",   cliff,   0.01, 100, 5, {SIZE(32), SIZE(32), SIZE(64), SIZE(64), KIND(3)}},
    {"flags",   bowl,    0.01, 200, 17, {KIND(2), KIND(2), KIND(2), SIZE(63), SIZE(32), SIZE(256),
                                         KIND(2), KIND(2), KIND(2), KIND(2), KIND(2), KIND(3),
                                         SIZE(4), KIND(2), KIND(2), SIZE(40), KIND(2)}},
};
/* clang-format on */

static double measure(const Point *point, void *data)
{
    problem *p = data;
    for (int k = 0; k < p->family->axes; k++)
        assert_in_range(point->at[k], 0, p->family->axis[k].levels - 1);
    p->measured++;
    return p->family->cost(p, point->at) * (1 + p->family->noise * (2 * erand48(p->random) - 1));
}

static void set_up(problem *p, const family *kind, int seed)
{
    *p = (problem){.family = kind,
                   .objective = {.axes = kind->axes, .measure = measure, .data = p},
                   .random = {(unsigned short)seed, 7, (unsigned short)(7919 * seed)}};
    for (int k = 0; k < kind->axes; k++) {
        p->objective.axis[k] = kind->axis[k];
        p->optimum[k] = (int)(erand48(p->random) * kind->axis[k].levels);
        p->weight[k] = 1 + 3 * erand48(p->random);
    }
}

/* How far the true value at the point that was found lies above the least. */
static double regret(Method method, const family *kind, int seed)
{
    problem p;
    set_up(&p, kind, seed);
    Search search = search_open(&p.objective, kind->budget, (uint32_t)seed);
    method_run(method, &search);
    assert_int_equal(p.measured, kind->budget);
    assert_int_equal(search.count, kind->budget);
    const double value = isfinite(search.least) ? kind->cost(&p, search.best.at) : INFINITY;
    search_close(&search);
    return value - 1;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

TEST(both_methods_beat_random_search)
{
    enum { SEEDS = 31 };
    for (const family *kind = families; kind < families + COUNT(families); kind++) {
        double regrets[METHOD_RANDOM + 1][SEEDS];
        int wins[METHOD_RANDOM] = {0};
        for (int seed = 0; seed < SEEDS; seed++) {
            for (Method method = METHOD_HYBRID; method <= METHOD_RANDOM; method++)
                regrets[method][seed] = regret(method, kind, seed);
            for (Method method = METHOD_HYBRID; method < METHOD_RANDOM; method++)
                wins[method] += regrets[method][seed] <= regrets[METHOD_RANDOM][seed];
        }
        double median[METHOD_RANDOM + 1];
        for (Method method = METHOD_HYBRID; method <= METHOD_RANDOM; method++) {
            qsort(regrets[method], SEEDS, sizeof(double), ascending);
            median[method] = regrets[method][SEEDS / 2];
        }
        print_message("%-13s hybrid %.1f%% (%d), bandit %.1f%% (%d), random %.1f%%\n", kind->name,
                      100 * median[METHOD_HYBRID], wins[METHOD_HYBRID], 100 * median[METHOD_BANDIT],
                      wins[METHOD_BANDIT], 100 * median[METHOD_RANDOM]);
        describe_case("%s", kind->name);
        for (Method method = METHOD_HYBRID; method < METHOD_RANDOM; method++)
            assert_that(median[method] < median[METHOD_RANDOM] / 2 && 4 * wins[method] > 3 * SEEDS);
    }
}

TEST(each_solver_finds_the_floor_of_a_bowl)
{
    static const family kind = {"bowl", bowl, 0, 200, 3, {SIZE(30), SIZE(1), SIZE(30)}};
    LocalSolver *const solvers[] = {pattern_search, nelder_mead, subplex, NULL};
    for (int k = 0; k < 5 * (int)COUNT(solvers); k++) {
        describe_case("solver %d, seed %d", k / 5, k % 5);
        problem p;
        set_up(&p, &kind, k % 5);
        Search search = search_open(&p.objective, kind.budget, 0);
        Descent descent = {.point = {{15, 0, 15}}, .step = {7, 1, 7}};
        if (solvers[k / 5])
            assert_true(solvers[k / 5](&search, &descent));
        else
            direct(&search);

        /* A simplex works on reals, and may end one level away. */
        const int slack = solvers[k / 5] == nelder_mead || solvers[k / 5] == subplex;
        for (int axis = 0; axis < kind.axes; axis++)
            assert_that(abs(search.best.at[axis] - p.optimum[axis]) <= slack);
        search_close(&search);
    }
}

TEST(a_solver_takes_the_same_path_with_pauses)
{
    LocalSolver *const solvers[] = {nelder_mead, subplex};
    family kind = families[2];
    kind.noise = 0;
    for (size_t k = 0; k < COUNT(solvers); k++) {
        problem p;
        set_up(&p, &kind, 1);
        Search whole = search_open(&p.objective, 1000, 0), cut = search_open(&p.objective, 1000, 0);
        Descent descent = {.point = {{50, 50, 50, 50}}, .step = {20, 20, 20, 20}};
        assert_true(solvers[k](&whole, &descent));
        for (cut.pause = 3; !solvers[k](&cut, &descent);)
            cut.pause += 3;
        assert_that(whole.count > 20 && cut.count == whole.count && cut.least == whole.least);
        search_close(&whole);
        search_close(&cut);
    }
}

/* The second axis counts only under the first category. */
static void canonize(Point *point, void *data)
{
    (void)data;
    if (point->at[0] > 0)
        point->at[1] = 0;
}

static double always_fails(const problem *p, const int *at)
{
    (void)p;
    return at[0] % 2 ? NAN : -INFINITY;
}

TEST(a_small_grid_is_measured_once_and_the_search_ends)
{
    static const family small[] = {
        {"mixed", bowl, 0, 3 * 7, 3, {KIND(3), SIZE(7), SIZE(1)}},
        {"one point", bowl, 0, 1, 2, {SIZE(1), KIND(1)}},
        {"one switch", bowl, 0, 2, 1, {KIND(2)}},
        {"failures", always_fails, 0, 5 * 6, 2, {SIZE(5), SIZE(6)}},
    };
    for (Method method = METHOD_HYBRID; method <= METHOD_EXHAUSTIVE; method++) {
        for (size_t k = 0; k <= COUNT(small); k++) {
            const bool merged = k == COUNT(small);
            const family *kind = &small[merged ? 0 : k];
            describe_case("method %d, %s", method, kind->name);
            problem p;
            set_up(&p, kind, 3);
            p.objective.canonize = merged ? canonize : NULL;
            Search search = search_open(&p.objective, 1000, 0);
            method_run(method, &search);
            assert_int_equal(p.measured, merged ? 7 + 2 : kind->budget);
            assert_int_equal(search.failures, kind->cost == always_fails ? kind->budget : 0);
            assert_that(merged || search.least == (kind->cost == always_fails ? INFINITY : 1));
            search_close(&search);
        }
    }
}

TEST(a_search_repeats_itself_and_counts_what_it_recalls)
{
    for (Method method = METHOD_HYBRID; method <= METHOD_RANDOM; method++) {
        assert_that(regret(method, &families[3], 5) == regret(method, &families[3], 5));
        problem p;
        set_up(&p, &families[1], 5);
        Search search = search_open(&p.objective, 12, 0);
        for (int k = 0; k < 10; k++)
            search_recall(&search, &(Point){{k / 2}}, k == 4 ? 0.5 : 9);
        method_run(method, &search);
        assert_that(p.measured == 12 - 5 && search.least == 0.5 && search.best.at[0] == 2);
        search_close(&search);
    }
}

TEST(a_random_search_that_resumes_draws_what_it_would_have)
{
    problem p;
    set_up(&p, &families[1], 5);
    Search whole = search_open(&p.objective, 20, 0), resumed = search_open(&p.objective, 20, 0);
    method_run(METHOD_RANDOM, &whole);
    for (int k = 0; k < 10; k++) {
        const Point point = search_point(&whole, whole.evaluations[k]);
        search_recall(&resumed, &point, 1);
    }
    method_run(METHOD_RANDOM, &resumed);
    for (int k = 0; k < 20; k++)
        assert_memory_equal(resumed.evaluations[k]->at, whole.evaluations[k]->at,
                            whole.evaluations[k]->bytes);
    search_close(&whole);
    search_close(&resumed);
}

TEST(the_bandit_favours_recent_gains_and_forgets_old_ones)
{
    Bandit bandit = {0};
    for (int k = 0; k < 3; k++) {
        bandit_record(&bandit, 0, k == 0);
        bandit_record(&bandit, 1, k == 2);
    }
    const double bonus = 0.05 * sqrt(2 * log(6) / 3);
    assert_that(fabs(bandit_score(&bandit, 0) - (1.0 / 6 + bonus)) < 1e-15);
    assert_that(fabs(bandit_score(&bandit, 1) - (3.0 / 6 + bonus)) < 1e-15);
    assert_int_equal(bandit_choose(&bandit, 2), 1);
    assert_int_equal(bandit_choose(&bandit, 3), 2);

    for (int k = 0; k < WINDOW; k++)
        bandit_record(&bandit, k % 3 > 0, false);
    assert_int_equal(bandit_choose(&bandit, 2), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_methods_beat_random_search),
        cmocka_unit_test(each_solver_finds_the_floor_of_a_bowl),
        cmocka_unit_test(a_solver_takes_the_same_path_with_pauses),
        cmocka_unit_test(a_small_grid_is_measured_once_and_the_search_ends),
        cmocka_unit_test(a_search_repeats_itself_and_counts_what_it_recalls),
        cmocka_unit_test(a_random_search_that_resumes_draws_what_it_would_have),
        cmocka_unit_test(the_bandit_favours_recent_gains_and_forgets_old_ones),
    };
    return RUN_TESTS(tests, argc, argv);
}
