/* The commands of flag, and how each starts and ends. */
#ifndef DRIVERS_COMMAND_H
#define DRIVERS_COMMAND_H

#include "arguments.h"

extern const Command info_command, list_command, run_command, solve_command, eig_command,
    svd_command, bench_command, plot_command, new_command, try_command, fit_command, lp_command,
    tune_command;

/* Puts --backend in the environment, for the library and for programs that this one runs. */
void command_pass_backend(const Arguments *arguments);

/* Starts the library on the backend that was asked for. With `announce`, says what auto took. */
void command_start(const Arguments *arguments, bool announce);

/* Prints the JSON, and flushes standard output. Returns `code`, unless results were lost on the
 * way. */
ExitCode command_finish(ExitCode code);

#endif
