#include "names.h"

#include <ctype.h>
#include <string.h>

/* Householder's letters for the elements of a, b, c, ... */
static const char *const greek[] = {
    "alpha", "beta",  "gamma",   "delta", "epsilon", "phi",     "xi",  "eta",   "iota",
    "iota",  "kappa", "lambda",  "mu",    "nu",      "omicron", "pi",  "theta", "rho",
    "sigma", "tau",   "upsilon", "nu",    "omega",   "chi",     "psi", "zeta"};

static Grid grid_of(Partitioning how, int parts)
{
    const int uncut = how != PART_NONE;
    return (Grid){.rows = how & PART_2x1 ? parts : uncut,
                  .columns = how & PART_1x2 ? parts : uncut};
}

/* Row and column of a part, by those `marks` that its partitioning calls for. */
static void write_name(char name[static PART_NAME_BYTES], const char *stem, const char *joint,
                       Partitioning how, const char marks[static 2], const char *suffix)
{
    snprintf(name, PART_NAME_BYTES, "%.64s%s%.*s%.*s%s", stem, joint, (how & PART_2x1) != 0,
             &marks[0], (how & PART_1x2) != 0, &marks[1], suffix);
}

static Names names_of(const Cut *cut, bool blocked, bool flame)
{
    const FLAG_Operand *operand = cut->operand;
    const char *joint = flame ? "" : "_";
    const char small[] = {(char)tolower((unsigned char)operand->name[0]), 0};
    Names names = {grid_of(cut->how, 2), grid_of(cut->how, 3)};
    FOR_EACH_PART (i, j, &names.halves)
        write_name(names.halves.name[i][j], operand->name, joint, cut->how,
                   (char[]){"TB"[i], "LR"[j]}, "");

    FOR_EACH_PART (i, j, &names.thirds) {
        const bool row = flame && !blocked && cut->how & PART_2x1 && i == 1;
        const bool column = flame && !blocked && cut->how & PART_1x2 && j == 1;
        const bool element =
            (row && (column || has_one_column(operand))) || (column && has_one_row(operand));
        const char *stem = element ? greek[small[0] - 'a'] : row || column ? small : operand->name;
        write_name(names.thirds.name[i][j], stem, joint, cut->how, (char[]){"012"[i], "012"[j]},
                   row && !element ? "t" : "");
    }
    return names;
}

static bool grid_has(const Grid *grid, const char *name)
{
    FOR_EACH_PART (i, j, grid)
        if (strcmp(grid->name[i][j], name) == 0)
            return true;
    return false;
}

bool name_is_used(const Loop *loop, const Names names[static FLAG_MAX_OPERANDS], const char *name)
{
    FOR_EACH_CUT (cut, loop) {
        const Names *parts = &names[cut - loop->cuts];
        if (strcmp(cut->operand->name, name) == 0 || grid_has(&parts->halves, name) ||
            grid_has(&parts->thirds, name))
            return true;
    }
    return false;
}

static bool is_free(const Loop *loop, const Names names[static FLAG_MAX_OPERANDS], const Grid *grid)
{
    FOR_EACH_PART (i, j, grid)
        if (name_is_used(loop, names, grid->name[i][j]))
            return false;
    return true;
}

void name_parts(const Loop *loop, Names names[static FLAG_MAX_OPERANDS])
{
    memset(names, 0, FLAG_MAX_OPERANDS * sizeof *names);
    FOR_EACH_CUT (cut, loop) {
        const char *name = cut->operand->name;
        Names parts = names_of(cut, loop->blocked, isalpha((unsigned char)name[0]) && !name[1]);
        if (!is_free(loop, names, &parts.halves) || !is_free(loop, names, &parts.thirds))
            parts = names_of(cut, loop->blocked, false);
        names[cut - loop->cuts] = parts;
    }
}
