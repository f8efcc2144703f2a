/* QR a column at a time, as LAPACK's geqr2, on two streams. The pivot kernel brings one column up
   to date and makes its reflector, on the side stream. Meanwhile the update kernel applies the
   reflector before to the columns beyond, on the main one. In both, the threads along x share a
   column. */
#include "cuda/common/column.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = MOST_BLOCK_THREADS, USUAL_X = 64, USUAL_Y = 4, BATCH = 4;

/* Applies the reflector in the first column of `a` to column j, if there is one. */
template <class T>
FLAG_DEVICE void reflect(const flag_view &a, const T *tau, FLAG_Dim j)
{
    reflect_column<T, BATCH>(a, conj_if(true, widen(*tau)), a, j, blockDim.x);
}

template <class T>
__global__ void __launch_bounds__(MOST_THREADS)
    update_kernel(const flag_view a, const T *tau, int first)
{
    reflect(a, tau, first + FLAG_Dim(blockIdx.x) * blockDim.y + threadIdx.y);
}

/* `a` starts at the reflector before, if `earlier` has its tau. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS)
    pivot_kernel(const flag_view a, const T *earlier, T *tau)
{
    const int j = earlier != nullptr;
    if (j > 0)
        reflect(a, earlier, j);
    __syncthreads();
    make_reflector<T, BATCH>(flag_block(a, j, j, a.m - j, 1), tau);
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
    const auto from = [&](FLAG_Dim j) { return flag_block(a, j, j, a.m - j, a.n - j); };
    const auto tau = [&](FLAG_Dim j) {
        return j < 0 ? nullptr : static_cast<T *>(flag_address(op.a, j, 0));
    };

    Streams streams = {flag_gpu_of(device)};
    streams.record(Streams::MAIN);
    streams.follow_other(Streams::SIDE);
    for (FLAG_Dim j = 0; j < op.a.m; j++) {
        const bool is_last = j + 1 == op.a.m;
        const int first = is_last ? 1 : 2;
        streams.launch(Streams::SIDE, pivot_kernel<T>, 1, pivot_threads, from(flag_max(j - 1, 0)),
                       tau(j - 1), tau(j));
        streams.record(Streams::SIDE);
        if (!is_last)
            streams.follow_other(Streams::SIDE); /* the update before this step's */
        streams.follow_other(Streams::MAIN);
        streams.launch(Streams::MAIN, update_kernel<T>, pieces(a.n - j - first, threads.y), threads,
                       from(j), tau(j), first);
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
