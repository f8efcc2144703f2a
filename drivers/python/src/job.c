#include "job.h"

enum { KEPT_STATUSES = 1 << 16, KEPT_WORDS = KEPT_STATUSES * FLAG_STATUS_WORDS };
enum { TEMPORARY_BYTES = 4 << 20, ALIGNMENT = 256 };

static FLAG_Obj with_status(const flag_py_job *job, FLAG_Obj batch)
{
    if (job->checks)
        FLAG_Borrow_status(batch, job->status);
    return batch;
}

static FLAG_Obj borrow(flag_py_job *job, flag_py_array a)
{
    if (!job->is_batch || a.is_shared)
        return FLAG_Borrow_matrix(&job->work, a.type, a.m, a.n, a.data, a.rs, a.cs);
    return with_status(
        job, FLAG_Borrow_batch(&job->work, a.type, a.m, a.n, job->count, a.data, a.rs, a.cs, a.ms));
}

FLAG_Obj flag_py_temporary(flag_py_job *job, FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const bool is_lone = !FLAG_Obj_is_batch(A);
    const double bytes = (double)m * (double)n * (double)FLAG_Obj_member_count(A) *
                         (double)FLAG_Obj_datatype_size(type);
    if (bytes <= (double)(TEMPORARY_BYTES - job->used)) {
        char *data = job->context->temporaries + job->used;
        job->used += ((FLAG_Dim)bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        return borrow(job, (flag_py_array){data, type, m, n, 1, m, m * n, is_lone});
    }
    if (is_lone)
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

static void open_status(flag_py_job *job)
{
    const bool is_kept = job->statuses == NULL && job->count <= KEPT_STATUSES;
    void *words = is_kept ? job->context->statuses : job->statuses;
    job->status = words != NULL
                      ? FLAG_Borrow_matrix(&job->work, FLAG_INT, FLAG_STATUS_WORDS, job->count,
                                           words, 1, FLAG_STATUS_WORDS)
                      : FLAG_Workspace_matrix(&job->work, FLAG_INT, FLAG_STATUS_WORDS, job->count);
    if (!is_kept)
        FLAG_Set(FLAG_ZERO, job->status);
}

static void clear_statuses(const flag_py_context *c)
{
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(c->memory, 0, 0, KEPT_WORDS, 1));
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

static void open_memory(flag_py_context *c)
{
    const FLAG_Dim words = KEPT_WORDS + TEMPORARY_BYTES / sizeof(int32_t);
    if (FLAG_Obj_create(FLAG_INT, words, 1, &c->memory) != FLAG_SUCCESS)
        return;
    c->statuses = FLAG_Obj_buffer_at_view(c->memory);
    c->temporaries = c->statuses + KEPT_WORDS * sizeof(int32_t);
    clear_statuses(c);
}

void flag_py_open(flag_py_job *job, int device)
{
    flag_py_context *c = job->context;
    FLAG_Context *const before = FLAG_Get_context();
    FLAG_Set_context(NULL);
    FLAG_Error error = FLAG_Context_create(device < 0 ? FLAG_BACKEND_HOST : FLAG_BACKEND_CUDA,
                                           device, &c->context);
    if (error == FLAG_SUCCESS) {
        FLAG_Set_context(c->context);
        FLAG_Set_async(true);
        open_memory(c);
        error = FLAG_Sync();
    }
    take_outcome(job, error);
    FLAG_Set_context(before);
}

void flag_py_close(flag_py_context *context)
{
    if (context->context == NULL)
        return;
    FLAG_Context *const before = FLAG_Get_context();
    FLAG_Set_context(context->context);
    FLAG_Obj_free(&context->memory);
    FLAG_Context_free(context->context);
    FLAG_Set_context(before);
}

/* All steps are queued, so that a call waits once at most. */
void flag_py_run(flag_py_job *job, flag_py_routine *routine)
{
    FLAG_Context *const before = FLAG_Get_context();
    FLAG_Set_context(job->context->context);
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
    if (job->error != FLAG_SUCCESS && job->waits)
        clear_statuses(job->context);
    FLAG_Set_context(before);
}
