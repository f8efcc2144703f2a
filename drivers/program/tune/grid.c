#include "grid.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "measure/timing.h"
#include "tune.h"

/* More blocks than this are never fastest, and take long to time. */
enum { MOST_BLOCKS = 256, NARROWEST = 16 };

enum { MAX_VARIANTS = 64 };

bool settings_are_equal(Settings a, Settings b)
{
    return strcmp(a.variant, b.variant) == 0 && a.nb == b.nb && a.strategy == b.strategy &&
           a.lookahead == b.lookahead;
}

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

/* Those that a tuning table may name. */
static bool is_tunable(const Variant *variant)
{
    return variant->kind == FLAG_BLOCKED || variant->tall;
}

static void parse_variant(List *list, const char *option, const char *item, const void *context)
{
    const Operation *operation = context;
    Choice names[MAX_VARIANTS + 1] = {0};
    int count = 0;
    FOR_EACH_VARIANT (variant, operation)
        if (is_tunable(variant) && count < MAX_VARIANTS)
            names[count++] = (Choice){variant->name, (int)(variant - operation->variants)};

    char name[64];
    snprintf(name, sizeof name, "%s%s", isdigit((unsigned char)*item) ? "blk_var" : "", item);
    const List named = list_of_choices(option, name, names);
    for (int k = 0; k < named.count; k++)
        list_append(list, option, named.value[k]);
}

Grid grid_parse(const Operation *operation, const Arguments *arguments)
{
    const char *const *option = arguments->option;
    Grid grid = {.operation = operation};
    grid.levels[AXIS_VARIANT] =
        list_parse("--variant", given_or(option[TUNE_VARIANT], "all"), parse_variant, operation);
    grid.levels[AXIS_LOOKAHEAD] =
        list_of_choices("--lookahead", given_or(option[TUNE_LOOKAHEAD], "all"), switch_names);
    grid.levels[AXIS_DIAG] =
        list_of_choices("--diag", given_or(option[TUNE_DIAG], "all"), strategy_names);
    if (option[TUNE_NB])
        grid.levels[AXIS_NB] = grid.levels[AXIS_ROWS] = list_of_numbers("--nb", option[TUNE_NB], 1);
    return grid;
}

static const Variant *variant_at(const Grid *grid, int level)
{
    return &grid->operation->variants[grid->levels[AXIS_VARIANT].value[level]];
}

/* The axis of the variant's block size, or AXES if it has none. */
static int block_axis(const Variant *variant)
{
    if (variant->kind != FLAG_BLOCKED)
        return AXES;
    return variant->tall ? AXIS_ROWS : AXIS_NB;
}

/* The powers of two and the sizes halfway between, and one size that takes the matrix whole. */
static List panel_widths(Shape shape, FLAG_Dim built_in)
{
    const FLAG_Dim steps = shape.m < shape.n ? shape.m : shape.n;
    List widths = {0};
    FLAG_Dim nb = NARROWEST;
    for (; nb < steps; nb += nb % 3 ? nb / 2 : nb / 3)
        if (nb >= steps / MOST_BLOCKS)
            list_append(&widths, "--nb", nb);
    if (built_in < steps)
        list_append(&widths, "--nb", nb);
    if (built_in > 0)
        list_append(&widths, "--nb", built_in);
    return widths;
}

/* FLAG_QR_tsqr takes at least four rows for each column. */
static List block_lengths(Shape shape)
{
    List lengths = {0};
    for (FLAG_Dim nb = NARROWEST; lengths.count == 0 || nb <= shape.m / 2; nb *= 2)
        if (nb >= 4 * shape.n && nb >= shape.m / MOST_BLOCKS)
            list_append(&lengths, "--nb", nb);
    return lengths;
}

Grid grid_for_shape(const Grid *allowed, Shape shape, Settings built_in)
{
    Grid grid = *allowed;
    grid.shape = shape;
    List *suited = &grid.levels[AXIS_VARIANT];
    const bool tall = shape.n > 1 && shape.m / 2 >= shape.n;
    bool used[AXES + 1] = {false};
    suited->count = 0;
    for (int k = 0; k < allowed->levels[AXIS_VARIANT].count; k++) {
        if (tall || !variant_at(allowed, k)->tall) {
            list_append(suited, "--variant", allowed->levels[AXIS_VARIANT].value[k]);
            used[block_axis(variant_at(allowed, k))] = true;
        }
    }
    if (suited->count == 0)
        refuse("--variant: tsqr and cholqr need m >= 2 n and n >= 2, unlike %lld x %lld",
               (long long)shape.m, (long long)shape.n);

    if (allowed->levels[AXIS_NB].count == 0) {
        grid.levels[AXIS_NB] = panel_widths(shape, built_in.nb);
        grid.levels[AXIS_ROWS] = block_lengths(shape);
    }
    if (!used[AXIS_NB])
        grid.levels[AXIS_NB].count = 1;
    if (!used[AXIS_ROWS])
        grid.levels[AXIS_ROWS].count = 1;
    for (int axis = 0; axis < AXES; axis++)
        sort_without_repeats(&grid.levels[axis]);
    return grid;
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
 * for them. */
void grid_canonize(const Grid *grid, Point *point)
{
    int *const at = point->at;
    const int axis = block_axis(variant_at(grid, at[AXIS_VARIANT]));
    if (axis != AXIS_ROWS)
        at[AXIS_ROWS] = 0;
    if (axis != AXIS_NB)
        at[AXIS_NB] = 0;
    else if (grid->levels[AXIS_NB].value[at[AXIS_NB]] >= grid->shape.n)
        while (at[AXIS_VARIANT] > 0 && !variant_at(grid, at[AXIS_VARIANT] - 1)->tall)
            at[AXIS_VARIANT]--;
}

Settings grid_settings(const Grid *grid, const Point *point)
{
    FLAG_Dim value[AXES + 1] = {0};
    for (int axis = 0; axis < AXES; axis++)
        value[axis] = grid->levels[axis].value[point->at[axis]];
    const Variant *variant = variant_at(grid, point->at[AXIS_VARIANT]);
    return (Settings){variant->name, value[block_axis(variant)], (FLAG_Strategy)value[AXIS_DIAG],
                      value[AXIS_LOOKAHEAD]};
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
            if (axis == AXIS_VARIANT ? strcmp(variant_at(grid, level)->name, settings.variant) == 0
                                     : levels->value[level] == wanted[axis])
                point->at[axis] = level;
    }
    return settings_are_equal(grid_settings(grid, point), settings);
}
