#include "grid.h"

#include <stdlib.h>

#include "call.h"

/* Why a communicator cannot carry even an error, or NULL. */
static const char *fault_of(MPI_Comm comm)
{
    int started = 0, ended = 0, joins_two_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return "MPI is not running";
    if (comm == MPI_COMM_NULL)
        return "comm is MPI_COMM_NULL";
    MPI_Comm_test_inter(comm, &joins_two_groups);
    return joins_two_groups ? "comm is an intercommunicator" : NULL;
}

static int squarest_rows(int size)
{
    int rows = 1;
    for (int k = 2; k <= size / k; k++)
        if (size % k == 0)
            rows = k;
    return rows;
}

static void arrange(flag_collective *call, int rows, int cols, FLAG_Grid *grid)
{
    int size = 1;
    MPI_Comm_size(grid->comm, &size);
    MPI_Comm_rank(grid->comm, &grid->rank);
    if (rows == 0 && cols == 0) {
        rows = squarest_rows(size);
        cols = size / rows;
    }
    if (rows < 1 || (int64_t)rows * cols != size) {
        flag_report_error(&call->report, FLAG_ERROR_ARGUMENT,
                          "a grid of %d x %d does not suit a communicator of size %d", rows, cols,
                          size);
        return;
    }
    flag_share(call, "rows", rows);
    grid->shape[ROWS] = rows;
    grid->shape[COLS] = cols;
    grid->place[ROWS] = grid->rank % rows;
    grid->place[COLS] = grid->rank / rows;
}

static void start_engine(flag_collective *call, FLAG_Grid *grid)
{
    flag_share(call, "the backend (0 is host, 1 is cuda)", FLAG_Get_backend() == FLAG_BACKEND_CUDA);
    if (!flag_agree(call))
        return;
    grid->engine = flag_load_engine(FLAG_Get_backend(), &call->report);
    if (grid->engine != NULL)
        grid->state = grid->engine->open(&call->report);
    if (flag_agree(call) && grid->engine != NULL)
        grid->engine->connect(grid->state, grid->comm, grid->shape[ROWS], grid->shape[COLS],
                              &call->report);
}

static void stop(FLAG_Grid *grid)
{
    if (grid->state != NULL)
        grid->engine->close(grid->state);
    MPI_Comm_free(&grid->comm);
}

FLAG_Error FLAG_Grid_create(MPI_Comm comm, int rows, int cols, FLAG_Grid **grid)
{
    if (grid != NULL)
        *grid = NULL;
    const char *fault = fault_of(comm);
    if (fault != NULL) {
        flag_refuse(__func__, fault);
        return FLAG_ERROR_ARGUMENT;
    }

    FLAG_Grid atomic = {.context = FLAG_Get_context()};
    if (MPI_Comm_dup(comm, &atomic.comm) != MPI_SUCCESS)
        return FLAG_Status_keep(FLAG_ERROR_BACKEND, 0, "FLAG_Grid_create: MPI_Comm_dup failed");
    /* After a fault of MPI itself the ranks have no way to agree. */
    MPI_Comm_set_errhandler(atomic.comm, MPI_ERRORS_ARE_FATAL);

    flag_collective call = flag_begin_on(__func__, atomic.comm);
    FLAG_Grid *made = grid != NULL ? malloc(sizeof *made) : NULL;
    if (grid == NULL)
        flag_report_error(&call.report, FLAG_ERROR_ARGUMENT, "grid is NULL");
    else if (made == NULL)
        flag_report_error(&call.report, FLAG_ERROR_MEMORY, "no host memory for a grid");
    arrange(&call, rows, cols, &atomic);
    start_engine(&call, &atomic);

    const FLAG_Error error = flag_end(&call);
    if (error == FLAG_SUCCESS && made != NULL) {
        *made = atomic;
        *grid = made;
    } else {
        stop(&atomic);
        free(made);
    }
    return error;
}

FLAG_Error FLAG_Grid_free(FLAG_Grid *grid)
{
    if (grid == NULL)
        return FLAG_SUCCESS;
    flag_collective call = flag_begin(__func__, grid);
    const FLAG_Error error = flag_end(&call);
    if (error != FLAG_SUCCESS)
        return error;
    while (grid->matrices != NULL)
        FLAG_Dist_free(grid->matrices);
    stop(grid);
    free(grid);
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_Grid_status(FLAG_Grid *grid)
{
    flag_collective call = flag_begin(__func__, grid);
    if (call.had_error && flag_fine(&call)) {
        const FLAG_Error kept = FLAG_Sync(); /* first, so that the message describes it */
        flag_report_error(&call.report, kept, "%s", FLAG_Status_message());
        call.report.index = FLAG_Status_index();
    }
    return flag_end(&call);
}

static bool is_given(const char *call, const FLAG_Grid *grid)
{
    if (grid == NULL)
        flag_refuse(call, "grid is NULL");
    return grid != NULL;
}

int FLAG_Grid_rows(const FLAG_Grid *grid)
{
    return is_given(__func__, grid) ? grid->shape[ROWS] : 0;
}

int FLAG_Grid_cols(const FLAG_Grid *grid)
{
    return is_given(__func__, grid) ? grid->shape[COLS] : 0;
}

const char *FLAG_Grid_engine(const FLAG_Grid *grid)
{
    return is_given(__func__, grid) ? grid->engine->name : "";
}
