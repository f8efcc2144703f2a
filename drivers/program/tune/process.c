#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/program.h"
#include "supervisor.h"

enum { KEPT_BYTES = 1 << 20, CHUNK_BYTES = 1 << 16 };
enum { OUTPUT, MESSAGES, SIGNALS, SOURCES };

/* The terminal's signals do not reach the command, so they come here. One that is ignored,
   as under nohup, or blocked stays so. */
static sigset_t watched_signals(void)
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};
    sigset_t set, blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigemptyset(&set);
    for (size_t k = 0; k < LENGTH(interrupts); k++) {
        struct sigaction action;
        if (sigaction(interrupts[k], NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
            !sigismember(&blocked, interrupts[k]))
            sigaddset(&set, interrupts[k]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&set, SIGCHLD);
    return set;
}

/* Reads what a pipe holds now, and closes it at its end. Returns whether it held anything. */
static bool collect(struct pollfd *source, Text *text)
{
    char chunk[CHUNK_BYTES];
    const ssize_t count = source->fd >= 0 ? read(source->fd, chunk, sizeof chunk) : -1;
    if (count == 0) {
        close(source->fd);
        source->fd = -1;
    }
    if (count <= 0)
        return false;
    for (ssize_t k = 0; k < count; k++)
        if (chunk[k] == '\0')
            chunk[k] = ' ';
    if (text->length > 2 * (size_t)KEPT_BYTES) {
        memmove(text->bytes, text->bytes + text->length - KEPT_BYTES, KEPT_BYTES);
        text->length = KEPT_BYTES;
    }
    text_append(text, chunk, (size_t)count);
    return true;
}

/* Collects the output until the supervisor has ended. Returns the interrupt that it passed on, or
 * 0. */
static int follow(pid_t supervisor, struct pollfd *sources, Text *output, Text *messages)
{
    int interrupt = 0;
    while (waitpid(supervisor, NULL, WNOHANG) == 0) {
        poll(sources, SOURCES, -1);
        collect(&sources[OUTPUT], output);
        collect(&sources[MESSAGES], messages);
        struct signalfd_siginfo caught;
        if (read(sources[SIGNALS].fd, &caught, sizeof caught) > 0 && caught.ssi_signo != SIGCHLD) {
            interrupt = interrupt == 0 || interrupt == SIGTSTP ? (int)caught.ssi_signo : interrupt;
            kill(supervisor, interrupt);
        }
    }
    return interrupt;
}

/* Another user's process may live and write on for ever, so this takes what a pipe can hold. */
static void drain(struct pollfd *source, Text *text)
{
    for (int k = 0; k < KEPT_BYTES / CHUNK_BYTES && collect(source, text); k++)
        continue;
    text_append(text, "", 0);
}

Outcome process_run(char *const *command, char *const *environment, double timeout)
{
    Launch launch = {command, environment, timeout, .watched = watched_signals()};
    sigprocmask(SIG_BLOCK, &launch.watched, &launch.mask);
    Outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int output[2], messages[2];
    const int signals = signalfd(-1, &launch.watched, SFD_NONBLOCK | SFD_CLOEXEC);
    if (shared == MAP_FAILED || signals < 0 || pipe2(output, O_CLOEXEC) != 0 ||
        pipe2(messages, O_CLOEXEC) != 0 || fcntl(output[0], F_SETFL, O_NONBLOCK) != 0 ||
        fcntl(messages[0], F_SETFL, O_NONBLOCK) != 0)
        refuse("cannot prepare a process for the command: %s", strerror(errno));
    struct pollfd sources[SOURCES] = {
        {output[0], POLLIN, 0}, {messages[0], POLLIN, 0}, {signals, POLLIN, 0}};

    launch.output = output[1];
    launch.messages = messages[1];
    const pid_t supervisor = supervisor_start(&launch, shared);
    if (supervisor < 0)
        refuse("cannot start a process for the command: %s", strerror(errno));
    close(output[1]);
    close(messages[1]);

    Outcome outcome = {0};
    const int interrupt = follow(supervisor, sources, &outcome.output, &outcome.messages);
    outcome.ending = interrupt ? ENDED_BY_USER : shared->ending;
    outcome.code = interrupt ? interrupt : shared->code;
    outcome.seconds = shared->seconds;
    drain(&sources[OUTPUT], &outcome.output);
    drain(&sources[MESSAGES], &outcome.messages);

    for (int k = 0; k < SOURCES; k++)
        if (sources[k].fd >= 0)
            close(sources[k].fd);
    munmap(shared, sizeof *shared);
    sigprocmask(SIG_SETMASK, &launch.mask, NULL);
    return outcome;
}

void outcome_free(Outcome *outcome)
{
    free(outcome->output.bytes);
    free(outcome->messages.bytes);
}
