/* FLAG between two kernels of your own. It works in your device memory and on your stream, so nothing
   is copied, and the CPU waits once, at the end. */
#include <cuda_runtime.h>
#include <flag.h>

constexpr int N = 1000, THREADS = 128, BLOCKS = (N + THREADS - 1) / THREADS;

/* Column j of the matrix min(i, j) + 1, and its sum, so that the solution is all ones. */
__global__ void fill(double *a, size_t ld, double *b)
{
    const int j = blockIdx.x * THREADS + threadIdx.x;
    if (j >= N)
        return;
    b[j] = 0;
    for (int i = 0; i < N; i++)
        b[j] += a[i + j * ld] = min(i, j) + 1;
}

__global__ void count_ones(const double *x, int *count)
{
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < N && fabs(x[i] - 1) < 1e-6)
        atomicAdd(count, 1);
}

int main()
{
    double *a = nullptr, *b = nullptr;
    int *count = nullptr, ones = 0;
    size_t pitch = 0;
    cudaStream_t stream = nullptr;
    if (cudaStreamCreate(&stream) || cudaMallocPitch(&a, &pitch, N * sizeof *a, N) ||
        cudaMalloc(&b, N * sizeof *b) || cudaMalloc(&count, sizeof *count)) {
        fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError()));
        return 1;
    }
    const size_t ld = pitch / sizeof *a;

    FLAG_Obj A, B;
    FLAG_Context *context = nullptr;
    FLAG_Context_create(FLAG_BACKEND_CUDA, -1, &context);
    FLAG_Set_context(context);
    FLAG_Set_stream(stream);
    FLAG_Set_async(true);
    FLAG_Obj_create_without_buffer(FLAG_DOUBLE, N, N, &A);
    FLAG_Obj_create_without_buffer(FLAG_DOUBLE, N, 1, &B);
    FLAG_Obj_attach_buffer(a, 1, ld, &A);
    FLAG_Obj_attach_buffer(b, 1, N, &B);

    fill<<<BLOCKS, THREADS, 0, stream>>>(a, ld, b);
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, A, B, B);
    cudaMemsetAsync(count, 0, sizeof *count, stream);
    count_ones<<<BLOCKS, THREADS, 0, stream>>>(b, count);
    cudaMemcpyAsync(&ones, count, sizeof ones, cudaMemcpyDeviceToHost, stream);

    const FLAG_Error error = FLAG_Sync();
    if (error == FLAG_SUCCESS)
        printf("%d of %d unknowns are 1\n", ones, N);
    else
        fprintf(stderr, "%s\n", FLAG_Status_message());

    /* The memory and the stream are yours, and must outlive their use by FLAG. */
    FLAG_Obj_free(&A);
    FLAG_Obj_free(&B);
    FLAG_Context_free(context);
    cudaFree(count);
    cudaFree(b);
    cudaFree(a);
    cudaStreamDestroy(stream);
    return error != FLAG_SUCCESS;
}

/* Output:
1000 of 1000 unknowns are 1
*/
