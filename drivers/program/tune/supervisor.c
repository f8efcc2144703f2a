#include "supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/program.h"

enum { TUNER_IS_GONE = SIGUSR1 };

/* After SIGTERM, for a compiler to remove its files or a launcher to stop its remote jobs. */
static const double grace_seconds = 1;

/* Returns an errno. */
static int start(const Launch *launch, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    if (!*launch->command)
        return ENOENT;
    if (posix_spawn_file_actions_init(&files) || posix_spawnattr_init(&attributes) ||
        posix_spawn_file_actions_adddup2(&files, launch->output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&files, launch->messages, STDERR_FILENO) ||
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0))
        return ENOMEM;
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &launch->mask);
    return posix_spawnp(child, *launch->command, &files, &attributes, launch->command,
                        launch->environment);
}

/* Returns a signal, or -1 if none has come by then. */
static int await(const sigset_t *signals, double seconds)
{
    return sigtimedwait(signals, NULL, &(struct timespec){0, (long)(1e9 * fmin(seconds, 0.5))});
}

static void supervise(pid_t child, const sigset_t *watched, double deadline, Outcome *outcome)
{
    outcome->ending = ENDED_BY_TIMEOUT;
    for (double left; (left = deadline - clock_seconds()) > 0;) {
        const int caught = await(watched, left);
        if (caught > 0 && caught != SIGCHLD) {
            *outcome = (Outcome){.ending = ENDED_BY_USER, .code = caught};
            return;
        }
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child) {
                outcome->ending = WIFEXITED(status) ? ENDED_BY_EXIT : ENDED_BY_SIGNAL;
                outcome->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
                return;
            }
        }
    }
}

/* ---- What is left of the run ---- */

/* Reaps those that have ended. */
static bool has_children(void)
{
    pid_t ended = 0;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

static void end_group(pid_t group, const sigset_t *watched)
{
    const double deadline = clock_seconds() + grace_seconds;
    kill(-group, SIGTERM);
    while (has_children() && kill(-group, 0) == 0 && clock_seconds() < deadline)
        await(watched, 0.01);
    kill(-group, SIGKILL);
}

/* Returns whether any could be killed. Their own children then take their place. */
static bool kill_children(void)
{
    bool killed = false;
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        const pid_t ended = process > 0 ? waitpid(process, NULL, WNOHANG) : -1;
        killed |= ended > 0 || (ended == 0 && kill(process, SIGKILL) == 0 &&
                                waitpid(process, NULL, 0) == process);
    }
    if (processes)
        closedir(processes);
    return killed;
}

/* ---- The supervisor ---- */

/* Under a name and in a session of its own, it is spared when the tuner is killed by name or with
   its job. Without a terminal, a command that asks for a password fails and does not hang. */
static void keep(const Launch *launch, pid_t tuner, Outcome *outcome)
{
    sigset_t watched = launch->watched;
    sigaddset(&watched, TUNER_IS_GONE);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    setsid();
    prctl(PR_SET_NAME, "supervisor");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, TUNER_IS_GONE);
    if (getppid() != tuner)
        return;

    pid_t child = 0;
    const double begin = clock_seconds();
    const int error = start(launch, &child);
    if (error != 0) {
        *outcome = (Outcome){.ending = NEVER_STARTED, .code = error};
        return;
    }
    closefrom(STDIN_FILENO); /* the journal's lock is to end with the tuner */
    Outcome result = {0};
    supervise(child, &watched, begin + launch->timeout, &result);
    result.seconds = clock_seconds() - begin;
    *outcome = result;

    end_group(child, &watched);
    while (has_children() && kill_children())
        continue;
}

pid_t supervisor_start(const Launch *launch, Outcome *outcome)
{
    *outcome = (Outcome){.ending = ENDED_BY_SIGNAL, .code = SIGKILL}; /* should the supervisor be */
    const pid_t tuner = getpid(), supervisor = fork();
    if (supervisor == 0) {
        keep(launch, tuner, outcome);
        _Exit(EXIT_DONE);
    }
    return supervisor;
}
