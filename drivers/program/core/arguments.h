/* The command lines of flag and flag-mpi. One table per command gives its parser and its help. */
#ifndef DRIVERS_ARGUMENTS_H
#define DRIVERS_ARGUMENTS_H

#include "list.h"
#include "report.h"

enum { MAX_OPTIONS = 40, MAX_REPEATED = 512 };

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
    const char *name;     /* empty in a program that has no other */
    const char *operands; /* as the help shows them */
    int min_operands, max_operands;
    const char *summary;
    const char *details;
    const char *examples;
    Option options[MAX_OPTIONS];
    bool takes_words; /* its operands are not files that it reads */
    bool has_rows;    /* it takes --csv */
    ExitCode (*main)(const Arguments *arguments);
} Command;

extern const Choice backend_names[];

/* Reads argv[1] onwards. Exits after --help, --version or a mistake. */
Arguments command_parse(const Command *command, int argc, char **argv);

/* The value of an option that takes a time. */
double seconds_parse(const char *option, const char *text);

void print_version(void);

#endif
