/* Pinned staging: large copies between pageable memory and the GPU. The matrix is cut into loads,
   which several threads take in turn. Each thread has a pinned buffer of two halves, and packs or
   unpacks one while the other crosses the bus. All copies go to the device's stream, and so keep
   its order. */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "gpu.h"

enum { LOAD_BYTES = 2 << 20 };

/* For views that are stored by columns. CUDA takes a pitch only below 2 GiB. */
static cudaError_t copy_columns(flag_view from, flag_view to, enum cudaMemcpyKind kind,
                                cudaStream_t stream)
{
    const size_t element = (size_t)flag_type_size(to.type);
    const size_t column = (size_t)to.m * element;
    const size_t from_pitch = (size_t)flag_leading_dim(from) * element;
    const size_t to_pitch = (size_t)flag_leading_dim(to) * element;
    if (to.n == 1 || (from_pitch == column && to_pitch == column))
        return cudaMemcpyAsync(to.data, from.data, flag_dense_bytes(to), kind, stream);
    if (from_pitch < INT_MAX && to_pitch < INT_MAX)
        return cudaMemcpy2DAsync(to.data, to_pitch, from.data, from_pitch, column, (size_t)to.n,
                                 kind, stream);

    cudaError_t result = cudaSuccess;
    for (FLAG_Dim j = 0; j < to.n && result == cudaSuccess; j++)
        result =
            cudaMemcpyAsync(flag_address(to, 0, j), flag_address(from, 0, j), column, kind, stream);
    return result;
}

typedef struct crossing {
    const flag_device *device;
    flag_direction direction;
    flag_view host, resident;
    flag_region region;
    FLAG_Dim rows, columns; /* of a load */
    FLAG_Dim per_strip, loads;
    _Atomic FLAG_Dim next;
} crossing;

typedef struct worker {
    crossing *crossing;
    const flag_staging_buffer *buffer;
    pthread_t thread;
    cudaError_t result;
} worker;

/* A block of the matrix, as it lies in a half of the buffer. */
typedef struct load {
    FLAG_Dim top, left;
    flag_view packed;
} load;

/* Narrows rows *top to *end - 1 to those in which some of these columns meet the region. */
static void trim(flag_region region, FLAG_Dim left, FLAG_Dim width, FLAG_Dim *top, FLAG_Dim *end)
{
    *top = region == REGION_LOWER ? flag_max(*top, left) : *top;
    *end = region == REGION_UPPER ? flag_min(*end, left + width) : *end;
}

/* It is empty after the last. */
static load next_load(crossing *c, char *half)
{
    for (FLAG_Dim k = c->next++; k < c->loads; k = c->next++) {
        const FLAG_Dim left = k / c->per_strip * c->columns;
        const FLAG_Dim width = flag_min(c->columns, c->host.n - left);
        FLAG_Dim top = k % c->per_strip * c->rows, end = flag_min(top + c->rows, c->host.m);
        trim(c->region, left, width, &top, &end);
        if (top < end)
            return (load){top, left, flag_dense(half, c->host.type, end - top, width)};
    }
    return (load){0};
}

/* Between the matrix in host memory and the buffer. */
static void repack(const crossing *c, load l)
{
    for (FLAG_Dim j = 0; j < l.packed.n; j++) {
        FLAG_Dim top = l.top, end = l.top + l.packed.m;
        trim(c->region, l.left + j, 1, &top, &end);
        if (top >= end)
            continue;
        void *outside = flag_address(c->host, top, l.left + j);
        void *inside = flag_address(l.packed, top - l.top, j);
        memcpy(c->direction == UPLOAD ? inside : outside, c->direction == UPLOAD ? outside : inside,
               (size_t)((end - top) * flag_type_size(c->host.type)));
    }
}

static cudaError_t send_off(const crossing *c, load l, cudaEvent_t crossed)
{
    cudaStream_t stream = flag_gpu_of(c->device)->stream;
    const flag_view block = flag_block(c->resident, l.top, l.left, l.packed.m, l.packed.n);
    const cudaError_t result = c->direction == UPLOAD
                                   ? copy_columns(l.packed, block, cudaMemcpyHostToDevice, stream)
                                   : copy_columns(block, l.packed, cudaMemcpyDeviceToHost, stream);
    return result == cudaSuccess ? cudaEventRecord(crossed, stream) : result;
}

/* A half is free once its last load has crossed and, on the way down, has been unpacked. */
static void *work(void *argument)
{
    worker *f = argument;
    crossing *c = f->crossing;
    load afloat[2] = {0};
    f->result = cudaSetDevice(c->device->number);
    for (int half = 0; f->result == cudaSuccess; half = !half) {
        f->result = cudaEventSynchronize(f->buffer->crossed[half]);
        if (f->result != cudaSuccess)
            break;
        if (c->direction == DOWNLOAD)
            repack(c, afloat[half]);
        afloat[half] = next_load(c, f->buffer->memory + (size_t)half * LOAD_BYTES);
        if (c->direction == UPLOAD)
            repack(c, afloat[half]);
        if (afloat[half].packed.n > 0)
            f->result = send_off(c, afloat[half], f->buffer->crossed[half]);
        else if (afloat[!half].packed.n == 0)
            break;
    }
    return NULL;
}

