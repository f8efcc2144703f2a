#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/quote.h"
#include "core/report.h"

enum { MESSAGE_BYTES = 1 << 16, TICK_MILLISECONDS = 20, SIGNAL_STACK_BYTES = 1 << 20 };

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/* By default a call may take this long, and as long again as its work takes at this speed. */
static const double base_seconds = 10, slowest_flops = 5e8;

/* Memory that both processes see. Writing here costs a timed call nothing that shows. */
typedef struct Watch {
    const char *variant;
    Case where;
    const char *_Atomic function; /* of an operation's file, while it runs */
    _Atomic double variant_flops, function_flops;
    atomic_ulong crossings; /* into and out of the user's code, so odd while it runs */
    atomic_bool finished;
    Fault fault; /* with which the child gave up */
    char lines[MESSAGE_BYTES];
} Watch;

static Watch *watch;
static int channel; /* this process's end of the connection */

static const char *last_variant;
static double chosen_limit;

/* ---- The child ---- */

/* The user's code finds standard output leading to standard error. Changing a pointer around it
   costs a timed call nothing. */
static FILE *results, *user_output;

static ChildWork *crash_work;
static void *crash_context;

void child_announce(const char *variant, const Case *where, double flops)
{
    watch->variant = variant;
    watch->where = *where;
    watch->variant_flops = flops;
}

const Case *child_case(void)
{
    return &watch->where;
}

void child_enter(void)
{
    stdout = user_output;
    watch->crossings++;
}

void child_enter_file(const char *function, double flops)
{
    watch->function = function;
    watch->function_flops = flops;
    child_enter();
}

void child_leave(void)
{
    watch->crossings++;
    watch->function = NULL;
    stdout = results;
}

/* Nothing here is safe in a signal handler. But the child is lost anyway, and the parent still
   watches its time. */
static void do_crash_work(void)
{
    ChildWork *const work = crash_work;
    crash_work = NULL;
    stdout = results;
    if (work && watch->crossings % 2)
        work(crash_context);
    fflush(NULL);
}

static void on_fault(int number)
{
    do_crash_work();
    raise(number);
}

void child_on_crash(ChildWork *work, void *context)
{
    static char stack[SIGNAL_STACK_BYTES]; /* since a recursion may have used up its own */
    const struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    crash_work = work;
    crash_context = context;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t k = 0; k < LENGTH(faults); k++)
        sigaction(faults[k], &action, NULL);
    atexit(do_crash_work);
}

void child_send(json_t *message)
{
    char bytes[MESSAGE_BYTES];
    const size_t count = json_dumpb(message, bytes, sizeof bytes, JSON_COMPACT);
    json_decref(message);
    if (count == 0 || count > sizeof bytes || send(channel, bytes, count, 0) < 0)
        refuse("cannot pass the results on");
}

static _Noreturn void finish(void)
{
    progress_clear();
    flush_output();
    fflush(NULL);
    watch->finished = true;
    _Exit(EXIT_DONE); /* without exit handlers, which may be the user's */
}

void child_give_up(const Finding *finding)
{
    watch->where = finding->where;
    watch->fault = finding->fault;
    snprintf(watch->lines, sizeof watch->lines, "%s", finding->lines.bytes);
    finish();
}

static void send_warning(const char *message)
{
    child_send(json_pack("{so}", "warning", quote_json(message)));
}

