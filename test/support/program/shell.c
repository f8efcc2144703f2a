#include "shell.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "support/harness.h"
#include "support/scratch.h"

shell_result shell(const char *command)
{
    FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c): a shell is the point */
    assert_that(pipe != NULL);
    char *output = NULL;
    size_t capacity = 0;
    const bool printed = getdelim(&output, &capacity, '\0', pipe) > 0;
    const int status = pclose(pipe);
    scratch_defer(free, output);
    return (shell_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                          printed ? output : ""};
}

const char *build_path(const char *relative)
{
    char *program = realpath("/proc/self/exe", NULL);
    assert_that(program != NULL);
    scratch_defer(free, program);
    return scratch_text("%s/%s", dirname(dirname(program)), relative);
}
