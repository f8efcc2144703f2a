/* What the host backend keeps between operations: the first failure, and a workspace. */
#include "core/heap.h"
#include "host.h"

/* Under libflame, BLIS may read a vector register's worth beyond a matrix. */
enum { OVERREAD_BYTES = 64 };

typedef struct cpu {
    flag_failure first;
    void *workspace;
    size_t workspace_bytes;
} cpu;

static cpu *cpu_of(const flag_device *device)
{
    return device->state;
}

FLAG_Error flag_host_open_state(flag_device *device)
{
    if (device->parent != NULL) {
        device->state = device->parent->state;
        return FLAG_SUCCESS;
    }
    cpu *state = flag_heap_allocate(sizeof *state);
    if (state == NULL) {
        device->fault = "out of memory";
        return FLAG_ERROR_MEMORY;
    }
    *state = (cpu){.first = {.code = FLAG_SUCCESS}};
    device->state = state;
    return FLAG_SUCCESS;
}

void flag_host_close_state(flag_device *device)
{
    if (device->parent == NULL) {
        flag_heap_release(cpu_of(device)->workspace);
        flag_heap_release(device->state);
    }
}

void *flag_host_workspace(flag_device *device, size_t bytes)
{
    cpu *state = cpu_of(device);
    if (bytes > state->workspace_bytes) {
        flag_heap_release(state->workspace);
        state->workspace =
            flag_heap_can_hold(bytes) ? flag_heap_allocate(bytes + OVERREAD_BYTES) : NULL;
        state->workspace_bytes = state->workspace != NULL ? bytes : 0;
    }
    return state->workspace;
}

flag_failure *flag_host_failure(flag_device *device)
{
    return &cpu_of(device)->first;
}

void flag_host_record(flag_device *device, FLAG_Error code, FLAG_Dim column)
{
    flag_failure *first = &cpu_of(device)->first;
    if (first->code == FLAG_SUCCESS)
        *first = (flag_failure){.code = code, .column = column};
}
