/* Describing a nonlinear program, and evaluating it. None of this needs a context. */
#include "nlp.h"

#include <math.h>
#include <string.h>

#include "common/readback.h"
#include "core/heap.h"

bool flag_check_nlp(flag_call *call, const FLAG_NLP *problem)
{
    if (flag_check_pointer(call, "problem", problem) && problem->is_running)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "the problem is being solved");
    return problem != NULL && flag_ok(call);
}

void flag_nlp_forget(FLAG_NLP *problem)
{
    flag_heap_release(problem->multipliers);
    problem->multipliers = NULL;
    for (int k = 0; k < NLP_FIGURES; k++)
        problem->figures[k] = NAN;
}

FLAG_Error FLAG_NLP_create(unsigned n, FLAG_NLP_function *objective, void *data, FLAG_NLP **problem)
{
    flag_call call = {.name = __func__};
    if (!flag_check_pointer(&call, "problem", problem))
        return call.error;
    if (n == 0 || objective == NULL)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, n == 0 ? "n is 0" : "objective is NULL");
    *problem = flag_host_array(&call, 1, sizeof **problem + 2 * sizeof(double) * n);
    if (*problem == NULL)
        return call.error;
    **problem = (FLAG_NLP){.n = n,
                           .objective = objective,
                           .data = data,
                           .tolerance = 1e-8,
                           .limit = -1,
                           .qr = FLAG_QR};
    flag_nlp_forget(*problem);
    return FLAG_NLP_set_bounds(*problem, NULL, NULL);
}

FLAG_Error FLAG_NLP_free(FLAG_NLP *problem)
{
    flag_call call = {.name = __func__};
    if (problem == NULL || !flag_check_nlp(&call, problem))
        return call.error;
    while (problem->groups != NULL) {
        flag_constraints *first = problem->groups;
        problem->groups = first->next;
        flag_heap_release(first);
    }
    flag_nlp_forget(problem);
    flag_heap_release(problem);
    return FLAG_SUCCESS;
}

/* ---- Constraints ---- */

FLAG_Error FLAG_NLP_set_bounds(FLAG_NLP *problem, const double *lower, const double *upper)
{
    flag_call call = {.name = __func__};
    if (!flag_check_nlp(&call, problem))
        return call.error;
    for (FLAG_Dim j = 0; j < problem->n; j++) {
        const double least = lower != NULL ? lower[j] : -INFINITY;
        const double most = upper != NULL ? upper[j] : INFINITY;
        if (!(least <= most && least < INFINITY && most > -INFINITY))
            flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "no x[%lld] lies between %g and %g",
                           (long long)j, least, most);
    }
    for (FLAG_Dim j = 0; j < problem->n && flag_ok(&call); j++) {
        problem->bounds[j] = lower != NULL ? lower[j] : -INFINITY;
        problem->bounds[problem->n + j] = upper != NULL ? upper[j] : INFINITY;
    }
    return call.error;
}

static FLAG_Error add(const char *name, FLAG_NLP *problem, bool are_equalities,
                      const flag_constraints *given, const double *tolerances)
{
    flag_call call = {.name = name};
    if (!flag_check_nlp(&call, problem) || given->count == 0)
        return call.error;
    if (given->one == NULL && given->many == NULL)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "the function is NULL");
    for (unsigned i = 0; i < given->count && tolerances != NULL; i++)
        if (!(tolerances[i] >= 0.0))
            flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "a tolerance is %g; the least is 0",
                           tolerances[i]);
    const size_t bytes = given->count * sizeof *tolerances;
    flag_constraints *group = flag_host_array(&call, 1, sizeof *group + bytes);
    if (group == NULL)
        return call.error;
    *group = *given;
    if (tolerances != NULL)
        memcpy(group->tolerances, tolerances, bytes);

    flag_constraints **link = &problem->groups;
    for (FLAG_Dim before = are_equalities ? problem->equalities : problem->constraints; before > 0;
         link = &(*link)->next)
        before -= (*link)->count;
    group->next = *link;
    *link = group;
    problem->equalities += are_equalities ? group->count : 0;
    problem->constraints += group->count;
    flag_nlp_forget(problem);
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_NLP_add_equality(FLAG_NLP *problem, FLAG_NLP_function *h, void *data,
                                 double tolerance)
{
    return add(__func__, problem, true, &(flag_constraints){.one = h, .data = data, .count = 1},
               &tolerance);
}

