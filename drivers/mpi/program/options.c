#include "options.h"

#include <limits.h>
#include <stdlib.h>

#include "core/arguments.h"

enum { N, M, NB, GRID, TYPE, REPEAT };

const Choice operation_names[] = {{"chol", CHOL}, {"lu", LU}, {"lstsq", LSTSQ}, {0}};

static const Command command = {
    .name = "",
    .operands = "chol|lu|lstsq",
    .min_operands = 1,
    .max_operands = 1,
    .details = "Solves a random problem that is spread over the ranks of mpirun, and checks the\n"
               "solution. The cuda backend is cuSOLVERMp with a GPU for each rank, and the host\n"
               "backend is ScaLAPACK.\n\n"
               "Exit codes: 0 done; 1 the mathematics or its check failed; 2 bad usage or too\n"
               "little memory.",
    .examples = "  mpirun -n 4 flag-mpi chol -n 20000\n"
                "  mpirun -n 4 flag-mpi lstsq -m 100000 -n 500 --grid 4x1 --type z --json",
    .options =
        {
            [N] = {NULL, 'n', "N", "the columns of the matrix (2048)"},
            [M] = {NULL, 'm', "M", "its rows, for lstsq (2 N)"},
            [NB] = {"nb", 0, "NB", "the side of a block (the engine's)"},
            [GRID] = {"grid", 0, "ROWSxCOLS", "the arrangement of the ranks (as square as can be)"},
            [TYPE] = {"type", 0, "s|d|c|z", "the datatype (d)"},
            [REPEAT] = {"repeat", 0, "K", "report the fastest of K runs (2)"},
        },
};

static FLAG_Dim count_or(const char *option, const char *text, FLAG_Dim otherwise)
{
    return text ? one_number(option, text, 1, INT_MAX) : otherwise;
}

static FLAG_Backend backend_of(const Arguments *arguments)
{
    const char *variable = getenv("FLAG_BACKEND");
    const char *name = given_or(arguments->backend, variable && *variable ? variable : "auto");
    return (FLAG_Backend)choice_value("FLAG_BACKEND", name, backend_names);
}

options parse_options(int argc, char **argv)
{
    const Arguments arguments = command_parse(&command, argc, argv);
    const char *const *option = arguments.option;
    options chosen = {
        .op = (operation)choice_value("the operation", arguments.operand[0], operation_names),
        .type = (FLAG_Datatype)choice_value("--type", given_or(option[TYPE], "d"), type_names),
        .backend = backend_of(&arguments),
        .n = count_or("-n", option[N], 2048),
        .nb = count_or("--nb", option[NB], 0),
        .repeat = count_or("--repeat", option[REPEAT], 2),
        .grid = option[GRID] ? one_pair("--grid", option[GRID], "2x4") : (Pair){0},
        .json = arguments.format == FORMAT_JSON,
    };
    chosen.m = count_or("-m", option[M], chosen.op == LSTSQ ? 2 * chosen.n : chosen.n);
    if (chosen.op != LSTSQ && chosen.m != chosen.n)
        refuse("-m is for lstsq alone");
    if (chosen.m > INT_MAX)
        refuse("there are too many rows");
    if (chosen.m < chosen.n)
        refuse("-m must not be less than -n");
    return chosen;
}
