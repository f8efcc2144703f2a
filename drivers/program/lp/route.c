#include "route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/command.h"

const Choice matrices_names[] = {
    {"auto", MATRICES_AUTO}, {"sparse", MATRICES_SPARSE}, {"dense", MATRICES_DENSE}, {0}};

/* The share of nonzeros in m x max(m, n) from which dense matrices are the faster: on the host, and
   on a GPU against sparse ones on the host. */
static const double HOST_SHARE = 0.2, GPU_SHARE = 0.005;

/* A GPU takes half a second to start, and a third of a millisecond for the least iteration. The
   host is faster with fewer nonzeros than this, or fewer dense elements in A and a basis. */
static const double GPU_NONZEROS = 5e4, GPU_ELEMENTS = 7e5;

/* Up to here a GPU solves with dense factors about as fast as with the sparsest ones. */
enum { GPU_DENSE_ROWS = 2000 };

/* A solution takes four matrices as large as a basis, and A three times: as it is given, as it is
   scaled, and in host memory. */
static double dense_bytes(const Model *model)
{
    return (double)model->m * (double)(4 * model->m + (uses_gpu() ? 2 : 3) * model->n) *
           sizeof(double);
}

static bool suits_dense(const Model *model, bool on_gpu)
{
    const double m = (double)model->m, n = (double)model->n;
    return (double)model->nonzeros > (on_gpu ? GPU_SHARE : HOST_SHARE) * m * fmax(m, n) &&
           model->m <= FLAG_SIMPLEX_MOST_ROWS;
}

/* With sparse matrices it never does. */
static bool suits_gpu(const Model *model, Matrices asked)
{
    const bool is_dense = asked == MATRICES_AUTO
                              ? suits_dense(model, true) && (double)model->nonzeros > GPU_NONZEROS
                              : asked == MATRICES_DENSE;
    return is_dense && (double)model->m * (double)(model->m + model->n) > GPU_ELEMENTS;
}

static bool is_backend_open(void)
{
    const char *const name = getenv("FLAG_BACKEND");
    return !name || !*name || strcmp(name, "auto") == 0;
}

static size_t free_bytes(void)
{
    size_t bytes = 0;
    require(FLAG_Get_memory(&bytes, NULL));
    return bytes;
}

static void check_dense(const Model *model)
{
    if (model->m > FLAG_SIMPLEX_MOST_ROWS)
        refuse("--storage dense allows %d rows, and the program has %lld", FLAG_SIMPLEX_MOST_ROWS,
               (long long)model->m);
    if (dense_bytes(model) > (double)free_bytes())
        refuse("--storage dense needs at least %.0f bytes, and %zu bytes are free",
               dense_bytes(model), free_bytes());
}

/* For the backend that runs. */
static Matrices best_storage(const Model *model)
{
    const bool is_dense = uses_gpu() ? model->m <= GPU_DENSE_ROWS || suits_dense(model, true)
                                     : suits_dense(model, false);
    return is_dense && dense_bytes(model) <= (double)free_bytes() ? MATRICES_DENSE
                                                                  : MATRICES_SPARSE;
}

Matrices route_start(const Arguments *arguments, Matrices asked, const Model *model)
{
    command_pass_backend(arguments);
    const bool is_open = is_backend_open(), prefers_host = is_open && !suits_gpu(model, asked);
    Arguments settled = *arguments;
    if (prefers_host)
        settled.backend = "host";
    command_start(&settled, false);

    if (asked == MATRICES_DENSE)
        check_dense(model);
    const Matrices storage = asked == MATRICES_AUTO ? best_storage(model) : asked;
    if (is_open)
        say("using %s matrices and the %s backend (%s): %s", choice_name(storage, matrices_names),
            FLAG_Get_info(FLAG_INFO_BACKEND), FLAG_Get_info(FLAG_INFO_DEVICE),
            prefers_host ? "a GPU would not be faster on this program"
                         : FLAG_Get_info(FLAG_INFO_REASON));
    return storage;
}
