/* The host backend's table, memory and status. */
#include <stdio.h>
#include <time.h>

#include "core/heap.h"
#include "host.h"
#include "schedule/run.h"

enum { LEAF_SIZE = 256 };

/* Under libflame, BLIS may read a vector register's worth beyond a matrix. */
enum { OVERREAD_BYTES = 64 };

typedef struct cpu {
    flag_failure first;
    void *workspace;
    size_t workspace_bytes;
} cpu;

static cpu *cpu_of(const flag_device *device)
{
    return device->state;
}

static FLAG_Error open_cpu(flag_device *device)
{
    if (device->parent != NULL) {
        device->state = device->parent->state;
        return FLAG_SUCCESS;
    }
    cpu *state = flag_heap_allocate(sizeof *state);
    if (state == NULL) {
        device->fault = "out of memory";
        return FLAG_ERROR_MEMORY;
    }
    *state = (cpu){.first = {.code = FLAG_SUCCESS}};
    device->state = state;
    device->leaf_size = LEAF_SIZE;
    snprintf(device->name, sizeof device->name, "CPU");
    snprintf(device->libraries, sizeof device->libraries, "BLIS %s, libflame",
             flag_host_blis_version());
    return FLAG_SUCCESS;
}

static void close_cpu(flag_device *device)
{
    if (device->parent == NULL) {
        flag_heap_release(cpu_of(device)->workspace);
        flag_heap_release(device->state);
    }
}

void *flag_host_workspace(flag_device *device, size_t bytes)
{
    cpu *state = cpu_of(device);
    if (bytes > state->workspace_bytes) {
        flag_heap_release(state->workspace);
        state->workspace =
            flag_heap_can_hold(bytes) ? flag_heap_allocate(bytes + OVERREAD_BYTES) : NULL;
        state->workspace_bytes = state->workspace != NULL ? bytes : 0;
    }
    return state->workspace;
}

static FLAG_Error activate(flag_device *device)
{
    (void)device;
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_run(flag_device *device, const flag_op *op)
{
    flag_device direct = *device;
    direct.backend = &flag_host_backend;
    const FLAG_Error error = flag_dispatch(&direct, op);
    device->fault = direct.fault;
    return error;
}

flag_failure *flag_host_failure(flag_device *device)
{
    return &cpu_of(device)->first;
}

void flag_host_record(flag_device *device, FLAG_Error code, FLAG_Dim column)
{
    flag_failure *first = &cpu_of(device)->first;
    if (first->code == FLAG_SUCCESS)
        *first = (flag_failure){.code = code, .column = column};
}

static FLAG_Error take_failure(flag_device *device, flag_failure *failure)
{
    flag_failure *first = &cpu_of(device)->first;
    *failure = *first;
    *first = (flag_failure){.code = FLAG_SUCCESS};
    return FLAG_SUCCESS;
}

static FLAG_Error set_stream(flag_device *device, void *stream)
{
    device->fault = "the host backend has no streams";
    return stream == NULL ? FLAG_SUCCESS : FLAG_ERROR_ARGUMENT;
}

static void *get_stream(const flag_device *device)
{
    (void)device;
    return NULL;
}

/* Work is done by the time it is queued, so lanes have nothing to wait for. */
static FLAG_Error signal_done(flag_device *device, int signal)
{
    (void)device, (void)signal;
    return FLAG_SUCCESS;
}

static FLAG_Error await_done(flag_device *device, const flag_device *other, int signal)
{
    (void)other;
    return signal_done(device, signal);
}

static void *allocate(flag_device *device, flag_memory memory, size_t bytes)
{
    (void)device, (void)memory;
    return flag_heap_can_hold(bytes) ? flag_heap_allocate(bytes) : NULL;
}

static void release(flag_device *device, flag_memory memory, void *data)
{
    (void)device, (void)memory;
    flag_heap_release(data);
}

static FLAG_Error measure(flag_device *device, size_t *free_bytes, size_t *total_bytes)
{
    (void)device;
    *free_bytes = flag_heap_available();
    *total_bytes = flag_heap_total();
    return FLAG_SUCCESS;
}

static int locate(const void *data)
{
    (void)data;
    return DEVICE_HOST;
}

static FLAG_Error move(flag_device *device, flag_direction direction, flag_view host,
                       flag_view resident)
{
    const flag_op copy = {.kind = OP_COPY,
                          .a = direction == UPLOAD ? host : resident,
                          .c = direction == UPLOAD ? resident : host};
    return flag_host_map(device, &copy);
}

static bool mark(flag_device *device, flag_mark *now)
{
    (void)device;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    now->seconds = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    return true;
}

static double elapsed(flag_mark from, flag_mark to)
{
    return to.seconds - from.seconds;
}

static void unmark(flag_mark stamp)
{
    (void)stamp;
}

static void annotate(const char *name)
{
    (void)name;
}

const flag_backend flag_host_backend = {
    .id = FLAG_BACKEND_HOST,
    .name = "host",

    .open = open_cpu,
    .close = close_cpu,
    .activate = activate,
    .wait = take_failure,
    .set_stream = set_stream,
    .get_stream = get_stream,

    .signal = signal_done,
    .await = await_done,

    .allocate = allocate,
    .release = release,
    .measure = measure,
    .locate = locate,
    .move = move,

    .mark = mark,
    .elapsed = elapsed,
    .unmark = unmark,
    .annotate = annotate,

    .map = flag_host_map,
    .convert = flag_host_convert,
    .reduce = flag_host_reduce,

    .gemm = flag_host_product,
    .symm = flag_host_product,
    .syrk = flag_host_product,
    .syr2k = flag_host_product,
    .trmm = flag_host_product,
    .trsm = flag_host_trsm,

    .sqrt = flag_host_sqrt,
    .chol = flag_host_triangle,
    .trinv = flag_host_trinv,
    .ttmm = flag_host_triangle,
    .lu = flag_host_lu,
    .qr = flag_host_qr,
    .qr_steps = flag_host_qr_steps,
    .norms = flag_host_norms,
    .permute = flag_host_permute,
    .check = flag_host_check,
    .guard = flag_host_guard,

    .band_map = flag_host_band_map,
    .band_reduce = flag_host_band_reduce,
    .band_gemm = flag_host_band_gemm,
    .band_factor = flag_host_band_factor,
    .band_sweep = flag_host_band_sweep,
    .band_unswap = flag_host_band_unswap,
    .band_solve = flag_host_band_solve,
    .fuses_band = flag_host_fuses_band,

    .batch = flag_host_batch,

    .simplex = flag_host_simplex,
    .stepwise = flag_host_stepwise,
    .cg = flag_host_cg,
    .teach = flag_host_teach,
};
