/* The flag program. Under the name of a variant's driver, it runs that variant. */
#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/interrupt.h"
#include "core/output.h"
#include "operations/catalog.h"

static const Command *const commands[] = {
    &info_command,  &list_command,  &run_command,  &new_command, &try_command,
    &solve_command, &eig_command,   &svd_command,  &fit_command, &lp_command,
    &tune_command,  &bench_command, &plot_command, NULL};

static void print_overview(FILE *file)
{
    fputs("Usage: flag COMMAND [OPTIONS]\n\n"
          "Dense linear algebra on NVIDIA GPUs in the FLAME style.\n\nCommands:\n",
          file);
    for (size_t k = 0; commands[k]; k++)
        fprintf(file, "  %-8s%s\n", commands[k]->name, commands[k]->summary);
    fputs("\nEvery command takes --backend auto|cuda|host, --json, --help and --version.\n"
          "Exit codes: 0 done, 1 the mathematics failed, 2 bad usage, bad input or no memory.\n\n"
          "Examples:\n"
          "  flag run chol\n"
          "  flag solve A.mtx B.mtx -o X.mtx\n"
          "  flag eig A.mtx --plot spectrum.svg\n"
          "  flag fit DATA.csv --response y\n"
          "  flag lp FILE.mps\n"
          "  flag tune chol -n 2048\n"
          "  flag run --help\n",
          file);
}

static ExitCode execute(const Command *command, int argc, char **argv)
{
    const Arguments arguments = command_parse(command, argc, argv);
    for (int k = 0; k < arguments.operands && !command->takes_words; k++)
        output_spare(arguments.operand[k]);
    output_reserve_standard(arguments.format);
    return command->main(&arguments);
}

/* `chol_blk_var3 OPTIONS` is `flag run chol --variant blk_var3 OPTIONS`. */
static ExitCode drive_variant(const Operation *operation, const Variant *variant, int argc,
                              char **argv)
{
    char *const first[] = {argv[0], (char *)operation->name, "--variant", (char *)variant->name};
    char **all = allocate(LENGTH(first) + (size_t)argc, sizeof *all);
    memcpy(all, first, sizeof first);
    memcpy(all + LENGTH(first), argv + 1, (size_t)argc * sizeof *all);
    const ExitCode code = execute(&run_command, (int)LENGTH(first) + argc - 1, all);
    free(all);
    return code;
}

/* Options may stand before the command's name too. */
static ExitCode dispatch(int argc, char **argv)
{
    for (int at = 1; at < argc; at++) {
        if (argv[at][0] == '-' || strcmp(argv[at - 1], "--backend") == 0)
            continue;
        for (size_t k = 0; commands[k]; k++) {
            if (strcmp(argv[at], commands[k]->name) == 0) {
                memmove(argv + at, argv + at + 1, (size_t)(argc - at) * sizeof *argv);
                return execute(commands[k], argc - 1, argv);
            }
        }
        refuse("unknown command '%s'; see 'flag --help'", argv[at]);
    }

    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        print_version();
        return EXIT_DONE;
    }
    const bool help = argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0);
    print_overview(help ? stdout : stderr);
    return help ? EXIT_DONE : EXIT_REFUSED;
}

/* Results that are complete still appear if, say, their plot cannot be drawn. */
static void refuse_after_results(const char *message)
{
    report_flush();
    say("%s", message);
}

int main(int argc, char **argv)
{
    on_warning(report_warning);
    on_refusal(refuse_after_results);
    interrupts_to_this_thread();

    const char *name = argc > 0 ? basename(argv[0]) : "";
    for (const Operation *const *operation = operations; *operation; operation++)
        FOR_EACH_VARIANT (variant, *operation)
            if (strcmp(name, variant->driver) == 0)
                return command_finish(drive_variant(*operation, variant, argc, argv));
    return command_finish(dispatch(argc, argv));
}
