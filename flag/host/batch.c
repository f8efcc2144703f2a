/* Batches, a member at a time. */
#include "host.h"

FLAG_Error flag_host_batch(flag_device *device, const flag_op *op)
{
    flag_failure *record = flag_host_failure(device);
    flag_failure first = *record;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < op->c.count && error == FLAG_SUCCESS; k++) {
        const flag_op member = flag_member_op(op, k);
        *record = (flag_failure){.code = FLAG_SUCCESS};
        error = flag_dispatch(device, &member);
        if (op->restarts && op->failures != NULL)
            op->failures[k] = (flag_failure){.code = FLAG_SUCCESS};
        const bool failed_before = op->failures != NULL && op->failures[k].code != FLAG_SUCCESS;
        if (record->code == FLAG_SUCCESS || (op->quiet && failed_before))
            continue;
        if (op->failures != NULL && !failed_before)
            op->failures[k] = *record;
        if (first.code == FLAG_SUCCESS)
            first =
                (flag_failure){record->code, (int32_t)(op->first_member + k) + 1, record->column};
    }
    *record = first;
    return error;
}
