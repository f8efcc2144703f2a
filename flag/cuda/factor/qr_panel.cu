/* The fused QR panel. */
#include "cuda/panel/householder.cuh"
#include "qr_gram.h"

namespace flag
{
namespace
{

template <class T, class Exchange>
__global__ void __launch_bounds__(PANEL_ROWS_PER_BLOCK, 1)
    qr_panel_kernel(const __grid_constant__ flag_op op, char *workspace, const bool *is_done)
{
    if (is_done != nullptr && *is_done)
        return;
    if constexpr (can_exchange<Exchange>)
        Factorer<T, Exchange>(op, workspace).run(products_in<T>(workspace));
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_qr_panel_unless(flag_device *device, const flag_op *op, const bool *is_done)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return launch_panel<sizeof(Shared<Wide<T>, GridExchange>)>(
            device, qr_panel_kernel<T, ClusterExchange>, qr_panel_kernel<T, GridExchange>, *op,
            static_cast<char *>(flag_gpu_of(device)->workspace), is_done);
    });
}

FLAG_Error flag_gpu_qr_panel(flag_device *device, const flag_op *op)
{
    return flag_gpu_qr_panel_unless(device, op, nullptr);
}