/* ---- The threads ---- */

static cudaError_t open_buffer(flag_staging_buffer *buffer)
{
    cudaError_t result = cudaSuccess;
    for (int half = 0; half < 2 && result == cudaSuccess; half++)
        if (buffer->crossed[half] == NULL)
            result = cudaEventCreateWithFlags(&buffer->crossed[half], cudaEventDisableTiming);
    if (result == cudaSuccess && buffer->memory == NULL)
        result =
            cudaHostAlloc((void **)&buffer->memory, 2 * (size_t)LOAD_BYTES, cudaHostAllocDefault);
    return result;
}

void flag_gpu_close_staging(flag_gpu *gpu)
{
    for (flag_staging_buffer *buffer = gpu->staging; buffer < gpu->staging + MOST_STAGING_THREADS;
         buffer++) {
        if (buffer->memory != NULL)
            cudaFreeHost(buffer->memory);
        for (int half = 0; half < 2 && buffer->crossed[half] != NULL; half++)
            cudaEventDestroy(buffer->crossed[half]);
    }
}

/* The handle of the per-thread stream would mean another one to each of them. */
static int threads_for(const crossing *c)
{
    cpu_set_t cpus;
    if (flag_gpu_of(c->device)->stream == cudaStreamPerThread ||
        sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return 1;
    return (int)flag_min(flag_min(CPU_COUNT(&cpus), MOST_STAGING_THREADS), (c->loads + 1) / 2);
}

FLAG_Error flag_gpu_move_staged(flag_device *device, flag_direction direction, flag_view host,
                                flag_view resident, flag_region region)
{
    const FLAG_Dim elements = LOAD_BYTES / flag_type_size(host.type);
    crossing c = {device, direction, host, resident, region, .rows = flag_min(host.m, elements)};
    c.columns = elements / c.rows;
    c.per_strip = (host.m + c.rows - 1) / c.rows;
    c.loads = c.per_strip * ((host.n + c.columns - 1) / c.columns);

    /* The lanes take turns with one set of buffers. */
    flag_staging_buffer *buffers = flag_gpu_of(device->parent ? device->parent : device)->staging;
    worker workers[MOST_STAGING_THREADS] = {0};
    const int wanted = threads_for(&c);
    cudaError_t result = cudaSuccess;
    for (int k = 0; k < wanted && result == cudaSuccess; k++) {
        workers[k] = (worker){&c, &buffers[k], .result = cudaSuccess};
        result = open_buffer(&buffers[k]);
    }
    if (result != cudaSuccess || wanted < 1)
        return flag_gpu_check(device, result);

    /* The others take over the share of a thread that cannot start. */
    int started = 1;
    while (started < wanted &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);
    for (int k = 0; k < started; k++) {
        if (k > 0)
            pthread_join(workers[k].thread, NULL);
        result = result == cudaSuccess ? workers[k].result : result;
    }
    return flag_gpu_check(device, result);
}

/* CUDA stages pageable memory with one thread, which is several times slower than the bus. */
static bool needs_staging(flag_view host)
{
    struct cudaPointerAttributes place;
    return flag_dense_bytes(host) >= LARGE_MOVE_BYTES &&
           cudaPointerGetAttributes(&place, host.data) == cudaSuccess &&
           place.type == cudaMemoryTypeUnregistered;
}

FLAG_Error flag_gpu_move(flag_device *device, flag_direction direction, flag_view host,
                         flag_view resident)
{
    cudaStream_t stream = flag_gpu_of(device)->stream;
    const enum cudaMemcpyKind kind =
        direction == UPLOAD ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    const flag_view from = direction == UPLOAD ? host : resident;
    const flag_view to = direction == UPLOAD ? resident : host;
    if (flag_is_by_columns(resident) && needs_staging(host))
        return flag_gpu_move_staged(device, direction, host, resident, REGION_ALL);
    if (flag_is_by_columns(resident))
        return flag_gpu_check(device, copy_columns(from, to, kind, stream));

    /* A column with gaps is a row of one-element columns. */
    cudaError_t result = cudaSuccess;
    for (FLAG_Dim j = 0; j < to.n && result == cudaSuccess; j++)
        result = copy_columns(flag_transposed(flag_block(from, 0, j, to.m, 1)),
                              flag_transposed(flag_block(to, 0, j, to.m, 1)), kind, stream);
    return flag_gpu_check(device, result);
}
