/* The threads of BLIS. It aborts if OpenMP gives it fewer than it asked for, and after a fork
   OpenMP waits for ever for those of the parent. */
#include <omp.h>
#include <pthread.h>
#include <sys/stat.h>

#include "core/quota.h"
#include "host.h"

/* Below this many multiplications, starting threads costs more than it saves. */
static const double LEAST_THREADED_WORK = 1e8;

/* The address space for a thread's stack, its arena in malloc and its buffers in BLIS. */
enum { THREAD_BYTES = 128 << 20 };

/* Calls share it and a fork takes it alone, so that no child inherits a lock that BLIS holds. */
static pthread_rwlock_t in_use = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static bool forks_with_threads, has_lost_threads;

static void prepare_fork(void)
{
    enum { LINKS_OF_ONE_THREAD = 3 };
    pthread_rwlock_wrlock(&in_use);
    struct stat tasks;
    forks_with_threads =
        stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != LINKS_OF_ONE_THREAD;
}

static void resume_parent(void)
{
    pthread_rwlock_unlock(&in_use);
}

static void start_child(void)
{
    in_use = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    has_lost_threads |= forks_with_threads;
}

/* The program may use OpenMP, and fork, before its first call of the library. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(prepare_fork, resume_parent, start_child);
}

static int thread_count(double work)
{
    if (work < LEAST_THREADED_WORK || has_lost_threads || omp_in_parallel() ||
        omp_get_max_active_levels() == 0)
        return 1;
    const FLAG_Dim affordable = 1 + (FLAG_Dim)(flag_ulimit_quota().available / THREAD_BYTES);
    return (int)flag_min(affordable, flag_min(omp_get_max_threads(), omp_get_thread_limit()));
}

flag_host_threads flag_host_take_threads(double work)
{
    pthread_rwlock_rdlock(&in_use);
    const int count = thread_count(work);
    const bool were_dynamic = count > 1 && omp_get_dynamic();
    if (were_dynamic)
        omp_set_dynamic(false);
    return (flag_host_threads){count, were_dynamic};
}

void flag_host_return_threads(flag_host_threads threads)
{
    if (threads.were_dynamic)
        omp_set_dynamic(true);
    pthread_rwlock_unlock(&in_use);
}
