#include "replacement.h"

#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "measure/room.h"

typedef enum Way { UPDATE, UNREFINED, REFACTOR } Way;

const Choice replacement_variants[] = {
    {"update", UPDATE}, {"unrefined", UNREFINED}, {"refactor", REFACTOR}, {0}};

/* Every refactorization costs the same, so these few stand for all. */
enum { MOST_REFACTORINGS = 8 };

static const Column columns[] = {
    {"op", "op", -8, NULL},
    {"variant", "variant", -9, NULL},
    {"type", "type", -4, NULL},
    {"n", "n", 6, NULL},
    {"updates", "updates", 7, NULL},
    {"largest_c", "largest C", 9, NULL},
    {"refactorizations", "refactored", 10, NULL},
    {"seconds", "seconds", 9, "%.6f"},
    {"residual", "residual", 8, "%.2g"},
    {"passed", "passed", -6, NULL},
    {0},
};

typedef struct Step {
    FLAG_Dim label, position;
} Step;

/* Columns are labelled by their place in the pool, whose first n are the first basis. */
typedef struct Course {
    FLAG_Dim n, count;
    FLAG_Obj pool, b;
    FLAG_Obj X; /* the solution for b after each step */
    Step *steps;
} Course;

typedef struct Outcome {
    FLAG_Dim count, largest_c, refactorizations;
    double seconds;
} Outcome;

static FLAG_Obj first_basis(const Course *course)
{
    return FLAG_Obj_view(course->pool, 0, 0, course->n, course->n);
}

static double seconds_when_idle(void)
{
    require(FLAG_Sync());
    return clock_seconds();
}

/* ---- The course ---- */

/* The columns outside the basis enter in turn, each on its largest pivot. One that leaves joins the
   queue, so that the second half of the steps brings old ones back. This also warms the device. */
static void choose_steps(const Course *course, FLAG_Dim waiting)
{
    FLAG_Block_LU *lu = NULL;
    require(FLAG_Block_LU_create(first_basis(course), NULL, &lu));
    FLAG_Obj index = matrix_create(FLAG_INT, 1, 1);
    FLAG_Dim *labels = allocate((size_t)(course->n + waiting), sizeof *labels);
    for (FLAG_Dim j = 0; j < course->n + waiting; j++)
        labels[j] = j;

    for (FLAG_Dim k = 0; k < course->count; k++) {
        FLAG_Dim *next = &labels[course->n + k % waiting];
        double position = 0;
        require(FLAG_Block_LU_enter(lu, matrix_columns(course->pool, *next, 1),
                                    matrix_columns(course->X, k, 1)));
        require(FLAG_Amax(matrix_columns(course->X, k, 1), index));
        require(FLAG_Obj_get_scalar(index, &position, NULL));
        const Step step = course->steps[k] = (Step){*next, (FLAG_Dim)position};
        require(FLAG_Block_LU_replace(lu, step.position, step.label));
        *next = labels[step.position];
        labels[step.position] = step.label;
    }
    free(labels);
    require(FLAG_Obj_free(&index));
    require(FLAG_Block_LU_free(lu));
}

/* The pool, X, the steps, and the copies of the basis that a way through the course makes. */
static void require_room(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count)
{
    enum { BASES = 3 };
    const double width = BASES * (double)n + 1.5 * (double)count;
    room_require((Shape){.m = n, .n = n}, (double)n * width * (double)FLAG_Obj_datatype_size(type),
                 (double)count * (double)(sizeof(Step) + sizeof(FLAG_Dim)));
}

static Course course_create(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Dim waiting = count - count / 2;
    Course course = {.n = n, .count = count, .b = matrix_create(type, n, 1)};
    course.X = matrix_create(type, n, count);
    course.pool = matrix_create(type, n, n + waiting);
    course.steps = allocate((size_t)count, sizeof *course.steps);
    require(FLAG_Set_seed(0));
    matrix_randomize(course.pool);
    matrix_randomize(course.b);
    choose_steps(&course, waiting);
    return course;
}

static void course_free(Course *course)
{
    free(course->steps);
    require(FLAG_Obj_free(&course->pool));
    require(FLAG_Obj_free(&course->X));
    require(FLAG_Obj_free(&course->b));
}

static void take_step(const Course *course, FLAG_Dim k, FLAG_Obj B)
{
    const Step step = course->steps[k];
    require(FLAG_Copy(matrix_columns(course->pool, step.label, 1),
                      matrix_columns(B, step.position, 1)));
}

/* ---- The ways through it ---- */

