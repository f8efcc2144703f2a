/* Scratch memory, which is taken and released in the order of a stream. It comes from one of CUDA's
   memory pools. A card that has none, such as a virtual one, keeps a list of blocks instead: a
   block that a lane has released is free for that lane's later work. */
#include "core/heap.h"
#include "gpu.h"

/* So that a strip of a tall system is not mapped anew. */
enum { RETAINED_BYTES = 192 << 20 };

typedef struct flag_scratch_block {
    struct flag_scratch_block *next;
    void *data;
    size_t bytes;
    const flag_gpu *released_by; /* NULL while it is in use */
    bool is_in_graph;            /* which may be replayed for as long as the context lives */
} block;

/* A device and the lane beside it share their scratch memory. */
static flag_scratch *scratch_of(const flag_device *device)
{
    return &flag_gpu_root(device)->scratch;
}

/* Frees the idle blocks beyond the newest `retained` bytes. cudaFree waits for their last use. */
static void trim(flag_scratch *scratch, size_t retained, bool with_graphs)
{
    for (block **link = &scratch->blocks; *link != NULL;) {
        block *b = *link;
        const bool is_idle = b->released_by != NULL && (with_graphs || !b->is_in_graph);
        if (is_idle && b->bytes > retained) {
            *link = b->next;
            cudaFree(b->data);
            flag_heap_release(b);
        } else {
            retained -= is_idle ? b->bytes : 0;
            link = &b->next;
        }
    }
}

/* cudaMalloc is no work on a stream, but a capture forbids it unless the thread says so. */
static cudaError_t add_block(flag_scratch *scratch, size_t bytes, bool is_capturing)
{
    block *b = flag_heap_allocate(sizeof *b);
    if (b == NULL)
        return cudaErrorMemoryAllocation;
    *b = (block){.next = scratch->blocks, .bytes = bytes};
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t result = cudaMalloc(&b->data, bytes);
    if (result == cudaErrorMemoryAllocation && !is_capturing) {
        (void)cudaGetLastError();
        trim(scratch, 0, false);
        b->next = scratch->blocks;
        result = cudaMalloc(&b->data, bytes);
    }
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (result == cudaSuccess)
        scratch->blocks = b;
    else
        flag_heap_release(b);
    return result;
}

static cudaError_t take_block(flag_scratch *scratch, const flag_gpu *lane, size_t bytes,
                              void **data)
{
    const bool is_capturing = flag_gpu_is_capturing(lane->stream);
    block *best = NULL;
    for (block *b = scratch->blocks; b != NULL; b = b->next)
        if (b->released_by == lane && b->bytes >= bytes && (best == NULL || b->bytes < best->bytes))
            best = b;
    if (best == NULL) {
        const cudaError_t result = add_block(scratch, bytes, is_capturing);
        if (result != cudaSuccess)
            return result;
        best = scratch->blocks;
    }
    best->released_by = NULL;
    best->is_in_graph |= is_capturing;
    *data = best->data;
    return cudaSuccess;
}

/* Neither lane may wait for the other to release memory. */
cudaError_t flag_gpu_open_scratch(const flag_device *device)
{
    if (!flag_gpu_of(device)->has.memory_pools)
        return cudaSuccess;
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {cudaMemLocationTypeDevice, device->number}};
    cudaMemPool_t *pool = &scratch_of(device)->pool;
    uint64_t retained = RETAINED_BYTES;
    int may_wait = false;

    cudaError_t result = cudaMemPoolCreate(pool, &properties);
    if (result == cudaSuccess)
        result = cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &retained);
    if (result == cudaSuccess)
        result =
            cudaMemPoolSetAttribute(*pool, cudaMemPoolReuseAllowInternalDependencies, &may_wait);
    return result;
}

void flag_gpu_close_scratch(const flag_device *device)
{
    flag_scratch *scratch = scratch_of(device);
    if (scratch->pool != NULL)
        cudaMemPoolDestroy(scratch->pool);
    trim(scratch, 0, true);
}

cudaError_t flag_gpu_take_scratch(const flag_device *device, size_t bytes, void **data)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    flag_scratch *scratch = scratch_of(device);
    return scratch->pool != NULL ? cudaMallocFromPoolAsync(data, bytes, scratch->pool, gpu->stream)
                                 : take_block(scratch, gpu, bytes, data);
}

void flag_gpu_release_scratch(const flag_device *device, void *data)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const flag_scratch *scratch = scratch_of(device);
    if (scratch->pool != NULL)
        cudaFreeAsync(data, gpu->stream);
    for (block *b = scratch->blocks; b != NULL; b = b->next)
        if (b->data == data)
            b->released_by = gpu;
}

void flag_gpu_trim_scratch(const flag_device *device)
{
    trim(scratch_of(device), RETAINED_BYTES, false);
}
