#include "job.h"

#include <flag/borrow.h>
#include <math.h>
#include <string.h>

/* As LAPACKE has it for a lack of workspace. */
enum { NO_LIBRARY_COULD = -1010 };

static bool is_verbose(void)
{
    return settings()->verbose && !next_is_probing();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the job writes it */
Job job_for(const Routine *routine, Size size, int *info)
{
    return (Job){.routine = routine, .size = size, .info = info};
}

void job_demand(Job *job, int argument, bool holds)
{
    if (!holds && job->bad_argument == 0)
        job->bad_argument = argument;
}

bool is_one_of(const char *option, const char *letters)
{
    const int letter = *option >= 'a' && *option <= 'z' ? *option - 'a' + 'A' : *option;
    return letter != 0 && strchr(letters, letter);
}

/* ---- Where it runs ---- */

/* Returns whether there is a LAPACK to pass it on to. */
static bool pass_on(Job *job, const char *cause)
{
    job->cause = cause;
    return job->is_passed_on = job->routine->next.function != NULL && !job->has_overwritten;
}

void job_pass_on(Job *job, const char *cause)
{
    if (pass_on(job, cause))
        return;
    fprintf(stderr, "flag-lapack: %s failed, and %s: %s\n", job->routine->name,
            job->has_overwritten ? "its input is overwritten" : "there is no other LAPACK", cause);
    *job->info = NO_LIBRARY_COULD;
}

bool job_refuse(const Routine *routine, const char *cause, int *info)
{
    Job job = job_for(routine, (Size){0}, info);
    job_pass_on(&job, cause);
    if (job.is_passed_on && is_verbose())
        fprintf(stderr, "flag-lapack: %s: next LAPACK (%s)\n", routine->name, cause);
    return !job.is_passed_on;
}

static double work_of(const Job *job)
{
    return (double)job->size.m * job->size.n * job->size.k;
}

/* It needs the work of a square problem of the least order, and enough of it for each element that
   crosses the bus. */
static bool is_worth_it(const Job *job)
{
    enum { THINNEST = 16, FEWEST_REFLECTORS = 256 };
    Threshold own = job->routine->symbol->threshold;
    if (job->updates_more && own.thinnest < FEWEST_REFLECTORS)
        own.thinnest = FEWEST_REFLECTORS;
    const double order = settings()->order_is_set ? settings()->least_order : own.order;
    const double thinnest = settings()->order_is_set ? order / THINNEST : own.thinnest;
    return order == 0 || (lesser(lesser(job->size.m, job->size.n), job->size.k) >= thinnest &&
                          work_of(job) >= order * order * order);
}

/* What the GPU would save, as a share of the time that CUDA takes to start. A real problem of
   PAYING times the least order saves about all of it. No clock is read, so a program's results
   repeat. */
static double share_of_start(const Job *job)
{
    enum { PAYING = 6, COMPLEX_FLOPS = 4 };
    const double order = PAYING * job->routine->symbol->threshold.order;
    return (is_complex(job->routine) ? COMPLEX_FLOPS : 1) * work_of(job) / (order * order * order);
}

/* Passes the job on, if it can, where the current context would be slower. */
static bool leaves_to_the_cpu(Job *job)
{
    const FLAG_Datatype type = job->routine->type;
    if (FLAG_Get_backend() == FLAG_BACKEND_HOST)
        return pass_on(job, "there is no GPU");
    return (type == FLAG_DOUBLE || type == FLAG_DOUBLE_COMPLEX) && !FLAG_Has_fast_double() &&
           pass_on(job, "the GPU is slow in double precision");
}

static void release(Job *job)
{
    pool_return(job->loan);
    job->loan = NULL;
}

bool job_begin(Job *job, bool is_trivial)
{
    if (job->is_passed_on)
        return false;
    if (!is_worth_it(job) && pass_on(job, "too small to gain"))
        return false;
    if (job->bad_argument > 0 && !settings()->order_is_set && pass_on(job, "an argument seems bad"))
        return false;
    *job->info = -job->bad_argument;
    if (job->bad_argument > 0)
        next_xerbla(job->routine->next, job->routine->symbol, job->bad_argument);
    if (job->bad_argument > 0 || is_trivial)
        return false;
    if (!pool_pay(share_of_start(job)) && pass_on(job, "too little work yet to start CUDA"))
        return false;

    job->loan = pool_borrow(&job->cause);
    if (!job->loan)
        job_pass_on(job, job->cause);
    else if (!settings()->order_is_set && leaves_to_the_cpu(job))
        release(job);
    return job->loan != NULL;
}

bool job_end(Job *job)
{
    const char *place = job->loan ? FLAG_Get_info(FLAG_INFO_BACKEND) : "nothing to compute";
    if (job->loan && FLAG_Sync() != FLAG_SUCCESS)
        job_pass_on(job, FLAG_Status_message());
    if (is_verbose())
        fprintf(stderr, "flag-lapack: %s %d x %d x %d: %s (%s)\n", job->routine->name, job->size.m,
                job->size.n, job->size.k, job->is_passed_on ? "next LAPACK" : "FLAG",
                job->is_passed_on || *job->info == NO_LIBRARY_COULD ? job->cause : place);
    if (job->loan)
        release(job);
    return !job->is_passed_on;
}

bool job_is_ours(const Job *job)
{
    return !job->is_passed_on && job->bad_argument == 0;
}

/* A float is rounded up, or a caller would allocate too little workspace. */
void store_real(FLAG_Datatype type, void *array, double value)
{
    const float single = (float)value;
    memset(array, 0, FLAG_Obj_datatype_size(type));
    if (type == FLAG_FLOAT || type == FLAG_COMPLEX)
        *(float *)array = single >= value ? single : nextafterf(single, INFINITY);
    else
        *(double *)array = value;
}

void job_advise(const Job *job, void *work, int least)
{
    enum { BLOCK = 64 };
    if (job_is_ours(job))
        store_real(job->routine->type, work,
                   fmax(least, fmin(((double)least + BLOCK + 1) * BLOCK, 0x1p30)));
}

bool job_is_sound(int *column)
{
    const FLAG_Error error = FLAG_Sync();
    *column = (int)FLAG_Status_index();
    if (error >= FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        FLAG_Status_clear();
    return error == FLAG_SUCCESS || error >= FLAG_ERROR_NOT_POSITIVE_DEFINITE;
}

/* ---- Objects ---- */

FLAG_Obj job_create(Job *job, FLAG_Datatype type, int m, int n)
{
    return FLAG_Workspace_matrix(&job->loan->matrices, type, m, n);
}

FLAG_Obj job_create_band(Job *job, int m, int n, int kl, int ku)
{
    Loan *loan = job->loan;
    loan->has_band =
        FLAG_Obj_create_band(job->routine->type, m, n, kl, ku, &loan->band) == FLAG_SUCCESS;
    return loan->band;
}

FLAG_Obj job_attach(Job *job, const void *array, int m, int n, int ld)
{
    return FLAG_Borrow_matrix(&job->loan->matrices, job->routine->type, m, n, (void *)array, 1, ld);
}

FLAG_Obj job_upload(Job *job, const void *array, int m, int n, int ld)
{
    const FLAG_Obj A = job_create(job, job->routine->type, m, n);
    FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, m, n, array, 1, ld, 0, 0, A);
    return A;
}

FLAG_Obj job_upload_triangle(Job *job, FLAG_Uplo uplo, const void *array, int n, int ld)
{
    const FLAG_Obj A = job_create(job, job->routine->type, n, n);
    FLAG_Copyr(uplo, job_attach(job, array, n, n, ld), A);
    return A;
}

static FLAG_Error copy_out(FLAG_Obj A, void *array, int ld)
{
    return FLAG_Copy_object_to_buffer(FLAG_NO_TRANSPOSE, 0, 0, A, FLAG_Obj_length(A),
                                      FLAG_Obj_width(A), array, 1, ld);
}

void download(FLAG_Obj A, void *array, int ld)
{
    if (FLAG_Sync() == FLAG_SUCCESS)
        copy_out(A, array, ld);
}

/* A copy takes its memory before it writes. */
bool job_note_overwriting(Job *job, FLAG_Error of_the_copy)
{
    job->has_overwritten |= of_the_copy != FLAG_ERROR_MEMORY;
    return of_the_copy == FLAG_SUCCESS;
}

void job_overwrite(Job *job, FLAG_Obj A, void *array, int ld)
{
    if (FLAG_Sync() == FLAG_SUCCESS)
        job_note_overwriting(job, copy_out(A, array, ld));
}

void job_overwrite_triangle(Job *job, FLAG_Uplo uplo, FLAG_Obj A, void *array, int ld)
{
    const int n = (int)FLAG_Obj_length(A);
    const FLAG_Obj given = job_attach(job, array, n, n, ld);
    if (FLAG_Sync() == FLAG_SUCCESS)
        job_note_overwriting(job, FLAG_Copyr(uplo, A, given));
}

/* The ints that one of the caller's integers takes. Its lower half comes first. */
static int ints_in_integer(const Job *job)
{
    return job->routine->symbol->family->has_64_bit_integers ? 2 : 1;
}

int job_integer(const Job *job, const Integers *array, size_t index)
{
    return ((const int *)array)[index * (size_t)ints_in_integer(job)];
}

void job_set_integer(const Job *job, Integers *array, size_t index, int value)
{
    const size_t size = (size_t)ints_in_integer(job) * sizeof(int);
    memcpy((char *)array + index * size, &(int64_t){value}, size);
}

FLAG_Obj job_upload_integers(Job *job, const Integers *array, int count)
{
    const FLAG_Obj p = job_create(job, FLAG_INT, count, 1);
    const FLAG_Dim stride = ints_in_integer(job);
    FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, count, 1, array, stride,
                               stride * at_least_1(count), 0, 0, p);
    return p;
}

