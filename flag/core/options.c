/* The options and queries of the current context. */
#include <string.h>

#include "call.h"
#include "constant.h"
#include "context.h"

FLAG_Error FLAG_Set_strategy(FLAG_Strategy strategy)
{
    flag_call call = flag_call_begin(__func__);
    if (FLAG_CHECK_CONSTANT(&call, strategy, FLAG_STRATEGY_DEVICE, FLAG_STRATEGY_IMP2)) {
        call.context->strategy = strategy;
        call.context->strategy_is_set = true;
    }
    return call.error;
}

FLAG_Strategy FLAG_Get_strategy(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? context->strategy : FLAG_STRATEGY_DEVICE;
}

FLAG_Error FLAG_Set_kernels(FLAG_Kernels kernels)
{
    flag_call call = flag_call_begin(__func__);
    if (FLAG_CHECK_CONSTANT(&call, kernels, FLAG_KERNELS_AUTO, FLAG_KERNELS_PORTABLE)) {
        flag_plan_settle(call.context);
        call.context->device.kernels = kernels;
    }
    return call.error;
}

FLAG_Kernels FLAG_Get_kernels(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? context->device.kernels : FLAG_KERNELS_AUTO;
}

static bool is_thread_block(int x, int y)
{
    enum { WARP = 32, MOST_THREADS = 1024 };
    return x > 0 && y > 0 && (x & (x - 1)) == 0 && y <= MOST_THREADS / x && x * y % WARP == 0;
}

FLAG_Error FLAG_Set_thread_block(int x, int y)
{
    flag_call call = flag_call_begin(__func__);
    if ((x != 0 || y != 0) && !is_thread_block(x, y))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "x must be a power of two, and x y a multiple of 32 up to 1024, "
                       "but x is %d and y is %d",
                       x, y);
    if (flag_ok(&call)) {
        flag_plan_settle(call.context);
        call.context->device.thread_block[0] = x;
        call.context->device.thread_block[1] = y;
    }
    return call.error;
}

FLAG_Error FLAG_Get_thread_block(int *x, int *y)
{
    const flag_call call = flag_call_begin(__func__);
    if (x != NULL)
        *x = flag_ok(&call) ? call.context->device.thread_block[0] : 0;
    if (y != NULL)
        *y = flag_ok(&call) ? call.context->device.thread_block[1] : 0;
    return call.error;
}

FLAG_Error FLAG_Set_CG_kernels(FLAG_CG_gemv gemv, FLAG_CG_dot dot, int threads)
{
    enum { MOST_THREADS = 1024 };
    flag_call call = flag_call_begin(__func__);
    if (FLAG_CHECK_CONSTANT(&call, gemv, FLAG_CG_GEMV_FUSED, FLAG_CG_GEMV_SHARED) &&
        gemv != FLAG_CG_GEMV_FUSED) {
        FLAG_CHECK_CONSTANT(&call, dot, FLAG_CG_DOT_BLAS, FLAG_CG_DOT_REDUCED);
        if (threads < 1 || threads > MOST_THREADS)
            flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "threads is %d, not from 1 to %d", threads,
                           MOST_THREADS);
    }
    if (flag_ok(&call))
        call.context->cg_kernels = (flag_cg_kernels){gemv, dot, threads};
    return call.error;
}

FLAG_Error FLAG_Set_lookahead(bool lookahead)
{
    const flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call)) {
        flag_plan_settle(call.context);
        call.context->plan.enabled = lookahead;
        call.context->lookahead_is_set = true;
    }
    return call.error;
}

bool FLAG_Get_lookahead(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return context == NULL || context->plan.enabled;
}

FLAG_Error FLAG_Set_async(bool async)
{
    const flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call))
        call.context->async = async;
    return call.error;
}

bool FLAG_Get_async(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return context != NULL && context->async;
}

FLAG_Error FLAG_Set_stream(void *stream)
{
    flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call)) {
        flag_device *device = &call.context->device;
        flag_plan_settle(call.context);
        flag_check_backend(&call, device, device->backend->set_stream(device, stream));
    }
    return call.error;
}

void *FLAG_Get_stream(void)
{
    FLAG_Context *context = FLAG_Get_context();
    if (context == NULL)
        return NULL;
    context->device.backend->activate(&context->device);
    flag_plan_settle(context);
    return context->device.backend->get_stream(&context->device);
}

FLAG_Error FLAG_Set_seed(uint64_t seed)
{
    const flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call)) {
        call.context->seed = seed;
        call.context->random_matrices = 0;
    }
    return call.error;
}

FLAG_Backend FLAG_Get_backend(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? context->device.backend->id : FLAG_BACKEND_AUTO;
}

const char *FLAG_Get_info(FLAG_Info what)
{
    if (what == FLAG_INFO_VERSION)
        return FLAG_VERSION;

    flag_call call = flag_call_begin(__func__);
    if (!FLAG_CHECK_CONSTANT(&call, what, FLAG_INFO_VERSION, FLAG_INFO_TUNING_WARNING))
        return "";
    const flag_device *device = &call.context->device;
    switch (what) {
    case FLAG_INFO_BACKEND:
        return device->backend->name;
    case FLAG_INFO_REASON:
        return call.context->reason;
    case FLAG_INFO_DEVICE:
        return device->name;
    case FLAG_INFO_TUNING:
        return call.context->tuning.path;
    case FLAG_INFO_TUNING_WARNING:
        return call.context->tuning.warning.message;
    default:
        return device->libraries;
    }
}

bool FLAG_Has_fast_double(void)
{
    const flag_call call = flag_call_begin(__func__);
    return flag_ok(&call) && !call.context->device.advice.has_slow_double;
}

FLAG_Error FLAG_Get_memory(size_t *free_bytes, size_t *total_bytes)
{
    flag_call call = flag_call_begin(__func__);
    size_t available = 0;
    size_t total = 0;
    if (flag_ok(&call)) {
        flag_device *device = &call.context->device;
        flag_check_backend(&call, device, device->backend->measure(device, &available, &total));
    }
    if (free_bytes != NULL)
        *free_bytes = available;
    if (total_bytes != NULL)
        *total_bytes = total;
    return call.error;
}

/* It leaves the device alone, and so answers after a fault there too. */
int64_t FLAG_Get_count(FLAG_Counter counter)
{
    flag_call call = {.name = __func__, .context = FLAG_Get_context()};
    if (call.context == NULL)
        call = flag_call_begin(__func__);
    if (!FLAG_CHECK_CONSTANT(&call, counter, FLAG_COUNT_UPLOADS, FLAG_COUNT_BYTES_DOWN))
        return 0;
    return call.context->counts[counter - FLAG_COUNT_UPLOADS];
}

FLAG_Error FLAG_Reset_counts(void)
{
    const flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call))
        memset(call.context->counts, 0, sizeof call.context->counts);
    return call.error;
}
