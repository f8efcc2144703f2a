/* The life of contexts, and the choice of a backend. */
#include <stdlib.h>
#include <string.h>

#include "context.h"
#include "heap.h"

static _Thread_local FLAG_Context *initial; /* the one that FLAG_Init made */
static _Thread_local int64_t initial_users;

static FLAG_Error open_device(flag_device *device, const flag_backend *backend, int number)
{
    *device = (flag_device){.backend = backend, .number = number, .kernels = FLAG_KERNELS_AUTO};
    return backend->open(device);
}

static FLAG_Error open_gpu(flag_device *device, int number)
{
#ifdef FLAG_WITH_CUDA
    return open_device(device, &flag_cuda_backend, number);
#else
    (void)number;
    device->fault = "FLAG was built without CUDA";
    return FLAG_ERROR_BACKEND;
#endif
}

/* Opens the backend that `wanted` asks for, and notes why. A GPU that is there but has no memory
   left is an error, not a reason to run on the host. */
static FLAG_Error open_backend(FLAG_Context *context, FLAG_Backend wanted, int number)
{
    char *reason = context->reason;
    const size_t size = sizeof context->reason;
    snprintf(reason, size, wanted == FLAG_BACKEND_AUTO ? "a GPU was found" : "it was asked for");

    if (wanted != FLAG_BACKEND_HOST) {
        const FLAG_Error error = open_gpu(&context->device, number);
        if (error != FLAG_ERROR_BACKEND || wanted == FLAG_BACKEND_CUDA)
            return error;
        snprintf(reason, size, "no usable GPU: %s", context->device.fault);
    }
    return open_device(&context->device, &flag_host_backend, DEVICE_HOST);
}

static void open_tuning(FLAG_Context *context)
{
    FLAG_Context *const before = FLAG_Get_context();
    FLAG_Set_context(context);
    flag_tuning_open(context);
    FLAG_Set_context(before);
}

static FLAG_Error create(const char *call, FLAG_Backend backend, int number, FLAG_Context **result)
{
    FLAG_Context *context = flag_heap_allocate(sizeof *context);
    if (context == NULL)
        return flag_fail(FLAG_ERROR_MEMORY, call, "no memory for a context");
    *context = (FLAG_Context){.strategy = FLAG_STRATEGY_DEVICE};

    const flag_device *last = &context->cpu;
    FLAG_Error error = open_device(&context->cpu, &flag_host_backend, DEVICE_HOST);
    if (error == FLAG_SUCCESS) {
        last = &context->device;
        error = open_backend(context, backend, number);
        if (error == FLAG_SUCCESS) {
            context->cpu.lane = "CPU";
            context->device.lane = "main";
            flag_plan_open(&context->plan);
            open_tuning(context);
            *result = context;
            return FLAG_SUCCESS;
        }
        flag_host_backend.close(&context->cpu);
    }
    flag_fail(error, call, "cannot start the %s backend: %s",
              last->backend == &flag_host_backend ? "host" : "cuda", last->fault);
    flag_heap_release(context);
    return error;
}

/* Returns what the last wait finds, which nobody could ask the context for any more. */
static FLAG_Error destroy(const char *call, FLAG_Context *context)
{
    flag_device *device = &context->device;
    FLAG_Context *const before = FLAG_Get_context();
    FLAG_Set_context(context);
    context->status.code = FLAG_SUCCESS;
    flag_wait(context, call);
    const flag_status last = context->status;
    flag_trace_discard(context);
    FLAG_Set_context(before);
    if (context->staging != NULL)
        device->backend->release(device, MEMORY_STAGING, context->staging);
    flag_table_clear(&context->tuning.table);
    flag_plan_close(&context->plan);
    device->backend->close(device);
    flag_host_backend.close(&context->cpu);

    if (initial == context)
        initial = NULL;
    if (before == context)
        FLAG_Set_context(initial);
    flag_heap_release(context);
    return last.code != FLAG_SUCCESS ? flag_keep(&last) : FLAG_SUCCESS;
}

static FLAG_Error backend_from_environment(const char *call, FLAG_Backend *backend)
{
    const char *name = getenv("FLAG_BACKEND");
    if (name == NULL || name[0] == '\0' || strcmp(name, "auto") == 0)
        *backend = FLAG_BACKEND_AUTO;
    else if (strcmp(name, "cuda") == 0)
        *backend = FLAG_BACKEND_CUDA;
    else if (strcmp(name, "host") == 0)
        *backend = FLAG_BACKEND_HOST;
    else
        return flag_fail(FLAG_ERROR_ARGUMENT, call,
                         "FLAG_BACKEND is '%s'; it must be auto, cuda or host", name);
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_Init(void)
{
    if (initial == NULL) {
        FLAG_Backend backend = FLAG_BACKEND_AUTO;
        FLAG_Error error = backend_from_environment(__func__, &backend);
        if (error == FLAG_SUCCESS)
            error = create(__func__, backend, -1, &initial);
        if (error != FLAG_SUCCESS)
            return error;
    }
    initial_users++;
    FLAG_Set_context(initial);
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_Finalize(void)
{
    if (initial == NULL)
        return flag_fail(FLAG_ERROR_NOT_INITIALIZED, __func__, "no FLAG_Init is left to undo");
    return --initial_users == 0 ? destroy(__func__, initial) : FLAG_SUCCESS;
}

FLAG_Error FLAG_Context_create(FLAG_Backend backend, int device, FLAG_Context **context)
{
    if (context == NULL)
        return flag_fail(FLAG_ERROR_ARGUMENT, __func__, "context is NULL");
    *context = NULL;
    if (backend < FLAG_BACKEND_AUTO || backend > FLAG_BACKEND_HOST)
        return flag_fail(FLAG_ERROR_ARGUMENT, __func__, "backend is %d, not a FLAG_Backend",
                         backend);
    if (device < -1)
        return flag_fail(FLAG_ERROR_ARGUMENT, __func__, "device is %d; the least is -1", device);
    return create(__func__, backend, device, context);
}

FLAG_Error FLAG_Context_free(FLAG_Context *context)
{
    if (context == NULL)
        return flag_fail(FLAG_ERROR_ARGUMENT, __func__, "context is NULL");
    if (context == initial)
        return flag_fail(FLAG_ERROR_ARGUMENT, __func__,
                         "context came from FLAG_Init; FLAG_Finalize ends it");
    return destroy(__func__, context);
}
