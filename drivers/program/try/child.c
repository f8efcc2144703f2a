#include "child.h"

#include <errno.h>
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

enum { MESSAGE_BYTES = 1 << 16, TICK_MILLISECONDS = 20 };

/* Memory that both processes see. Writing here costs a timed call nothing that shows. */
typedef struct Watch {
    Case where;
    _Atomic double limit;
    atomic_ulong crossings; /* into and out of the user's code, so odd while it runs */
    atomic_bool finished;
} Watch;

static Watch *watch;
static int channel; /* this process's end of the connection */

/* ---- The child ---- */

void child_enter(const Case *where, double seconds)
{
    watch->where = *where;
    watch->limit = seconds;
    watch->crossings++;
}

void child_leave(void)
{
    watch->crossings++;
}

void child_send(json_t *message)
{
    char bytes[MESSAGE_BYTES];
    const size_t count = json_dumpb(message, bytes, sizeof bytes, JSON_COMPACT);
    json_decref(message);
    if (count == 0 || count > sizeof bytes || send(channel, bytes, count, 0) < 0)
        refuse("cannot pass the results on");
}

void child_finish(void)
{
    progress_clear();
    fflush(NULL);
    watch->finished = true;
    _Exit(EXIT_DONE); /* without exit handlers, which may be the user's */
}

static void send_warning(const char *message)
{
    child_send(json_pack("{so}", "warning", quote_json(message)));
}

/* The child dies with its parent, dies plainly of a fault, and leaves no core file. */
static void prepare_child(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    on_warning(send_warning);
    for (size_t k = 0; k < LENGTH(faults); k++)
        signal(faults[k], SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        close(STDOUT_FILENO);
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that what was printed before a crash is seen */
}

/* ---- The parent ---- */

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
    } else if (message) {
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
        } else if (crossings % 2 && (double)++ticks * TICK_MILLISECONDS / 1000 > watch->limit) {
            kill(child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
    }
    return true;
}

static Finding explain(int status, bool in_time)
{
    Finding finding = {.where = watch->where};
    const bool inside = watch->crossings % 2;
    if (!in_time) {
        finding_add(&finding, FAULT_TIMEOUT,
                    "It did not end within the time limit of %.3g s, which --timeout sets.",
                    watch->limit);
        finding_add(&finding, FAULT_TIMEOUT,
                    "A loop ends only if its Cont_with adds the middle block to the part that "
                    "grows.");
    } else if (WIFSIGNALED(status) && watch->crossings == 0) {
        refuse("the checks ended before they reached the variant: %s", strsignal(WTERMSIG(status)));
    } else if (WIFSIGNALED(status)) {
        finding_add(&finding, FAULT_CRASH, "%s with signal %d: %s.",
                    inside ? "It crashed" : "It returned, but then the process crashed",
                    WTERMSIG(status), strsignal(WTERMSIG(status)));
    } else if (!inside && WEXITSTATUS(status) == EXIT_REFUSED) {
        fflush(stdout);
        _Exit(EXIT_REFUSED); /* the child has said why */
    } else if (!watch->finished) {
        finding_add(&finding, FAULT_EXIT, "It called exit(%d), where it should return.",
                    WEXITSTATUS(status));
    }
    return finding;
}

Finding child_run(ChildWork *work, ChildListener *listen, void *context)
{
    int ends[2];
    watch = mmap(NULL, sizeof *watch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (watch == MAP_FAILED || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        refuse("cannot prepare a process for the variant: %s", strerror(errno));

    fflush(NULL);
    const pid_t child = fork();
    if (child < 0)
        refuse("cannot start a process for the variant: %s", strerror(errno));
    channel = ends[child == 0];
    if (child == 0) {
        prepare_child();
        work(context);
        child_finish();
    }

    /* The child's end stays open here too, so that `poll` wakes for messages alone. */
    int status = 0;
    const bool in_time = supervise(child, &status, listen, context);
    while (receive(listen, context))
        continue;
    const Finding finding = explain(status, in_time);
    close(ends[0]);
    close(ends[1]);
    munmap(watch, sizeof *watch);
    return finding;
}
