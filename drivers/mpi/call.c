#include "call.h"

#include <inttypes.h>

#include "matrix.h"

static int64_t hash_of(const char *text)
{
    uint32_t hash = 0;
    for (; *text != '\0'; text++)
        hash = hash * 31 + (unsigned char)*text;
    return hash;
}

flag_collective flag_begin_on(const char *name, MPI_Comm comm)
{
    flag_collective call = {.name = name, .comm = comm};
    if (FLAG_Get_context() == NULL)
        flag_report_error(&call.report, FLAG_ERROR_NOT_INITIALIZED, "%s",
                          FLAG_Error_string(FLAG_ERROR_NOT_INITIALIZED));
    else
        call.had_error = FLAG_Sync() != FLAG_SUCCESS;
    return call;
}

flag_collective flag_begin(const char *name, const FLAG_Grid *grid)
{
    if (grid == NULL) {
        flag_collective call = {.name = name, .comm = MPI_COMM_NULL, .agreed = true};
        flag_report_error(&call.report, FLAG_ERROR_ARGUMENT, "%s: grid is NULL", name);
        return call;
    }
    flag_collective call = flag_begin_on(name, grid->comm);
    if (FLAG_Get_context() != grid->context)
        flag_report_error(&call.report, FLAG_ERROR_ARGUMENT,
                          "the grid was made under another context");
    return call;
}

bool flag_fine(const flag_collective *call)
{
    return call->report.code == FLAG_SUCCESS;
}

bool flag_note(flag_collective *call, FLAG_Error error)
{
    if (error == FLAG_SUCCESS)
        return true;
    flag_report_error(&call->report, error, "%s",
                      call->had_error ? FLAG_Error_string(error) : FLAG_Status_message());
    if (!call->had_error)
        FLAG_Status_clear(); /* it comes back in the words that all ranks get */
    return false;
}

void flag_settle(flag_collective *call)
{
    const FLAG_Error kept = FLAG_Sync();
    if (!call->had_error)
        flag_note(call, kept);
}

void flag_share(flag_collective *call, const char *name, int64_t value)
{
    call->shared_names[call->shared_count] = name;
    call->shared[call->shared_count++] = value;
}

/* Gives all ranks the report of one. */
static void spread(flag_collective *call, int source, int size)
{
    flag_report cause = call->report;
    MPI_Bcast(&cause, sizeof cause, MPI_BYTE, source, call->comm);
    call->report = (flag_report){.index = cause.index};
    if (size == 1 || cause.index > 0)
        flag_report_error(&call->report, cause.code, "%s: %s", call->name, cause.text);
    else
        flag_report_error(&call->report, cause.code, "%s: on rank %d, %s", call->name, source,
                          cause.text);
}

/* The least of a value and of its complement give its range in one reduction. */
typedef struct range {
    int64_t least, inverted_most;
} range;

static range range_of(int64_t value)
{
    return (range){value, ~value};
}

static bool is_single(range values)
{
    return values.least == ~values.inverted_most;
}

/* The least claim wins: the earliest column, then the lowest rank. Other errors have column 0. */
static int64_t claim_of(const flag_collective *call, int rank, int size)
{
    if (flag_fine(call))
        return INT64_MAX;
    return flag_least(flag_most(call->report.index, 0), INT32_MAX) * size + rank;
}

bool flag_agree(flag_collective *call)
{
    if (call->agreed)
        return false;
    int rank = 0, size = 1;
    MPI_Comm_rank(call->comm, &rank);
    MPI_Comm_size(call->comm, &size);

    struct {
        int64_t culprit;
        range name, shared[MOST_SHARED];
    } vote = {.culprit = claim_of(call, rank, size), .name = range_of(hash_of(call->name))};
    for (int k = 0; k < call->shared_count; k++)
        vote.shared[k] = range_of(call->shared[k]);
    MPI_Allreduce(MPI_IN_PLACE, &vote, sizeof vote / sizeof(int64_t), MPI_INT64_T, MPI_MIN,
                  call->comm);

    if (!is_single(vote.name)) {
        call->report = (flag_report){.code = FLAG_SUCCESS};
        flag_report_error(&call->report, FLAG_ERROR_ARGUMENT,
                          "%s: the ranks are in different calls", call->name);
    } else if (vote.culprit != INT64_MAX) {
        spread(call, (int)(vote.culprit % size), size);
    }
    for (int k = 0; k < call->shared_count; k++)
        if (!is_single(vote.shared[k]))
            flag_report_error(&call->report, FLAG_ERROR_ARGUMENT,
                              "%s: the ranks differ in %s, from %" PRId64 " to %" PRId64,
                              call->name, call->shared_names[k], vote.shared[k].least,
                              ~vote.shared[k].inverted_most);
    call->shared_count = 0;
    call->agreed = !flag_fine(call);
    return flag_fine(call);
}

FLAG_Error flag_end(flag_collective *call)
{
    flag_agree(call);
    return FLAG_Status_keep(call->report.code, call->report.index, call->report.text);
}

void flag_refuse(const char *call, const char *cause)
{
    flag_report report = {.code = FLAG_SUCCESS};
    flag_report_error(&report, FLAG_ERROR_ARGUMENT, "%s: %s", call, cause);
    FLAG_Status_keep(report.code, 0, report.text);
}
