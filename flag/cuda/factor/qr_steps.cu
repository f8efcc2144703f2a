/* QR a column at a time, as LAPACK's geqr2, on two streams. The pivot kernel brings a few columns
   up to date and makes their reflectors, on the side stream. Meanwhile the update kernel applies
   the reflectors before to the columns beyond, on the main one. A launch and its events take longer
   than a step does, so each launch takes several steps, one after the other. */
#include "cuda/common/column.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = MOST_BLOCK_THREADS, USUAL_X = 64, USUAL_Y = 4, BATCH = 4;
constexpr int STEPS = 4; /* in a launch */

/* Applies reflector k of `a` to column j, if there is one, with `width` threads. */
template <class T>
FLAG_DEVICE void reflect(const flag_view &a, const flag_view &tau, int k, FLAG_Dim j, int width)
{
    const flag_view rest = flag_block(a, k, k, a.m - k, a.n - k);
    reflect_column<T, BATCH>(rest, conj_if(true, load<T>(tau, k, 0)), rest, j - k, width);
    __syncthreads();
}

/* The threads along x share a column, from number `first` on. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS)
    update_kernel(const flag_view a, const flag_view tau, FLAG_Dim first)
{
    for (int k = 0; k < tau.m; k++)
        reflect<T>(a, tau, k, first + FLAG_Dim(blockIdx.x) * blockDim.y + threadIdx.y, blockDim.x);
}

/* The first `made` columns of `a` hold their reflectors, and the others get theirs. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS)
    pivot_kernel(const flag_view a, const flag_view tau, int made)
{
    const int width = blockDim.x / STEPS, own = threadIdx.x / width;
    for (int k = 0; k < a.n; k++) {
        if (k >= made) {
            make_reflector<T, BATCH>(flag_block(a, k, k, a.m - k, 1), &element<T>(tau, k, 0));
            __syncthreads();
        }
        if (k + 1 < a.n)
            reflect<T>(a, tau, k, max(k + 1, made) + own, width);
    }
}

/* Each stream records its progress in an event of its own. After an error, nothing more is queued.
 */
struct Streams {
    enum Name { MAIN, SIDE };

    const flag_gpu *gpu;
    cudaError_t result = cudaSuccess;

    cudaStream_t stream(Name name) const
    {
        return name == MAIN ? gpu->stream : gpu->side_stream;
    }

    void record(Name name)
    {
        if (result == cudaSuccess)
            result = cudaEventRecord(gpu->progress[name], stream(name));
    }

    void follow_other(Name name)
    {
        if (result == cudaSuccess)
            result = cudaStreamWaitEvent(stream(name), gpu->progress[1 - name], 0);
    }

    template <class... Parameters, class... Arguments>
    void launch(Name name, void (*kernel)(Parameters...), FLAG_Dim blocks, dim3 threads,
                Arguments... arguments)
    {
        const cudaLaunchConfig_t config = {dim3(blocks), threads, 0, stream(name), nullptr, 0};
        if (result == cudaSuccess && blocks > 0)
            result = cudaLaunchKernelEx(&config, kernel, arguments...);
    }
};

template <class T>
FLAG_Error run_steps(flag_device *device, const flag_op &op)
{
    const flag_view a = op.c;
    const int *shape = device->thread_block;
    const dim3 threads = shape[0] > 0 ? dim3(shape[0], shape[1]) : dim3(USUAL_X, USUAL_Y);
    const int pivot_threads = a.m <= MOST_THREADS ? MOST_THREADS / BATCH : MOST_THREADS;
    const auto columns = [&](FLAG_Dim from, FLAG_Dim to) {
        return flag_block(a, from, from, a.m - from, to - from);
    };
    const auto tau = [&](FLAG_Dim from, FLAG_Dim to) {
        return flag_block(op.a, from, 0, to - from, 1);
    };

    Streams streams = {flag_gpu_of(device)};
    streams.record(Streams::MAIN);
    streams.follow_other(Streams::SIDE);
    for (FLAG_Dim j = 0; j < op.a.m; j += STEPS) {
        const FLAG_Dim before = flag_max(j - STEPS, 0), end = flag_min(j + STEPS, op.a.m),
                       beyond = flag_min(end + STEPS, op.a.m);
        streams.launch(Streams::SIDE, pivot_kernel<T>, 1, pivot_threads, columns(before, end),
                       tau(before, end), int(j - before));
        streams.record(Streams::SIDE);
        if (end < op.a.m)
            streams.follow_other(Streams::SIDE); /* the update before this one */
        streams.follow_other(Streams::MAIN);
        streams.launch(Streams::MAIN, update_kernel<T>, pieces(a.n - beyond, threads.y), threads,
                       columns(j, a.n), tau(j, end), beyond - j);
        streams.record(Streams::MAIN);
    }
    return flag_gpu_check(device, streams.result);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_qr_steps(flag_device *device, const flag_op *op)
{
    return flag::with_type(op->c.type,
                           [&](auto t) { return flag::run_steps<decltype(t)>(device, *op); });
}
