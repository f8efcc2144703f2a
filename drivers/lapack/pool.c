/* A context is dear, so threads share a pool, which grows to the number of calls that run at once.
   It is never emptied: at exit, CUDA may be gone already. */
#include "pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static Settings chosen = {.backend = FLAG_BACKEND_AUTO};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Loan *idle;
static int opening; /* the threads that may be starting CUDA */
static double paid; /* of the cost of that */
static bool has_used_gpu, is_forked;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* CUDA does not survive a fork. */
static void enter_child(void)
{
    is_forked = has_used_gpu || opening > 0;
    drop_lock();
}

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static void read_settings(void)
{
    const char *order = variable("FLAG_LAPACK_MIN_N"), *verbose = variable("FLAG_LAPACK_VERBOSE");
    const char *backend = variable("FLAG_BACKEND");
    chosen.verbose = verbose && strcmp(verbose, "0") != 0;
    chosen.order_is_set = order && !order[strspn(order, "0123456789")];
    if (chosen.order_is_set)
        chosen.least_order = (double)strtoull(order, NULL, 10);
    else if (order)
        fprintf(stderr,
                "flag-lapack: FLAG_LAPACK_MIN_N is '%s', not a whole number; it is ignored\n",
                order);
    if (backend && strcmp(backend, "cuda") == 0)
        chosen.backend = FLAG_BACKEND_CUDA;
    else if (backend && strcmp(backend, "host") == 0)
        chosen.backend = FLAG_BACKEND_HOST;
    else if (backend && strcmp(backend, "auto") != 0)
        fprintf(stderr,
                "flag-lapack: FLAG_BACKEND is '%s', not auto, cuda or host; it is ignored\n",
                backend);
    pthread_atfork(take_lock, drop_lock, enter_child);
}

const Settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &chosen;
}

bool pool_pay(double share)
{
    if (settings()->order_is_set || settings()->backend != FLAG_BACKEND_AUTO)
        return true;
    take_lock();
    paid += share;
    const bool is_paid = paid >= 1 || has_used_gpu;
    drop_lock();
    return is_paid;
}

/* With no context current, an error is the thread's own, and not that of the caller's context. */
static Loan *open_loan(const char **cause)
{
    static _Thread_local char message[512];
    Loan *loan = calloc(1, sizeof *loan);
    *cause = "no host memory";
    FLAG_Set_context(NULL);
    if (loan && FLAG_Context_create(settings()->backend, -1, &loan->context) != FLAG_SUCCESS) {
        snprintf(message, sizeof message, "%s", FLAG_Status_message());
        *cause = message;
        FLAG_Status_clear();
        free(loan);
        return NULL;
    }
    if (loan) {
        FLAG_Set_context(loan->context);
        loan->matrices = FLAG_Workspace_begin();
    }
    return loan;
}

Loan *pool_borrow(const char **cause)
{
    if (is_forked) {
        *cause = "the GPU was started before a fork";
        return NULL;
    }
    FLAG_Context *outer = FLAG_Get_context();
    take_lock();
    Loan *loan = idle;
    idle = loan ? loan->next : NULL;
    opening += !loan;
    drop_lock();
    if (!loan) {
        loan = open_loan(cause);
        take_lock();
        has_used_gpu |= loan && FLAG_Get_backend() == FLAG_BACKEND_CUDA;
        opening--;
        drop_lock();
    }
    if (loan)
        loan->outer = outer;
    FLAG_Set_context(loan ? loan->context : outer);
    return loan;
}

/* The context gives memory beyond its reserve back to the GPU when it next waits. */
void pool_return(Loan *loan)
{
    if (loan->has_band)
        FLAG_Obj_free(&loan->band);
    loan->has_band = false;
    FLAG_Workspace_end(&loan->matrices);
    FLAG_Sync();
    FLAG_Status_clear();
    FLAG_Set_context(loan->outer);
    take_lock();
    loan->next = idle;
    idle = loan;
    drop_lock();
}
