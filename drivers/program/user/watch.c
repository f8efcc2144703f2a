#include "watch.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* By default a call may take this long, and as long again as its work takes at this speed. */
static const double base_seconds = 10, slowest_flops = 5e8;

enum { TICK_MILLISECONDS = 100, STACK_BYTES = 1 << 17 };

static const char *_Atomic watched;
static _Atomic ExitCode exit_code;
static _Atomic double limit;
static atomic_ulong crossings; /* into and out of the user's code, so odd while it runs */
static double chosen_limit;
static bool started; /* in this process */

/* Without standard I/O's locks, which the user's code may hold. */
static _Noreturn void give_up(const char *fault, const char *detail)
{
    const char *const words[] = {
        isatty(STDERR_FILENO) ? "\r\033[K" : "", program_name, ": ", watched, fault, detail, "\n"};
    for (size_t k = 0; k < LENGTH(words); k++)
        if (write(STDERR_FILENO, words[k], strlen(words[k])) < 0)
            break;
    _Exit(exit_code);
}

static void on_fault(int number)
{
    if (crossings % 2)
        give_up(" crashed: ", strsignal(number));
    raise(number);
}

static void on_exit_call(void)
{
    if (crossings % 2)
        give_up(" called exit, where it should return", "");
}

/* The time is counted in ticks, so that none passes while the job is suspended. */
static void *keep_time(void *unused)
{
    (void)unused;
    unsigned long seen = 0;
    for (long ticks = 0;; ticks++) {
        usleep(1000 * TICK_MILLISECONDS);
        if (seen != crossings || seen % 2 == 0) {
            seen = crossings;
            ticks = 0;
        } else if ((double)ticks * TICK_MILLISECONDS / 1000 > limit) {
            char seconds[64];
            snprintf(seconds, sizeof seconds, "%.3g s, which --timeout sets", limit);
            give_up(" did not end within the time limit of ", seconds);
        }
    }
}

static void forget_start(void)
{
    started = false;
}

/* A stack of its own lets the handler tell of endless recursion. The timer takes no signals. */
static void start(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    static char stack[STACK_BYTES];
    stack_t before;
    if (sigaltstack(NULL, &before) == 0 && before.ss_flags == SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t k = 0; k < LENGTH(faults); k++)
        sigaction(faults[k], &action, NULL);
    atexit(on_exit_call);
    pthread_atfork(NULL, NULL, forget_start);

    sigset_t all, blocked;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &blocked);
    pthread_t timer;
    const int error = pthread_create(&timer, NULL, keep_time, NULL);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    if (error)
        refuse("cannot start a thread to watch your code: %s", strerror(error));
    pthread_detach(timer);
    started = true;
}

void watch_enter(const char *what, ExitCode code, double flops)
{
    if (!started)
        start();
    watched = what;
    exit_code = code;
    limit = watch_limit(flops);
    crossings++;
}

void watch_leave(void)
{
    crossings++;
}

void watch_set_limit(double seconds)
{
    chosen_limit = seconds;
}

double watch_limit(double flops)
{
    return chosen_limit > 0 ? chosen_limit : base_seconds + flops / slowest_flops;
}
