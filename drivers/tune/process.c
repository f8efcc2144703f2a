#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

enum { KEPT_BYTES = 1 << 20, CHUNK_BYTES = 1 << 16 };
enum { OUTPUT, MESSAGES, SIGNALS, SOURCES };

/* The terminal's signals do not reach the command's group, so they come here. One that is ignored,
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

/* Returns an errno. */
static int start(pid_t *child, char *const *command, char *const *environment, int output,
                 int messages, const sigset_t *mask)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&files) || posix_spawnattr_init(&attributes) ||
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&files, messages, STDERR_FILENO) ||
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0))
        refuse("no memory to start the command");
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, mask);
    const int error = *command
                          ? posix_spawnp(child, *command, &files, &attributes, command, environment)
                          : ENOENT;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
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

/* Leaves the child unreaped, so that its number still stands for its group. */
static void supervise(pid_t child, struct pollfd *sources, double deadline, Outcome *outcome)
{
    for (;;) {
        siginfo_t end = {0};
        struct signalfd_siginfo caught;
        if (read(sources[SIGNALS].fd, &caught, sizeof caught) > 0 && caught.ssi_signo != SIGCHLD) {
            outcome->ending = ENDED_BY_USER;
            outcome->code = (int)caught.ssi_signo;
            return;
        }
        if (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid != 0) {
            outcome->ending = end.si_code == CLD_EXITED ? ENDED_BY_EXIT : ENDED_BY_SIGNAL;
            outcome->code = end.si_status;
            return;
        }
        const double left = deadline - clock_seconds();
        if (left <= 0) {
            outcome->ending = ENDED_BY_TIMEOUT;
            return;
        }
        poll(sources, SOURCES, (int)ceil(1000 * fmin(left, 60)));
        collect(&sources[OUTPUT], &outcome->output);
        collect(&sources[MESSAGES], &outcome->messages);
    }
}

/* A process that has left the group may write on for ever, so this takes what a pipe can hold. */
static void drain(struct pollfd *source, Text *text)
{
    for (int k = 0; k < KEPT_BYTES / CHUNK_BYTES && collect(source, text); k++)
        continue;
    text_append(text, "", 0);
}

Outcome process_run(char *const *command, char *const *environment, double timeout)
{
    const sigset_t watched = watched_signals();
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &watched, &mask);
    int output[2], messages[2];
    const int signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signals < 0 || pipe2(output, O_CLOEXEC) != 0 || pipe2(messages, O_CLOEXEC) != 0 ||
        fcntl(output[0], F_SETFL, O_NONBLOCK) != 0 || fcntl(messages[0], F_SETFL, O_NONBLOCK) != 0)
        refuse("cannot prepare a process for the command: %s", strerror(errno));
    struct pollfd sources[SOURCES] = {
        {output[0], POLLIN, 0}, {messages[0], POLLIN, 0}, {signals, POLLIN, 0}};

    pid_t child = 0;
    const double begin = clock_seconds();
    Outcome outcome = {.ending = NEVER_STARTED,
                       .code = start(&child, command, environment, output[1], messages[1], &mask)};
    close(output[1]);
    close(messages[1]);
    if (outcome.code == 0) {
        supervise(child, sources, begin + timeout, &outcome);
        outcome.seconds = clock_seconds() - begin;
        kill(-child, SIGKILL);
        kill(child, SIGKILL); /* in case it has changed its group */
        waitpid(child, NULL, 0);
    }

    drain(&sources[OUTPUT], &outcome.output);
    drain(&sources[MESSAGES], &outcome.messages);
    for (int k = 0; k < SOURCES; k++)
        if (sources[k].fd >= 0)
            close(sources[k].fd);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return outcome;
}

void outcome_free(Outcome *outcome)
{
    free(outcome->output.bytes);
    free(outcome->messages.bytes);
}