FLAG_Error FLAG_NLP_add_inequality(FLAG_NLP *problem, FLAG_NLP_function *c, void *data,
                                   double tolerance)
{
    return add(__func__, problem, false, &(flag_constraints){.one = c, .data = data, .count = 1},
               &tolerance);
}

FLAG_Error FLAG_NLP_add_equalities(FLAG_NLP *problem, unsigned m, FLAG_NLP_vector_function *h,
                                   void *data, const double *tolerances)
{
    return add(__func__, problem, true, &(flag_constraints){.many = h, .data = data, .count = m},
               tolerances);
}

FLAG_Error FLAG_NLP_add_inequalities(FLAG_NLP *problem, unsigned m, FLAG_NLP_vector_function *c,
                                     void *data, const double *tolerances)
{
    return add(__func__, problem, false, &(flag_constraints){.many = c, .data = data, .count = m},
               tolerances);
}

/* ---- Options ---- */

FLAG_Error FLAG_NLP_set_tolerance(FLAG_NLP *problem, double tolerance)
{
    flag_call call = {.name = __func__};
    if (!(tolerance > 0.0))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "tolerance is %g, not positive", tolerance);
    if (flag_check_nlp(&call, problem))
        problem->tolerance = tolerance;
    return call.error;
}

FLAG_Error FLAG_NLP_set_limit(FLAG_NLP *problem, FLAG_Dim iterations)
{
    flag_call call = {.name = __func__};
    if (flag_check_nlp(&call, problem))
        problem->limit = iterations;
    return call.error;
}

FLAG_Error FLAG_NLP_set_QR(FLAG_NLP *problem, FLAG_Error (*qr)(FLAG_Obj A, FLAG_Obj t))
{
    flag_call call = {.name = __func__};
    if (flag_check_nlp(&call, problem))
        problem->qr = qr != NULL ? qr : FLAG_QR;
    return call.error;
}

FLAG_Error FLAG_NLP_stop(FLAG_NLP *problem)
{
    flag_call call = {.name = __func__};
    if (flag_check_pointer(&call, "problem", problem))
        problem->is_stopped = true;
    return call.error;
}

/* ---- Results ---- */

double FLAG_NLP_get_figure(const FLAG_NLP *problem, FLAG_NLP_figure figure)
{
    flag_call call = {.name = __func__};
    if (figure < FLAG_NLP_ITERATIONS || figure > FLAG_NLP_OPTIMALITY)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "figure is %d, not a FLAG_NLP_figure", figure);
    return flag_check_pointer(&call, "problem", problem)
               ? problem->figures[figure - FLAG_NLP_ITERATIONS]
               : NAN;
}

FLAG_Error FLAG_NLP_get_multipliers(const FLAG_NLP *problem, double *lambda, double *mu, double *nu)
{
    flag_call call = {.name = __func__};
    if (!flag_check_nlp(&call, problem))
        return call.error;
    if (problem->multipliers == NULL)
        return flag_fail(FLAG_ERROR_ARGUMENT, __func__, "no solve has found any");
    double *const outputs[] = {lambda, mu, nu};
    const FLAG_Dim starts[] = {0, problem->equalities, problem->constraints,
                               problem->constraints + problem->n};
    for (int k = 0; k < 3; k++)
        if (outputs[k] != NULL)
            memcpy(outputs[k], problem->multipliers + starts[k],
                   (size_t)(starts[k + 1] - starts[k]) * sizeof(double));
    return FLAG_SUCCESS;
}

/* ---- Evaluating ---- */

void flag_nlp_tolerances(const FLAG_NLP *problem, double *tolerances)
{
    for (const flag_constraints *group = problem->groups; group != NULL; group = group->next) {
        memcpy(tolerances, group->tolerances, group->count * sizeof *tolerances);
        tolerances += group->count;
    }
}

void flag_nlp_evaluate(const FLAG_NLP *problem, const double *x, flag_point *point,
                       double *jacobian)
{
    const unsigned n = (unsigned)problem->n;
    point->f = problem->objective(n, x, jacobian != NULL ? point->g : NULL, problem->data);
    FLAG_Dim i = 0;
    for (const flag_constraints *group = problem->groups; group != NULL && !problem->is_stopped;
         i += group->count, group = group->next) {
        double *gradients = jacobian != NULL ? jacobian + i * n : NULL;
        if (group->one != NULL)
            point->c[i] = group->one(n, x, gradients, group->data);
        else
            group->many(group->count, point->c + i, n, x, gradients, group->data);
    }
}
