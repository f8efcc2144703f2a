#include "grid.h"

#include <stdlib.h>
#include <string.h>

#include "measure/shapes.h"
#include "measure/timing.h"
#include "tune/tune.h"

/* More blocks than this are never fastest, and take long to time. */
enum { MOST_BLOCKS = 256, NARROWEST = 16 };

/* The blocks of a band are at least this part of the largest that it has room for. */
enum { BAND_SHARE = 8 };

/* ---- The levels ---- */

static int descending(const void *left, const void *right)
{
    const FLAG_Dim a = *(const FLAG_Dim *)left, b = *(const FLAG_Dim *)right;
    return (a < b) - (a > b);
}

static void sort_without_repeats(List *list)
{
    qsort(list->value, (size_t)list->count, sizeof *list->value, descending);
    int kept = 0;
    for (int k = 0; k < list->count; k++)
        if (kept == 0 || list->value[k] != list->value[kept - 1])
            list->value[kept++] = list->value[k];
    list->count = kept;
}

Grid grid_parse(const Arguments *arguments)
{
    const char *const *option = arguments->option;
    Grid grid = {0};
    grid.levels[AXIS_LOOKAHEAD] =
        list_of_choices("--lookahead", given_or(option[TUNE_LOOKAHEAD], "all"), switch_names);
    grid.levels[AXIS_DIAG] =
        list_of_choices("--diag", given_or(option[TUNE_DIAG], "all"), strategy_names);
    if (option[TUNE_NB])
        grid.levels[AXIS_NB] = grid.levels[AXIS_ROWS] = list_of_numbers("--nb", option[TUNE_NB], 1);
    for (int axis = 0; axis < AXES; axis++)
        sort_without_repeats(&grid.levels[axis]);
    return grid;
}

/* Whether the default call would follow an entry with these settings. Their nb becomes 0 if the
   variant takes none. */
static bool is_followed(const Group *group, const Key *key, Settings *settings)
{
    if (key_set(key, *settings) != FLAG_SUCCESS) {
        FLAG_Status_clear();
        return false;
    }
    Settings followed;
    group_get(group, key, &followed);
    if (strcmp(followed.variant, settings->variant) != 0)
        return false;
    settings->nb = followed.nb;
    return true;
}

static void find_traits(Grid *grid, int place, const Key *key)
{
    const List *strategies = &grid->levels[AXIS_DIAG];
    Settings settings = grid->group->variants[place];
    settings.nb = !settings.direct || settings.direct->kind == FLAG_BLOCKED;
    for (int level = 0; level < strategies->count; level++) {
        settings.strategy = (FLAG_Strategy)strategies->value[level];
        if (settings.direct || is_followed(grid->group, key, &settings))
            grid->traits[place].strategies |= 1U << level;
    }
    const bool by_rows = !settings.direct && strcmp(settings.variant, "tsqr") == 0;
    grid->traits[place].block_axis = settings.nb == 0 ? AXES : by_rows ? AXIS_ROWS : AXIS_NB;
}

static void narrow_to(List *levels, FLAG_Dim preferred)
{
    for (int level = 0; level < levels->count; level++)
        if (levels->value[level] == preferred)
            *levels = (List){1, {preferred}};
}

Grid grid_of_group(const Grid *allowed, const Group *group, FLAG_Datatype type, Shape shape)
{
    Grid grid = *allowed;
    grid.group = group;
    if (!group->is_users &&
        operation_builtin(group->operation)->no_leaves) { /* on which these act */
        narrow_to(&grid.levels[AXIS_DIAG], FLAG_STRATEGY_DEVICE);
        narrow_to(&grid.levels[AXIS_LOOKAHEAD], true);
    }
    const Key key = group_key(group, type, shape);
    for (int place = group->count - 1; place >= 0; place--) {
        find_traits(&grid, place, &key);
        if (grid.traits[place].strategies)
            list_append(&grid.levels[AXIS_VARIANT], "--variant", place);
    }
    if (grid.levels[AXIS_VARIANT].count == 0) {
        Text sizes = {0};
        shape_print(&sizes, group->operation, shape);
        if (operation_is_banded(group->operation))
            refuse("--variant: none serves %s, kl = %lld, ku = %lld. fused needs --diag device and "
                   "a narrow band, and partitioned a GPU and a long, narrow one",
                   sizes.bytes, (long long)shape.kl, (long long)shape.ku);
        refuse("--variant: tsqr and cholqr need m >= 2 n and n >= 2, unlike %s", sizes.bytes);
    }
    return grid;
}

static int place_at(const Grid *grid, int level)
{
    return (int)grid->levels[AXIS_VARIANT].value[level];
}

static int block_axis(const Grid *grid, int level)
{
    return grid->traits[place_at(grid, level)].block_axis;
}

/* The largest block that a loop can take. A factorization's goes down the diagonal, whereas others
   may run along any size. */
static FLAG_Dim largest_block(const Problem *problem)
{
    if (operation_follows_table(problem->operation) || operation_is_banded(problem->operation))
        return FLAG_Block_size(problem->A, INT64_MAX);
    FLAG_Dim largest = 1;
    for (int k = 0; k < operation_operand_count(problem->operation); k++)
        if (FLAG_Obj_max_dim(problem->operand[k]) > largest)
            largest = FLAG_Obj_max_dim(problem->operand[k]);
    return largest;
}

