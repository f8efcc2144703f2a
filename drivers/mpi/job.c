#include "job.h"

#include <stdlib.h>

#include "inspect.h"
#include "move.h"

static flag_operand operand_of(const FLAG_Dist *A)
{
    return (flag_operand){.data = FLAG_Obj_buffer_at_view(A->storage),
                          .m = A->size[ROWS],
                          .n = A->size[COLS],
                          .local_m = A->local[ROWS],
                          .local_n = A->local[COLS],
                          .ld = FLAG_Obj_col_stride(A->storage)};
}

/* *work is the object behind job->work, unless that stays NULL. */
static void allocate_work(flag_collective *call, flag_job *job, FLAG_Obj *work)
{
    const FLAG_Dim count = (FLAG_Dim)(job->work_bytes / sizeof(double)) + 1;
    if (flag_note(call, FLAG_Obj_create(FLAG_DOUBLE, count, 1, work)))
        job->work = FLAG_Obj_buffer_at_view(*work);
    job->host_work = malloc(job->host_work_bytes + 1);
    if (job->host_work == NULL)
        flag_report_error(&call->report, FLAG_ERROR_MEMORY,
                          "no host memory for a workspace of %zu bytes", job->host_work_bytes);
}

static void judge(flag_collective *call, flag_task task, const FLAG_Dist *A, int info)
{
    const FLAG_Error failure =
        task == TASK_CHOL ? FLAG_ERROR_NOT_POSITIVE_DEFINITE : FLAG_ERROR_SINGULAR;
    if (info < 0)
        flag_report_error(&call->report, FLAG_ERROR_BACKEND, "%s refused its argument %d",
                          A->grid->engine->name, -info);
    if (flag_fine(call) && task != TASK_CHOL_SOLVE && task != TASK_LU_SOLVE)
        flag_check_diagonal(call, A, failure);
    if (info > 0)
        flag_report_failure(&call->report, failure, info);
}

void flag_run(flag_collective *call, flag_task task, const FLAG_Dist *A, const FLAG_Dist *B)
{
    if (!flag_agree(call) || A->size[COLS] == 0 || B->size[COLS] == 0)
        return;
    const FLAG_Grid *grid = A->grid;
    flag_job job = {.task = task,
                    .type = A->type,
                    .nb = A->nb,
                    .A = operand_of(A),
                    .B = operand_of(B),
                    .pivots = A->has_pivots ? FLAG_Obj_buffer_at_view(A->pivots) : NULL};
    FLAG_Obj work;
    grid->engine->measure(grid->state, &job, &call->report);
    if (flag_fine(call))
        allocate_work(call, &job, &work);
    flag_settle(call);
    if (flag_agree(call))
        judge(call, task, A, grid->engine->run(grid->state, &job, &call->report));
    free(job.host_work);
    if (job.work != NULL)
        FLAG_Obj_free(&work);
}

static void move_column(flag_collective *call, const FLAG_Dist *from, FLAG_Dim j,
                        const FLAG_Dist *to, FLAG_Dim k, void *buffer)
{
    const FLAG_Dim m = from->size[ROWS], nb = from->nb;
    for (FLAG_Dim i = 0; i < m; i += nb)
        flag_move(call, from, flag_least(nb, m - i), 1, flag_spot_of(from, i, j),
                  flag_spot_of(to, i, k), buffer);
}

static void solve_by_columns(flag_collective *call, flag_task task, const FLAG_Dist *A,
                             const FLAG_Dist *B)
{
    FLAG_Dist *x = flag_make_matrix(call, B->grid, B->type, B->size[ROWS], 1, B->nb);
    if (x == NULL)
        return;
    void *buffer = flag_block_buffer(call, x);
    for (FLAG_Dim j = 0; j < B->size[COLS] && flag_agree(call); j++) {
        move_column(call, B, j, x, 0, buffer);
        flag_run(call, task, A, x);
        if (flag_agree(call))
            move_column(call, x, 0, B, j, buffer);
    }
    flag_settle(call);
    free(buffer);
    FLAG_Dist_free(x);
}

void flag_run_solve(flag_collective *call, flag_task task, const FLAG_Dist *A, const FLAG_Dist *B)
{
    if (!flag_agree(call))
        return;
    if (A->grid->engine->solves_one_column && B->size[COLS] > 1)
        solve_by_columns(call, task, A, B);
    else
        flag_run(call, task, A, B);
}
