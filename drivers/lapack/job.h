/* One call of a LAPACK routine: its checks, its choice between FLAG and the next LAPACK, and its
   objects. A routine writes the caller's arrays last, so that the next LAPACK can take over after
   any failure of FLAG's until then. */
#ifndef LAPACK_JOB_H
#define LAPACK_JOB_H

#include "next.h"
#include "pool.h"

typedef struct Routine {
    const char *name;
    FLAG_Datatype type;
    const Symbol *symbol;
    Next next;
} Routine;

static inline bool is_complex(const Routine *routine)
{
    return routine->type == FLAG_COMPLEX || routine->type == FLAG_DOUBLE_COMPLEX;
}

/* The call takes about m n k operations. */
typedef struct Size {
    int m, n, k;
} Size;

typedef struct Job {
    const Routine *routine;
    Size size;
    bool is_values_only; /* of a routine that can give vectors too */
    bool updates_more; /* columns than it has reflectors, so that it moves more than it computes */
    int *info;
    int bad_argument; /* the first, counted from 1 */
    bool is_passed_on, has_overwritten;
    const char *cause; /* of that */
    Loan *loan;
} Job;

/* For a call that must go on unread. Returns whether that ends it, for lack of a next LAPACK. */
bool job_refuse(const Routine *routine, const char *cause, int *info);

Job job_for(const Routine *routine, Size size, int *info);

/* Notes that the argument is bad unless the condition holds. */
void job_demand(Job *job, int argument, bool holds);

/* Whether an option is one of the capital `letters`, in either case. */
bool is_one_of(const char *option, const char *letters);

static inline int at_least_1(int n)
{
    return n > 1 ? n : 1;
}

static inline int lesser(int m, int n)
{
    return m < n ? m : n;
}

/* Returns whether there is work for FLAG, whose context is then current. With `is_trivial` there is
   none, beyond the checks. */
bool job_begin(Job *job, bool is_trivial);

/* Leaves a call that FLAG cannot do to the next LAPACK. Without one, the call fails. The
   cause must last as long as the job. */
void job_pass_on(Job *job, const char *cause);

/* Returns whether the call is done. Otherwise it must go to routine->next. */
bool job_end(Job *job);

/* Whether the arguments are good and the call is FLAG's. */
bool job_is_ours(const Job *job);

/* array[0] := the value, as a number of that type. */
void store_real(FLAG_Datatype type, void *array, double value);

/* work[0] := a length that lets the next LAPACK run at full speed too, if the job is ours. FLAG
   itself uses none. `least` is the routine's minimum. */
void job_advise(const Job *job, void *work, int least);

/* Waits, and returns whether all has gone well. A numerical failure counts as that: its column goes
   to *column, which otherwise gets 0. */
bool job_is_sound(int *column);

/* ---- Objects, which last until the end of the job ---- */

FLAG_Obj job_create(Job *job, FLAG_Datatype type, int m, int n);
FLAG_Obj job_create_band(Job *job, int m, int n, int kl, int ku); /* one for each job */

/* The caller's array itself, and a copy of it on the device. */
FLAG_Obj job_attach(Job *job, const void *array, int m, int n, int ld);
FLAG_Obj job_upload(Job *job, const void *array, int m, int n, int ld);
FLAG_Obj job_upload_triangle(Job *job, FLAG_Uplo uplo, const void *array, int n, int ld);

/* array := A, if all has gone well. The array must be none that the routine reads. */
void download(FLAG_Obj A, void *array, int ld);

/* The same for one that it reads. The call can then no longer go to the next LAPACK. */
void job_overwrite(Job *job, FLAG_Obj A, void *array, int ld);
void job_overwrite_triangle(Job *job, FLAG_Uplo uplo, FLAG_Obj A, void *array, int ld);

/* For any other copy into such an array. Returns whether it has succeeded. */
bool job_note_overwriting(Job *job, FLAG_Error of_the_copy);

/* The caller's integers, which have the width of the symbol's family. */
typedef struct Integers Integers;

int job_integer(const Job *job, const Integers *array, size_t index);
void job_set_integer(const Job *job, Integers *array, size_t index, int value);

/* To a column of FLAG_INT, and back if all has gone well. */
FLAG_Obj job_upload_integers(Job *job, const Integers *array, int count);
void download_integers(const Job *job, FLAG_Obj p, Integers *array);

/* LAPACK's pivots, in FLAG's form, and the way back, which overwrites p. */
FLAG_Obj job_upload_pivots(Job *job, const Integers *pivots, int count);
void download_pivots(const Job *job, FLAG_Obj p, Integers *pivots);

/* The place, from 1, of the first zero in a diagonal in host memory, or 0. Unlike FLAG, LAPACK
   takes no NaN for one. */
int job_first_zero(const Job *job, const void *diagonal, int count, size_t stride);

/* For a matrix that LAPACK destroys and FLAG does not, if all has gone well. SciPy's tests look for
   a change, so the first element becomes 0, or 1 if it was 0. */
void job_destroy(const Job *job, void *array);

/* The address of an element of the routine's type. */
void *job_element(const Job *job, const void *array, size_t index);

#endif
