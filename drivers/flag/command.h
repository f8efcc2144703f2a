/* Commands and their options. One table per command gives both its parser and its help. */
#ifndef DRIVERS_COMMAND_H
#define DRIVERS_COMMAND_H

#include "program.h"
#include "report.h"

enum { MAX_OPTIONS = 28, MAX_REPEATED = 512 };

typedef struct Option {
    const char *name;     /* the long form, or NULL */
    char letter;          /* the short form, or 0 */
    const char *argument; /* its name in the help, or NULL for a switch */
    const char *help;
} Option;

typedef struct Arguments {
    const char *option[MAX_OPTIONS]; /* by place in the command's table; NULL when not given */
    char *const *operand;
    int operands;
    int verbatim; /* how many of them follow "--" */

    /* Each value of the option whose argument ends with "...". A command may have one such. */
    const char *repeated[MAX_REPEATED];
    int repeats;

    const char *backend;
    Format format;
} Arguments;

typedef struct Command {
    const char *name;
    const char *operands; /* as the help shows them */
    int min_operands, max_operands;
    const char *summary;
    const char *details;
    const char *examples;
    Option options[MAX_OPTIONS];
    bool has_rows; /* it takes --csv */
    ExitCode (*main)(const Arguments *arguments);
} Command;

extern const Command info_command, list_command, run_command, solve_command, bench_command,
    plot_command, new_command, try_command, fit_command, lp_command, tune_command;

/* Reads argv[1] onwards. Exits after --help, --version or a mistake. */
Arguments command_parse(const Command *command, int argc, char **argv);

/* Puts --backend in the environment, for the library and for programs that this one runs. */
void command_pass_backend(const Arguments *arguments);

/* Starts the library on the backend that was asked for. With `announce`, says what auto took. */
void command_start(const Arguments *arguments, bool announce);

/* The value of an option that takes a time. */
double seconds_parse(const char *option, const char *text);

void print_version(void);

/* Flushes standard output. Returns `code`, unless results were lost on the way. */
ExitCode command_finish(ExitCode code);

#endif
