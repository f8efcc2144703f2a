#include "job.h"

static FLAG_Obj with_status(const flag_py_job *job, FLAG_Obj batch)
{
    if (job->checks)
        FLAG_Borrow_status(batch, job->status);
    return batch;
}

FLAG_Obj flag_py_temporary(flag_py_job *job, FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    if (!FLAG_Obj_is_batch(A))
        return FLAG_Workspace_matrix(&job->work, type, m, n);
    const FLAG_Obj of_type = FLAG_Workspace_matrix(&job->work, type, 0, 0);
    return with_status(job, FLAG_Workspace_batch(&job->work, of_type, m, n, job->count));
}

FLAG_Obj flag_py_copy(flag_py_job *job, FLAG_Obj A)
{
    const FLAG_Obj copy =
        flag_py_temporary(job, A, FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A));
    FLAG_Copy(A, copy);
    return copy;
}

static FLAG_Obj borrow(flag_py_job *job, flag_py_array a)
{
    if (!job->is_batch || a.is_shared)
        return FLAG_Borrow_matrix(&job->work, a.type, a.m, a.n, a.data, a.rs, a.cs);
    return with_status(
        job, FLAG_Borrow_batch(&job->work, a.type, a.m, a.n, job->count, a.data, a.rs, a.cs, a.ms));
}

static void open_status(flag_py_job *job)
{
    job->status = job->statuses != NULL
                      ? FLAG_Borrow_matrix(&job->work, FLAG_INT, FLAG_STATUS_WORDS, job->count,
                                           job->statuses, 1, FLAG_STATUS_WORDS)
                      : FLAG_Workspace_matrix(&job->work, FLAG_INT, FLAG_STATUS_WORDS, job->count);
    FLAG_Set(FLAG_ZERO, job->status);
}

static void take_outcome(flag_py_job *job, FLAG_Error error)
{
    job->error = error;
    if (error != FLAG_SUCCESS) {
        job->member = FLAG_Status_member();
        job->column = FLAG_Status_index();
        snprintf(job->message, sizeof job->message, "%s", FLAG_Status_message());
    }
    FLAG_Status_clear();
}

void flag_py_open(flag_py_job *job, int device)
{
    FLAG_Context *const before = FLAG_Get_context();
    FLAG_Set_context(NULL);
    take_outcome(job, FLAG_Context_create(device < 0 ? FLAG_BACKEND_HOST : FLAG_BACKEND_CUDA,
                                          device, &job->context));
    FLAG_Set_context(before);
}

/* All steps are queued, so that a call waits once at most. */
void flag_py_run(flag_py_job *job, flag_py_routine *routine)
{
    FLAG_Context *const before = FLAG_Get_context();
    FLAG_Set_context(job->context);
    FLAG_Set_async(true);
    if (FLAG_Get_stream() != job->stream)
        FLAG_Set_stream(job->stream);
    if (job->strategy != 0)
        FLAG_Set_strategy(job->strategy);

    FLAG_Obj operands[MOST_OPERANDS];
    job->work = FLAG_Workspace_begin();
    if (job->is_batch && job->checks)
        open_status(job);
    for (int k = 0; k < job->operands; k++)
        operands[k] = borrow(job, job->arrays[k]);
    if (FLAG_Status() == FLAG_SUCCESS)
        routine(job, operands);
    FLAG_Workspace_end(&job->work);

    take_outcome(job, job->waits ? FLAG_Sync() : FLAG_Status());
    FLAG_Set_context(before);
}
