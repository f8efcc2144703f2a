/* The engine of the host backend. */
#include <limits.h>
#include <stdlib.h>

#include "engine.h"

/* ScaLAPACK has no header. A trailing size_t is the length of a Fortran string. */
int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridexit(int context);

typedef struct descriptor {
    int kind, context, m, n, mb, nb, first_row, first_col, ld;
} descriptor;

#define MATRIX(a) void *(a), const int *i##a, const int *j##a, const descriptor *layout_##a

typedef void potrf(const char *uplo, const int *n, MATRIX(a), int *info, size_t);
typedef void potrs(const char *uplo, const int *n, const int *nrhs, MATRIX(a), MATRIX(b), int *info,
                   size_t);
typedef void getrf(const int *m, const int *n, MATRIX(a), int *pivots, int *info);
typedef void getrs(const char *trans, const int *n, const int *nrhs, MATRIX(a), const int *pivots,
                   MATRIX(b), int *info, size_t);
typedef void gels(const char *trans, const int *m, const int *n, const int *nrhs, MATRIX(a),
                  MATRIX(b), void *work, const int *work_count, int *info, size_t);

potrf pspotrf_, pdpotrf_, pcpotrf_, pzpotrf_;
potrs pspotrs_, pdpotrs_, pcpotrs_, pzpotrs_;
getrf psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_;
getrs psgetrs_, pdgetrs_, pcgetrs_, pzgetrs_;
gels psgels_, pdgels_, pcgels_, pzgels_;

typedef struct routines {
    size_t element_bytes;
    potrf *chol;
    potrs *chol_solve;
    getrf *lu;
    getrs *lu_solve;
    gels *lstsq;
} routines;

static const routines *routines_of(FLAG_Datatype type)
{
    static const routines table[] = {
        {sizeof(float), pspotrf_, pspotrs_, psgetrf_, psgetrs_, psgels_},
        {sizeof(double), pdpotrf_, pdpotrs_, pdgetrf_, pdgetrs_, pdgels_},
        {2 * sizeof(float), pcpotrf_, pcpotrs_, pcgetrf_, pcgetrs_, pcgels_},
        {2 * sizeof(double), pzpotrf_, pzpotrs_, pzgetrf_, pzgetrs_, pzgels_},
    };
    return &table[type - FLAG_FLOAT];
}

typedef struct blacs {
    bool connected;
    int system, context;
} blacs;

static void *open_engine(flag_report *report)
{
    blacs *self = calloc(1, sizeof *self);
    if (self == NULL)
        flag_report_error(report, FLAG_ERROR_MEMORY, "no host memory for a grid");
    return self;
}

static void connect_ranks(void *state, MPI_Comm comm, int rows, int cols, flag_report *report)
{
    (void)report;
    blacs *self = state;
    self->context = self->system = Csys2blacs_handle(comm);
    Cblacs_gridinit(&self->context, "Column-major", rows, cols);
    self->connected = true;
}

static void close_engine(void *state)
{
    blacs *self = state;
    if (self->connected) {
        Cblacs_gridexit(self->context);
        Cfree_blacs_system_handle(self->system);
    }
    free(self);
}

/* A bound on what p?gels asks for. Its own query can overflow, and rounds in single precision. */
static void measure(void *state, flag_job *job, flag_report *report)
{
    (void)state;
    if (job->task != TASK_LSTSQ)
        return;
    const FLAG_Dim width = job->A.local_n > job->B.local_n ? job->A.local_n : job->B.local_n;
    const FLAG_Dim count = job->A.local_n + job->nb * (job->A.local_m + width + 2 * job->nb);
    if (count > INT_MAX)
        flag_report_error(report, FLAG_ERROR_MEMORY,
                          "the workspace overflows the indices of ScaLAPACK; take a smaller nb");
    job->work_bytes = (size_t)count * routines_of(job->type)->element_bytes;
}

static descriptor describe(const blacs *self, flag_operand A, FLAG_Dim nb)
{
    return (descriptor){1, self->context, (int)A.m, (int)A.n, (int)nb, (int)nb, 0, 0, (int)A.ld};
}

static int run(void *state, const flag_job *job, flag_report *report)
{
    (void)report;
    const routines *call = routines_of(job->type);
    const descriptor a = describe(state, job->A, job->nb), b = describe(state, job->B, job->nb);
    const int one = 1, work_count = (int)(job->work_bytes / call->element_bytes);
    void *A = job->A.data, *B = job->B.data;
    int info = 0;
    switch (job->task) {
    case TASK_CHOL:
        call->chol("L", &a.n, A, &one, &one, &a, &info, 1);
        break;
    case TASK_CHOL_SOLVE:
        call->chol_solve("L", &a.n, &b.n, A, &one, &one, &a, B, &one, &one, &b, &info, 1);
        break;
    case TASK_LU:
        call->lu(&a.m, &a.n, A, &one, &one, &a, job->pivots, &info);
        break;
    case TASK_LU_SOLVE:
        call->lu_solve("N", &a.n, &b.n, A, &one, &one, &a, job->pivots, B, &one, &one, &b, &info,
                       1);
        break;
    case TASK_LSTSQ:
        call->lstsq("N", &a.m, &a.n, &b.n, A, &one, &one, &a, B, &one, &one, &b, job->work,
                    &work_count, &info, 1);
        break;
    }
    return info;
}

const flag_engine FLAG_mpi_engine = {.version = FLAG_VERSION,
                                     .name = "ScaLAPACK",
                                     .block_size = 64,
                                     .most_elements = INT_MAX,
                                     .open = open_engine,
                                     .connect = connect_ranks,
                                     .close = close_engine,
                                     .measure = measure,
                                     .run = run};
