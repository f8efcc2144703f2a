/* OP_PAD and OP_PICK, with a thread for each element of each member. Nothing is shared. */
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 256;

template <class T>
__global__ void __launch_bounds__(THREADS) members_kernel(const __grid_constant__ flag_op op)
{
    const FLAG_Dim e = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x, size = op.c.m * op.c.n;
    const FLAG_Dim k = e / size;
    if (k >= flag_member_count(op.c))
        return;
    const int number = element<int32_t>(flag_member(op.b, k), 0, 0);
    const bool flipped = runs_along_rows(op.c);
    const FLAG_Dim along = flipped ? op.c.n : op.c.m;
    const FLAG_Dim y = (e - k * size) / along, x = e - k * size - y * along;
    const FLAG_Dim i = flipped ? y : x, j = flipped ? x : y;
    T &c = element<T>(flag_member(op.c, k), i, j);
    if (op.kind == OP_PAD && i >= number)
        c = i == j ? make<T>(op.alpha.re) : T{};
    if (op.kind == OP_PICK && number >= 0 && flag_region_holds(op.region, i, j))
        c = (&element<T>(op.a, i, j))[number * op.block];
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_members(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const FLAG_Dim blocks = pieces(op->c.m * op->c.n * flag_member_count(op->c), THREADS);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, members_kernel<decltype(t)>, blocks, THREADS, *op);
    });
}