/* They arrive packed, and are widened in place from the end. */
void download_integers(const Job *job, FLAG_Obj p, Integers *array)
{
    const int count = (int)FLAG_Obj_length(p);
    download(p, array, at_least_1(count));
    if (ints_in_integer(job) > 1 && FLAG_Sync() == FLAG_SUCCESS)
        for (size_t k = (size_t)count; k-- > 0;)
            job_set_integer(job, array, k, ((const int *)array)[k]);
}

FLAG_Obj job_upload_pivots(Job *job, const Integers *pivots, int count)
{
    const FLAG_Obj p = job_upload_integers(job, pivots, count);
    FLAG_Shift_pivots_to(FLAG_NATIVE_PIVOTS, p);
    return p;
}

void download_pivots(const Job *job, FLAG_Obj p, Integers *pivots)
{
    FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, p);
    download_integers(job, p, pivots);
}

int job_first_zero(const Job *job, const void *diagonal, int count, size_t stride)
{
    const FLAG_Datatype type = job->routine->type;
    const int last = is_complex(job->routine);
    for (int j = 0; j < count; j++) {
        const float *single = job_element(job, diagonal, (size_t)j * stride);
        const double *twice = (const void *)single;
        if (type == FLAG_FLOAT || type == FLAG_COMPLEX ? single[0] == 0 && single[last] == 0
                                                       : twice[0] == 0 && twice[last] == 0)
            return j + 1;
    }
    return 0;
}

void job_destroy(const Job *job, void *array)
{
    if (FLAG_Sync() == FLAG_SUCCESS)
        store_real(job->routine->type, array, job_first_zero(job, array, 1, 0) > 0 ? 1 : 0);
}

void *job_element(const Job *job, const void *array, size_t index)
{
    return (char *)array + index * FLAG_Obj_datatype_size(job->routine->type);
}