/* The powers of two and the sizes halfway between, and one size that is the largest block or more.
 */
static List panel_widths(const Problem *problem, FLAG_Dim usual)
{
    const FLAG_Dim largest = largest_block(problem);
    const bool banded = operation_is_banded(problem->operation);
    List widths = {0};
    FLAG_Dim nb = banded ? 2 : NARROWEST;
    for (; nb < largest; nb += nb % 3 ? nb / 2 : nb / 3)
        if (nb >= largest / (banded ? BAND_SHARE : MOST_BLOCKS))
            list_append(&widths, "--nb", nb);
    if (usual < largest)
        list_append(&widths, "--nb", nb);
    if (usual > 0)
        list_append(&widths, "--nb", usual);
    return widths;
}

/* Those of TSQR that take all columns at once, and are either few or short enough for a GPU to
   factor them side by side. */
static List block_lengths(FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_max_dim(A), n = FLAG_Obj_min_dim(A);
    const FLAG_Dim side_by_side = 1024;
    List lengths = {0};
    for (FLAG_Dim nb = NARROWEST; lengths.count == 0 || nb <= m / 2; nb *= 2)
        if (nb >= 4 * n && (nb >= m / MOST_BLOCKS || nb == side_by_side))
            list_append(&lengths, "--nb", nb);
    return lengths;
}

void grid_complete(Grid *grid, const Problem *problem, FLAG_Dim usual)
{
    grid->whole = operation_follows_table(problem->operation) ? FLAG_Obj_width(problem->A)
                                                              : largest_block(problem);
    if (grid->levels[AXIS_NB].count == 0) {
        grid->levels[AXIS_NB] = panel_widths(problem, usual);
        grid->levels[AXIS_ROWS] = block_lengths(problem->A);
    }
    bool used[AXES + 1] = {false};
    for (int level = 0; level < grid->levels[AXIS_VARIANT].count; level++)
        used[block_axis(grid, level)] = true;
    if (!used[AXIS_NB])
        grid->levels[AXIS_NB].count = 1;
    if (!used[AXIS_ROWS])
        grid->levels[AXIS_ROWS].count = 1;
    sort_without_repeats(&grid->levels[AXIS_NB]);
    sort_without_repeats(&grid->levels[AXIS_ROWS]);
}

/* ---- The points ---- */

void grid_describe(const Grid *grid, Objective *objective)
{
    objective->axes = AXES;
    for (int axis = 0; axis < AXES; axis++)
        objective->axis[axis] =
            (Axis){grid->levels[axis].count, .categorical = axis != AXIS_NB && axis != AXIS_ROWS};
}

/* With a single block the loops are all alike. The last of the list, which comes first here, stands
 * for them. A variant gets a strategy under which it serves. */
void grid_canonize(const Grid *grid, Point *point)
{
    int *const at = point->at;
    const int axis = block_axis(grid, at[AXIS_VARIANT]);
    if (axis != AXIS_ROWS)
        at[AXIS_ROWS] = 0;
    if (axis != AXIS_NB)
        at[AXIS_NB] = 0;
    else if (grid->levels[AXIS_NB].value[at[AXIS_NB]] >= grid->whole)
        while (at[AXIS_VARIANT] > 0 && block_axis(grid, at[AXIS_VARIANT] - 1) == AXIS_NB)
            at[AXIS_VARIANT]--;

    const unsigned strategies = grid->traits[place_at(grid, at[AXIS_VARIANT])].strategies;
    while (!(strategies >> at[AXIS_DIAG] & 1))
        at[AXIS_DIAG] = (at[AXIS_DIAG] + 1) % grid->levels[AXIS_DIAG].count;
}

Settings grid_settings(const Grid *grid, const Point *point)
{
    FLAG_Dim value[AXES + 1] = {0};
    for (int axis = 0; axis < AXES; axis++)
        value[axis] = grid->levels[axis].value[point->at[axis]];
    Settings settings = grid->group->variants[value[AXIS_VARIANT]];
    settings.nb = value[block_axis(grid, point->at[AXIS_VARIANT])];
    settings.strategy = (FLAG_Strategy)value[AXIS_DIAG];
    settings.lookahead = value[AXIS_LOOKAHEAD];
    return settings;
}

/* An axis that the settings say nothing of gets its middle level. */
bool grid_locate(const Grid *grid, Settings settings, Point *point)
{
    const FLAG_Dim wanted[AXES] = {[AXIS_NB] = settings.nb,
                                   [AXIS_LOOKAHEAD] = settings.lookahead,
                                   [AXIS_DIAG] = settings.strategy};
    *point = (Point){0};
    for (int axis = 0; axis < AXES; axis++) {
        const List *levels = &grid->levels[axis];
        point->at[axis] = levels->count / 2;
        for (int level = 0; level < levels->count; level++)
            if (axis == AXIS_VARIANT ? strcmp(grid->group->variants[place_at(grid, level)].variant,
                                              settings.variant) == 0
                                     : levels->value[level] == wanted[axis])
                point->at[axis] = level;
    }
    return settings_are_equal(grid_settings(grid, point), settings);
}
