/* A stretch of small operations in one launch. One block copies the list to shared memory and runs
   the entries in order. Nearly each depends on the one before, so a barrier follows each. An
   entry's bits do not depend on the rest of its list. A list starts early, and so has its copy
   when the one ahead of it ends. */
#include "cuda/tile/chain.cuh"
#include "entry.cuh"
#include "steps.cuh"

namespace flag
{
namespace
{

template <class T>
FLAG_DEVICE void run(const Entry &entry, flag_failure *failure)
{
    switch (entry.kind) {
    case OP_AMAX:
        return reduce_elements<FirstLargest<T>>(entry.unpacked());
    case OP_NORM_FROB:
        return reduce_elements<SumOfSquares<T>>(entry.unpacked());
    case OP_GEMM:
        if (entry.c.n > 1)
            return add_rank_one<T>(entry.unpacked());
        return multiply_column<T, false>(entry.unpacked());
    case OP_TRMM:
        return multiply_column<T, true>(entry.unpacked());
    case OP_TRSM:
        return solve_column<T>(entry.unpacked());
    case OP_PERMUTE:
        return exchange_rows<T>(entry.unpacked(), failure);
    case OP_REFLECT:
        return reflect_columns<T>(entry.unpacked());
    case OP_QR:
        return make_reflector<T, 1>(entry.c.unpacked(), static_cast<T *>(entry.a.data));
    case OP_SQRT:
    case OP_TRINV:
    case OP_TTMM:
    case OP_CHECK:
        if (threadIdx.x == 0)
            update_scalar<T>(entry.unpacked(), failure);
        return;
    default:
        return map_elements<T>(entry.unpacked());
    }
}

template <class T>
__global__ void __launch_bounds__(LIST_THREADS, 1) list_kernel(const __grid_constant__ List list)
{
    constexpr int WORDS = sizeof(Entry) / sizeof(uint64_t);
    static_assert(MOST_LISTED * WORDS <= LIST_THREADS);
    __shared__ Entry entries[MOST_LISTED];
    if (threadIdx.x < list.count * WORDS)
        reinterpret_cast<uint64_t *>(entries)[threadIdx.x] =
            reinterpret_cast<const uint64_t *>(list.entries)[threadIdx.x];
    await_earlier_work();
    for (int k = 0; k < list.count; k++) {
        __syncthreads();
        run<T>(entries[k], list.failure);
    }
}

/* Triangles become lower ones, and the results of products get adjacent rows or one column. */
flag_op normal_form(const flag_op &given)
{
    if (given.kind == OP_TRSM || given.kind == OP_TRMM)
        return as_lower_solve(given);
    const flag_op op = as_general_product(given);
    if (op.kind != OP_GEMM || op.c.n == 1 || (op.c.m > 1 && !runs_along_rows(op.c)))
        return op;
    flag_op turned = op;
    turned.a = flag_transposed(op.b);
    turned.b = flag_transposed(op.a);
    turned.c = flag_transposed(op.c);
    turned.region = flag_region_transposed(op.region);
    return turned;
}

template <class T>
FLAG_Error launch(flag_device *device, const List &list)
{
    Link link = {1, LIST_THREADS, 0, early_start(device)};
    for (int k = 0; k < list.count; k++)
        if (list.entries[k].kind == OP_TRSM)
            link.shared_bytes = sizeof(Fetched<T>);
    return launch_link(device, list_kernel<T>, link, list);
}

} // namespace
} // namespace flag

/* Each change of type starts a launch. */
FLAG_Error flag_gpu_list(flag_device *device, const flag_op *ops, int count)
{
    using namespace flag;
    FLAG_Error error = FLAG_SUCCESS;
    for (int k = 0; k < count && error == FLAG_SUCCESS;) {
        const FLAG_Datatype type = flag_working_type(&ops[k]);
        List list = {};
        list.failure = flag_gpu_of(device)->failure;
        while (k < count && flag_working_type(&ops[k]) == type)
            list.entries[list.count++] = Entry::of(normal_form(ops[k++]));
        error = with_type(type, [&](auto t) { return launch<decltype(t)>(device, list); });
    }
    return error;
}
