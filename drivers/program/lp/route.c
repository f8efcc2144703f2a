#include "route.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/command.h"

const Choice matrices_names[] = {
    {"auto", MATRICES_AUTO}, {"sparse", MATRICES_SPARSE}, {"dense", MATRICES_DENSE}, {0}};

/* ---- Costs. They are in seconds, as on an H100 and a server's core of middling speed, but come
   from counts alone: no clock decides, so that each run gives the same bits. ---- */

/* An iteration takes a fixed time, and one for each of the other things. */
typedef struct Rates {
    struct {
        double fixed, flop;
    } sparse;
    struct {
        double fixed, row, column, element_of_basis, element_of_matrix;
    } dense;
} Rates;

static const Rates HOST_RATES = {{0, 1.1e-9}, {6e-5, 0, 1.6e-8, 3.4e-9, 4e-10}};
static const Rates GPU_RATES = {{1e-3, 3e-9}, {2e-4, 2.1e-7, 9e-9, 0, 3e-12}};

static const double GPU_START = 0.4;

/* In iterations: what setting up dense matrices takes, and the least that are taken to be left. */
static const double SETUP = 40, LEAST_LEFT = 100;

/* For each column that a basis can hold. */
static const double USUAL_ITERATIONS = 3;

static double sparse_cost(bool on_gpu, double flops)
{
    const Rates *const r = on_gpu ? &GPU_RATES : &HOST_RATES;
    return r->sparse.fixed + r->sparse.flop * flops;
}

static double dense_cost(bool on_gpu, const Model *model)
{
    const Rates *const r = on_gpu ? &GPU_RATES : &HOST_RATES;
    const double m = (double)model->m, n = (double)model->n;
    return r->dense.fixed + r->dense.row * m + r->dense.column * n +
           r->dense.element_of_basis * m * m + r->dense.element_of_matrix * m * n;
}

/* The usual number, but at least as many again as there have been. */
static double iterations_left(const Route *route)
{
    const double usual = USUAL_ITERATIONS * fmin((double)route->model->m, (double)route->model->n);
    const double past = (double)route->iterations;
    return fmax(fmax(usual - past, past), LEAST_LEFT);
}

static double gain(const Route *route, Change change)
{
    const double cost = dense_cost(change == TO_GPU || route->is_on_gpu, route->model);
    const double outlay = SETUP * cost + (change == TO_GPU ? GPU_START : 0);
    return route->is_open[change] ? iterations_left(route) * (route->cost - cost) - outlay : 0;
}

static Change best_change(const Route *route)
{
    return gain(route, TO_GPU) > gain(route, TO_DENSE) ? TO_GPU : TO_DENSE;
}

static bool is_best(const Route *route)
{
    return gain(route, best_change(route)) <= 0;
}

bool route_review(Route *route, FLAG_Dim iterations, double sparse_flops)
{
    const double steps = (double)(iterations - route->iterations);
    if (route->storage == MATRICES_SPARSE)
        route->cost = sparse_cost(route->is_on_gpu, (sparse_flops - route->sparse_flops) / steps);
    route->iterations = iterations;
    route->sparse_flops = sparse_flops;
    return is_best(route);
}

/* ---- Memory ---- */

/* Four matrices as large as a basis, the border of its update, and the scaled A. */
static double dense_bytes(const Model *model)
{
    return (double)model->m * (4.5 * (double)model->m + (double)model->n) * sizeof(double);
}

static size_t free_bytes(void)
{
    size_t bytes = 0;
    require(FLAG_Get_memory(&bytes, NULL));
    return bytes;
}

static bool fits_dense(const Model *model)
{
    return dense_bytes(model) <= (double)free_bytes();
}

/* ---- Changes ---- */

static bool start_gpu(Route *route)
{
    if (FLAG_Context_create(FLAG_BACKEND_CUDA, -1, &route->gpu) != FLAG_SUCCESS) {
        FLAG_Status_clear();
        return false;
    }
    require(FLAG_Set_context(route->gpu));
    if (!fits_dense(route->model))
        route_end(route);
    return route->gpu != NULL;
}

static void take_dense(Route *route)
{
    route->storage = MATRICES_DENSE;
    route->is_on_gpu = uses_gpu();
    route->is_open[TO_DENSE] = false;
    route->cost = dense_cost(route->is_on_gpu, route->model);
}

/* Each change gets one try. Returns whether one was made. */
static bool improve(Route *route)
{
    while (!is_best(route)) {
        const Change change = best_change(route);
        route->is_open[change] = false;
        if (change == TO_GPU ? start_gpu(route) : fits_dense(route->model)) {
            take_dense(route);
            return true;
        }
    }
    return false;
}

static void announce(const Route *route, const char *start)
{
    say("%s %s matrices and the %s backend (%s)", start,
        choice_name(route->storage, matrices_names), FLAG_Get_info(FLAG_INFO_BACKEND),
        FLAG_Get_info(FLAG_INFO_DEVICE));
}

void route_change(Route *route)
{
    char start[64];
    snprintf(start, sizeof start, "from iteration %lld on, using", (long long)route->iterations);
    if (improve(route))
        announce(route, start);
}

/* ---- The start ---- */

static bool is_backend_open(void)
{
    const char *const name = getenv("FLAG_BACKEND");
    return !name || !*name || strcmp(name, "auto") == 0;
}

Route route_start(const Arguments *arguments, Matrices asked, const Model *model)
{
    const bool may_be_dense = asked != MATRICES_SPARSE && model->m <= FLAG_SIMPLEX_MOST_ROWS;
    if (asked == MATRICES_DENSE && !may_be_dense)
        refuse("--storage dense allows %d rows, and the program has %lld", FLAG_SIMPLEX_MOST_ROWS,
               (long long)model->m);
    command_pass_backend(arguments);
    const bool is_open = is_backend_open();
    Arguments settled = *arguments;
    if (is_open)
        settled.backend = "host";
    command_start(&settled, false);

    Route route = {.model = model,
                   .storage = MATRICES_SPARSE,
                   .is_on_gpu = uses_gpu(),
                   .cost = sparse_cost(uses_gpu(), 2.0 * (double)model->nonzeros),
                   .is_open = {[TO_DENSE] = may_be_dense, [TO_GPU] = may_be_dense && is_open}};
    if (asked == MATRICES_DENSE)
        take_dense(&route);
    improve(&route);
    if (asked == MATRICES_DENSE && !fits_dense(model))
        refuse("--storage dense needs about %.0f bytes, and %zu bytes are free", dense_bytes(model),
               free_bytes());
    if (is_open)
        announce(&route, "using");
    return route;
}

void route_end(Route *route)
{
    if (route->gpu != NULL)
        require(FLAG_Context_free(route->gpu));
    route->gpu = NULL;
}