static Outcome by_updating(const Course *course, FLAG_Refinement refinement)
{
    Outcome outcome = {.count = course->count};
    FLAG_Block_LU *lu = NULL;
    require(FLAG_Block_LU_create(first_basis(course), NULL, &lu));
    require(FLAG_Block_LU_set_refinement(lu, refinement));

    const double start = seconds_when_idle();
    for (FLAG_Dim k = 0; k < outcome.count; k++) {
        const Step step = course->steps[k];
        require(FLAG_Block_LU_enter(lu, matrix_columns(course->pool, step.label, 1),
                                    matrix_columns(course->X, k, 1)));
        require(FLAG_Block_LU_replace(lu, step.position, step.label));
        require(FLAG_Block_LU_ftran(lu, course->b, matrix_columns(course->X, k, 1)));
        if (FLAG_Block_LU_size(lu) > outcome.largest_c)
            outcome.largest_c = FLAG_Block_LU_size(lu);
    }
    outcome.seconds = seconds_when_idle() - start;

    outcome.refactorizations = FLAG_Block_LU_refactorizations(lu);
    require(FLAG_Block_LU_free(lu));
    return outcome;
}

static Outcome by_refactoring(const Course *course)
{
    const FLAG_Dim count = course->count < MOST_REFACTORINGS ? course->count : MOST_REFACTORINGS;
    FLAG_Obj B, F, p = matrix_create(FLAG_INT, course->n, 1);
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, first_basis(course), &B));
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, B, &F));

    const double start = seconds_when_idle();
    for (FLAG_Dim k = 0; k < count; k++) {
        take_step(course, k, B);
        require(FLAG_Copy(B, F));
        require(FLAG_LU_piv(F, p));
        require(FLAG_LU_piv_solve(F, p, course->b, matrix_columns(course->X, k, 1)));
    }
    const double seconds = seconds_when_idle() - start;

    require(FLAG_Obj_free(&F));
    require(FLAG_Obj_free(&B));
    require(FLAG_Obj_free(&p));
    return (Outcome){.count = count, .refactorizations = count, .seconds = seconds};
}

/* ---- Results ---- */

/* The worst of the first `count` solutions, each with the basis of its step. */
static double residual_of_course(const Course *course, FLAG_Dim count)
{
    FLAG_Obj B, r;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, first_basis(course), &B));
    require(FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, course->b, &r));
    double worst = 0;
    for (FLAG_Dim k = 0; k < count; k++) {
        take_step(course, k, B);
        require(FLAG_Copy(course->b, r));
        worst = residual_worse(worst, residual_of_solution(B, matrix_columns(course->X, k, 1), r));
    }
    require(FLAG_Obj_free(&r));
    require(FLAG_Obj_free(&B));
    return worst;
}

static json_t *row_of(const Course *course, Way way)
{
    const char *variant = choice_name((int)way, replacement_variants);
    progress(REPLACEMENT_NAME " %s, %lld x %lld", variant, (long long)course->n,
             (long long)course->n);
    require(FLAG_Set(FLAG_ZERO, course->X));
    const Outcome outcome = way == REFACTOR
                                ? by_refactoring(course)
                                : by_updating(course, way == UPDATE ? FLAG_REFINE : FLAG_NO_REFINE);
    const double residual = residual_of_course(course, outcome.count);
    const double seconds = outcome.seconds / (double)outcome.count;

    /* clang-format off */
    return json_pack("{ss ss sn ss sI sI sn so sn so sb sI sI sI ss}",
        "op",               REPLACEMENT_NAME,
        "variant",          variant,
        "diag",
        "type",             choice_name(FLAG_Obj_datatype(course->b), type_names),
        "m",                (json_int_t)course->n,
        "n",                (json_int_t)course->n,
        "nb",
        "seconds",          report_number(seconds),
        "gflops",
        "residual",         report_number(residual),
        "passed",           residual_passes(residual),
        "updates",          (json_int_t)outcome.count,
        "largest_c",        (json_int_t)outcome.largest_c,
        "refactorizations", (json_int_t)outcome.refactorizations,
        "device",           FLAG_Get_info(FLAG_INFO_DEVICE));
    /* clang-format on */
}

json_t *replacement_run(const List *types, const List *orders, const List *ways, FLAG_Dim count,
                        Format format)
{
    for (int t = 0; t < types->count; t++)
        require_room((FLAG_Datatype)types->value[t], list_largest(orders), count);
    Report report = report_open(format, columns);
    for (int t = 0; t < types->count; t++) {
        for (int k = 0; k < orders->count; k++) {
            progress("choosing the replacements");
            Course course = course_create((FLAG_Datatype)types->value[t], orders->value[k], count);
            for (int v = 0; v < ways->count; v++)
                report_add(&report, row_of(&course, (Way)ways->value[v]));
            course_free(&course);
        }
    }
    return report_finish(&report);
}
