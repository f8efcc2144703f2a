/* Running other programs. The texts are scratch memory. Tests run in the repository's root. */
#ifndef TEST_SHELL_H
#define TEST_SHELL_H

typedef struct shell_result {
    int status;         /* the exit status, or 128 plus the signal */
    const char *output; /* standard output; add 2>&1 for the rest */
} shell_result;

/* Runs a command line with /bin/sh. */
shell_result shell(const char *command);

/* The absolute path of a file in the build folder that holds this program. */
const char *build_path(const char *relative);

#endif
