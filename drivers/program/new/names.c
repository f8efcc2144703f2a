#include "names.h"

#include <string.h>

#include "trace/flame_name.h"

static Grid grid_of(Partitioning how, int parts)
{
    const int uncut = how != PART_NONE;
    return (Grid){.rows = how & PART_2x1 ? parts : uncut,
                  .columns = how & PART_1x2 ? parts : uncut};
}

/* Row and column of a part, by those `marks` that its partitioning calls for. */
static void write_name(char name[static PART_NAME_BYTES], const Cut *cut, char row, char column,
                       Form form)
{
    const char both[] = {row, (char)(cut->how & PART_1x2 ? column : '\0'), '\0'};
    flame_name(name, PART_NAME_BYTES, cut->operand->name, both + !(cut->how & PART_2x1), form);
}

static Form form_of(const Cut *cut, bool blocked, int i, int j)
{
    const bool row = !blocked && cut->how & PART_2x1 && i == 1;
    const bool column = !blocked && cut->how & PART_1x2 && j == 1;
    if ((row && (column || has_one_column(cut->operand))) || (column && has_one_row(cut->operand)))
        return FORM_ELEMENT;
    return row ? FORM_ROW : column ? FORM_COLUMN : FORM_MATRIX;
}

static Names names_of(const Cut *cut, bool blocked, bool flame)
{
    Names names = {grid_of(cut->how, 2), grid_of(cut->how, 3)};
    FOR_EACH_PART (i, j, &names.halves)
        write_name(names.halves.name[i][j], cut, "TB"[i], "LR"[j],
                   flame ? FORM_MATRIX : FORM_PLAIN);
    FOR_EACH_PART (i, j, &names.thirds)
        write_name(names.thirds.name[i][j], cut, "012"[i], "012"[j],
                   flame ? form_of(cut, blocked, i, j) : FORM_PLAIN);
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
        Names parts = names_of(cut, loop->blocked, true);
        if (!is_free(loop, names, &parts.halves) || !is_free(loop, names, &parts.thirds))
            parts = names_of(cut, loop->blocked, false);
        names[cut - loop->cuts] = parts;
    }
}
