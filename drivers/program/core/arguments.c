#include "arguments.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The options of every command follow its own in one numbering. */
enum { BACKEND = MAX_OPTIONS, JSON, CSV, HELP, VERSION, ALL_OPTIONS };

/* getopt_long returns a long option's number above any letter. */
enum { LONG_FORM = 256, HELP_COLUMN = 26 };

static const Option common[] = {
    {"backend", 0, "NAME", "auto, cuda or host (default: FLAG_BACKEND, or auto)"},
    {"json", 0, NULL, "print the results as JSON"},
    {"csv", 0, NULL, "print the results as CSV"},
    {"help", 'h', NULL, "print this help"},
    {"version", 0, NULL, "print the version"},
};

const Choice backend_names[] = {
    {"auto", FLAG_BACKEND_AUTO}, {"cuda", FLAG_BACKEND_CUDA}, {"host", FLAG_BACKEND_HOST}, {0}};

/* Such as "flag run". It lasts until the next call. */
static const char *title_of(const Command *command)
{
    static char title[64];
    snprintf(title, sizeof title, "%s%s%s", program_name, *command->name ? " " : "", command->name);
    return title;
}

/* Option number k, or NULL if the command has none such. */
static const Option *option_at(const Command *command, int k)
{
    if (k >= MAX_OPTIONS)
        return k != CSV || command->has_rows ? &common[k - MAX_OPTIONS] : NULL;
    return command->options[k].help ? &command->options[k] : NULL;
}

static void print_option(const Option *option)
{
    int width = printf("  ");
    if (option->letter)
        width += printf("-%c%s", option->letter, option->name ? ", " : "");
    if (option->name)
        width += printf("--%s", option->name);
    if (option->argument)
        width += printf(" %s", option->argument);
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const Command *command)
{
    printf("Usage: %s %s%s[OPTIONS]\n\n%s\n\nOptions:\n", title_of(command), command->operands,
           *command->operands ? " " : "", command->details);
    for (int k = 0; k < ALL_OPTIONS; k++)
        if (option_at(command, k))
            print_option(option_at(command, k));
    printf("\nExamples:\n%s\n", command->examples);
}

void print_version(void)
{
    printf("%s %s\n", program_name, FLAG_Get_info(FLAG_INFO_VERSION));
}

/* The options in the forms that getopt_long takes. */
typedef struct Syntax {
    struct option names[ALL_OPTIONS + 1];
    char letters[2 * ALL_OPTIONS + 2];
} Syntax;

static Syntax syntax_of(const Command *command)
{
    Syntax syntax = {.letters = ":"};
    struct option *name = syntax.names;
    char *letter = syntax.letters + 1;
    for (int k = 0; k < ALL_OPTIONS; k++) {
        const Option *option = option_at(command, k);
        if (option && option->name)
            *name++ =
                (struct option){option->name, option->argument ? required_argument : no_argument,
                                NULL, LONG_FORM + k};
        if (option && option->letter)
            *letter++ = option->letter;
        if (option && option->letter && option->argument)
            *letter++ = ':';
    }
    return syntax;
}

/* The number of the option that getopt_long found. */
static int option_number(const Command *command, int found, char *const *argv)
{
    if (found >= LONG_FORM)
        return found - LONG_FORM;
    for (int k = 0; k < ALL_OPTIONS; k++)
        if (option_at(command, k) && option_at(command, k)->letter == found)
            return k;

    const char letter[] = {'-', (char)optopt, '\0'};
    const char *given = optopt > 0 && optopt < LONG_FORM ? letter : argv[optind - 1];
    refuse("%s %s; see '%s --help'", found == ':' ? "no value follows" : "unknown option", given,
           title_of(command));
}

/* getopt_long takes any start of a name, whose meaning a new option would change. */
static void require_whole_name(const Command *command, const Option *option, char *const *argv)
{
    const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    const size_t length = strcspn(word, "=");
    if (length != strlen("--") + strlen(option->name))
        refuse("unknown option %.*s; see '%s --help'", (int)length, word, title_of(command));
}

/* Of other options the last counts, but a second list would seem to add to the first. */
static void refuse_second_list(const Option *option)
{
    const char *value = option->argument ? option->argument : "";
    const char letter[] = {option->letter, '\0'};
    if (strchr(value, ',') || strcmp(value, "LIST") == 0 || strcmp(value, "SIZES") == 0)
        refuse("give %s%s once, with commas between its items", option->name ? "--" : "-",
               option->name ? option->name : letter);
}

static void add_repeated(Arguments *arguments, const Option *option, const char *value)
{
    if (arguments->repeats == MAX_REPEATED)
        refuse("--%s: more than %d of them", option->name, MAX_REPEATED);
    arguments->repeated[arguments->repeats++] = value;
}

static int count_verbatim(int argc, char *const *argv)
{
    for (int at = 1; at < argc; at++)
        if (strcmp(argv[at], "--") == 0)
            return argc - at - 1;
    return 0;
}

Arguments command_parse(const Command *command, int argc, char **argv)
{
    Arguments arguments = {.verbatim = count_verbatim(argc, argv)};
    const Syntax syntax = syntax_of(command);
    const char *given[ALL_OPTIONS] = {0};
    for (int found; (found = getopt_long(argc, argv, syntax.letters, syntax.names, NULL)) != -1;) {
        const int k = option_number(command, found, argv);
        const Option *option = option_at(command, k);
        if (found >= LONG_FORM)
            require_whole_name(command, option, argv);
        if (given[k])
            refuse_second_list(option);
        if (option->argument && strstr(option->argument, "..."))
            add_repeated(&arguments, option, optarg);
        given[k] = optarg ? optarg : "";
    }

    if (given[HELP])
        print_help(command);
    else if (given[VERSION])
        print_version();
    if (given[HELP] || given[VERSION]) {
        flush_output();
        exit(EXIT_DONE);
    }

    arguments.operand = argv + optind;
    arguments.operands = argc - optind;
    arguments.backend = given[BACKEND];
    arguments.format = given[JSON] ? FORMAT_JSON : given[CSV] ? FORMAT_CSV : FORMAT_TEXT;
    memcpy(arguments.option, given, sizeof arguments.option);

    if (given[JSON] && given[CSV])
        refuse("choose one of --json and --csv");
    if (given[BACKEND])
        choice_value("--backend", given[BACKEND], backend_names);
    if (arguments.operands < command->min_operands)
        refuse("usage: %s %s; see '%s --help'", title_of(command), command->operands,
               title_of(command));
    if (arguments.operands > command->max_operands)
        refuse("unexpected argument '%s'; see '%s --help'",
               arguments.operand[command->max_operands], title_of(command));
    return arguments;
}

double seconds_parse(const char *option, const char *text)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end || !isfinite(seconds) || seconds <= 0)
        refuse("%s: '%s' is not a positive number of seconds", option, text);
    return seconds;
}