/* The child dies with its parent, dies plainly of a fault, and leaves no core file. */
static void prepare_child(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    on_warning(send_warning);
    for (size_t k = 0; k < LENGTH(faults); k++)
        signal(faults[k], SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    user_output = stdout;
    results = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    if (!results)
        refuse("cannot write to standard output: %s", strerror(errno));
    if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        close(STDOUT_FILENO);
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that what was printed before a crash is seen */
    stdout = results;
}

/* ---- The parent ---- */

void child_set_limit(double seconds)
{
    chosen_limit = seconds;
}

static double limit(void)
{
    const double flops = watch->function ? watch->function_flops : watch->variant_flops;
    return chosen_limit > 0 ? chosen_limit : base_seconds + flops / slowest_flops;
}

/* Returns whether there was a message. */
static bool receive(ChildListener *listen, void *context)
{
    char bytes[MESSAGE_BYTES];
    const ssize_t count = recv(channel, bytes, sizeof bytes, MSG_DONTWAIT);
    json_t *message = count > 0 ? json_loadb(bytes, (size_t)count, 0, NULL) : NULL;
    const char *doubt = json_string_value(json_object_get(message, "warning"));
    if (doubt) {
        report_warning(doubt);
        json_decref(message);
    } else if (message && listen) {
        listen(context, message);
    }
    return count > 0;
}

/* Waits for the child's end, and returns whether it kept to its time. The time is counted in
   ticks, so that none passes while the job is suspended. */
static bool supervise(pid_t child, int *status, ChildListener *listen, void *context)
{
    unsigned long crossings = 0;
    long ticks = 0;
    while (waitpid(child, status, WNOHANG) == 0) {
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, TICK_MILLISECONDS) > 0) {
            receive(listen, context);
        } else if (crossings != watch->crossings) {
            crossings = watch->crossings;
            ticks = 0;
        } else if (crossings % 2 && (double)++ticks * TICK_MILLISECONDS / 1000 > limit()) {
            kill(child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
    }
    return true;
}

static Finding explain(int status, bool in_time)
{
    const bool inside = watch->crossings % 2, in_file = watch->function || !watch->variant;
    const char *const it = given_or(watch->function, "It");
    Finding finding = {.where = in_file ? (Case){0} : watch->where};
    if (!in_time) {
        finding_add(&finding, FAULT_TIMEOUT,
                    "%s did not end within the time limit of %.3g s, which --timeout sets.", it,
                    limit());
        if (!in_file)
            finding_add(&finding, FAULT_TIMEOUT,
                        "A loop ends only if its Cont_with adds the middle block to the part that "
                        "grows.");
    } else if (watch->fault) {
        finding.fault = watch->fault;
        text_print(&finding.lines, "%.*s", MESSAGE_BYTES, watch->lines);
    } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE && !inside) {
        raise(SIGPIPE); /* nobody reads the results any more */
    } else if (WIFSIGNALED(status) && watch->crossings == 0) {
        refuse("the checks ended before they reached the variant: %s", strsignal(WTERMSIG(status)));
    } else if (WIFSIGNALED(status)) {
        finding_add(&finding, FAULT_CRASH, "%s %s with signal %d: %s.", it,
                    inside ? "crashed" : "returned, but then the process crashed", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    } else if (!inside && WEXITSTATUS(status) != EXIT_DONE) {
        fflush(stdout);
        _Exit(WEXITSTATUS(status)); /* the child has said why */
    } else if (!watch->finished) {
        finding_add(&finding, FAULT_EXIT, "%s called exit(%d), where it should return.", it,
                    WEXITSTATUS(status));
    }
    finding.in_file = in_file && finding.fault;
    return finding;
}

Finding child_run(ChildWork *work, ChildListener *listen, void *context)
{
    int ends[2];
    watch = mmap(NULL, sizeof *watch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (watch == MAP_FAILED || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        refuse("cannot prepare a process for the variant: %s", strerror(errno));

    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no exit status to wait for */
    fflush(NULL);
    const pid_t child = fork();
    if (child < 0)
        refuse("cannot start a process for the variant: %s", strerror(errno));
    channel = ends[child == 0];
    if (child == 0) {
        prepare_child();
        work(context);
        finish();
    }

    /* The child's end stays open here too, so that `poll` wakes for messages alone. */
    int status = 0;
    const bool in_time = supervise(child, &status, listen, context);
    while (receive(listen, context))
        continue;
    const Finding finding = explain(status, in_time);
    last_variant = finding.in_file ? NULL : watch->variant;
    close(ends[0]);
    close(ends[1]);
    munmap(watch, sizeof *watch);
    return finding;
}

const char *child_last_variant(void)
{
    return last_variant;
}
