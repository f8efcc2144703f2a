/* SLSQP where each unknown and each function has its own scale, and equalities are repeated. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/solvers/nonlinear.h"

#define FORMULA(name) static double complex name(const double complex *x, double complex *c)

/* ---- A problem in other units, with a copy of each equality ---- */

typedef enum copy { NO_COPY, SAME, COMBINED, NONLINEAR, CONTRADICTORY } copy;

static struct {
    const nonlinear *original;
    copy copy;
    double units[MOST_UNKNOWNS], lower[MOST_UNKNOWNS], upper[MOST_UNKNOWNS];
    double factors[1 + MOST_CONSTRAINTS]; /* of f, and then of the constraints */
} change;

FORMULA(changed)
{
    const nonlinear *p = change.original;
    const unsigned copies = change.copy != NO_COPY ? p->equalities : 0;
    double complex y[1 + MOST_UNKNOWNS] = {0};
    for (unsigned j = 0; j < p->n; j++)
        y[1 + j] = x[1 + j] / change.units[j];
    const double complex f = p->formula(y, c + copies), *h = c + copies;
    for (unsigned i = 0; i < copies; i++)
        c[i] = change.copy == SAME        ? h[i]
               : change.copy == COMBINED  ? h[i] + 0.3 * h[(i + 1) % copies]
               : change.copy == NONLINEAR ? h[i] * (2 + y[1] * y[1])
                                          : h[i] + 1e-3;
    for (unsigned i = 0; i < copies + p->equalities + p->inequalities; i++)
        c[i] *= change.factors[1 + i];
    return change.factors[0] * f;
}

static double any_scale(void)
{
    return pow(10, 12 * chance_real());
}

static nonlinear rescaled(const nonlinear *p, copy kind)
{
    nonlinear q = *p;
    change.original = p;
    change.copy = kind;
    for (size_t i = 0; i < COUNT(change.factors); i++)
        change.factors[i] = any_scale();
    for (unsigned j = 0; j < p->n; j++) {
        const double unit = change.units[j] = any_scale();
        q.start[j] *= unit;
        change.lower[j] = p->lower != NULL ? unit * p->lower[j] : -INFINITY;
        change.upper[j] = p->upper != NULL ? unit * p->upper[j] : INFINITY;
    }
    q.formula = changed;
    q.equalities *= kind != NO_COPY ? 2 : 1;
    q.lower = change.lower;
    q.upper = change.upper;
    return q;
}

/* The second solve starts from the solution. */
static void check_optimum(const nonlinear *p, copy kind)
{
    nonlinear q = rescaled(p, kind);
    FLAG_NLP *problem = nlp_of(&q);
    for (int solve = 0; solve < 2; solve++) {
        double f = NAN;
        assert_success(FLAG_SLSQP(problem, q.start, &f));
        f /= change.factors[0];
        if (!(fabs(f - p->optimum) <= 1e-8 * fmax(1, fabs(p->optimum))))
            fail_case("f is %.12g, not %.12g", f, p->optimum);
    }
    scratch_release();
}

TEST(the_classics_are_solved_in_any_units)
{
    for (const nonlinear *p = classics; p->name != NULL; p++)
        for (int round = 0; round < (on_gpu() ? 1 : 4); round++)
            check_optimum(p, NO_COPY);
}

/* The guess of HS61 makes its equalities dependent, and copies may lead to another minimum. */
TEST(equalities_may_be_repeated_in_any_form)
{
    for (const nonlinear *p = classics; p->name != NULL; p++)
        for (copy kind = SAME; kind <= NONLINEAR && p->equalities > 0; kind++)
            if (strcmp(p->name, "HS61") != 0)
                check_optimum(p, kind);
}

TEST(equalities_that_contradict_each_other_are_infeasible)
{
    for (const nonlinear *p = classics; p->name != NULL; p++) {
        if (p->equalities == 0)
            continue;
        const nonlinear q = rescaled(p, CONTRADICTORY);
        double x[MOST_UNKNOWNS], f = 7;
        memcpy(x, q.start, sizeof x);
        assert_error(FLAG_SLSQP(nlp_of(&q), x, &f), FLAG_ERROR_INFEASIBLE, "contradict");
        if (q.equalities > q.n) {
            assert_memory_equal(x, q.start, sizeof x);
            assert_that(f == 7);
        }
        scratch_release();
    }
}

/* ---- Guesses that say little of the scale ---- */

static double targets[3];

static void check_targets(nonlinear p, const double *sizes)
{
    assert_success(FLAG_SLSQP(nlp_of(&p), p.start, NULL));
    for (unsigned j = 0; j < COUNT(targets); j++)
        if (!(fabs(p.start[j] - targets[j]) <= 1e-6 * sizes[j]))
            fail_case("x[%u] is %.12g, not %.12g", j, p.start[j], targets[j]);
    scratch_release();
}

/* Its one constraint holds the first unknown at its target, against a steep slope. */
FORMULA(bowl)
{
    const double complex u = x[1] - 2 * targets[0], v = x[2] - targets[1], w = x[3] - targets[2];
    c[0] = x[1] - targets[0];
    return u * u + v * v + w * w;
}

TEST(a_small_unknown_gets_its_digits_beside_a_large_one)
{
    for (int round = 0; round < (on_gpu() ? 12 : 90); round++) {
        for (int j = 0; j < 3; j++)
            targets[j] = any_scale();
        const double guess = round % 2, upper[] = {targets[0], 3 * targets[1], 3 * targets[2]};
        const int kind = round % 3;
        check_targets((nonlinear){"a bowl",
                                  bowl,
                                  3,
                                  kind == 1,
                                  kind == 2,
                                  0,
                                  {guess, guess, guess},
                                  kind == 0 ? BOUNDS(0, 0, 0) : NULL,
                                  kind == 0 ? upper : NULL},
                      targets);
    }
}

/* The misfit of a peak with a height, a centre and a width. */
FORMULA(peak)
{
    double complex sum = c[0] = 0;
    for (int i = -8; i <= 8; i++) {
        const double t = targets[1] + i * targets[2] / 2, exact = (t - targets[1]) / targets[2];
        const double complex z = (t - x[2]) / x[3];
        const double complex miss = x[1] / (1 + z * z) - targets[0] / (1 + exact * exact);
        sum += miss * miss;
    }
    return sum;
}

TEST(a_peak_is_fitted_at_any_height_width_and_offset)
{
    for (int round = 0; round < (on_gpu() ? 8 : 32); round++) {
        const double height = targets[0] = any_scale(), width = targets[2] = any_scale();
        const double centre = targets[1] = 4 * width * pow(10, round % 8);
        check_targets((nonlinear){"a peak",
                                  peak,
                                  3,
                                  0,
                                  0,
                                  0,
                                  {1.4 * height, centre + width / 2, 1.3 * width},
                                  BOUNDS(0, 0, width / 100),
                                  NULL},
                      BOUNDS(height, width, width));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_classics_are_solved_in_any_units),
        library_test(equalities_may_be_repeated_in_any_form),
        library_test(equalities_that_contradict_each_other_are_infeasible),
        library_test(a_small_unknown_gets_its_digits_beside_a_large_one),
        library_test(a_peak_is_fitted_at_any_height_width_and_offset),
    };
    return RUN_TESTS(tests, argc, argv);
}
