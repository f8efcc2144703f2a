/* After the square come groups with an aspect for each size. */
#include "aspect.h"

typedef enum Group {
    LONGER,     /* that size is half as long again as the others: tall and wide, for a matrix */
    FAR_LONGER, /* three times as long, for conditions such as m >= 2 * n */
    RISING,     /* it is the least, and those after it grow, round to the one before it */
    FALLING     /* those before it do */
} Group;

typedef struct Groups {
    int count;
    Group group[4];
} Groups;

/* A band as wide as its matrix would leave nothing to do, so the first aspect has a narrow one. */
static bool is_narrow(const Operation *operation)
{
    return operation_builtin(operation)->proportions == NARROW_BAND;
}

static Groups groups_of(const Operation *operation, int sizes)
{
    Groups groups = {0};
    if (sizes > 1)
        groups.group[groups.count++] = LONGER;
    if (sizes > 1 && operation->condition)
        groups.group[groups.count++] = FAR_LONGER;
    if (sizes > 2) {
        groups.group[groups.count++] = RISING;
        groups.group[groups.count++] = FALLING;
    }
    return groups;
}

int aspect_count(const Operation *operation)
{
    const int sizes = operation_sizes(operation).count;
    return 1 + sizes * groups_of(operation, sizes).count;
}

/* How much longer than the least a size is that comes `after` places after the aspect's own. */
static FLAG_Dim excess(Group group, int after, int sizes, FLAG_Dim least)
{
    if (group == LONGER || group == FAR_LONGER)
        return after > 0 ? 0 : group == LONGER ? least / 2 + 1 : 2 * least + 2;
    return (group == RISING ? after : (sizes - after) % sizes) * (least / 4 + 1);
}

Shape aspect_shape(const Operation *operation, int aspect, FLAG_Dim least)
{
    const Sizes sizes = operation_sizes(operation);
    const Groups groups = groups_of(operation, sizes.count);
    Shape shape = {.m = least, .n = least};
    for (int k = 0; k < sizes.count; k++) {
        const int place = aspect - 1, after = (k + sizes.count - place % sizes.count) % sizes.count;
        *shape_size(operation, &shape, sizes.name[k]) =
            least +
            (aspect ? excess(groups.group[place / sizes.count], after, sizes.count, least) : 0);
    }
    if (aspect == 0 && is_narrow(operation))
        *shape_size(operation, &shape, "k") = narrow_width(least);
    shape_settle(operation, &shape);
    return shape;
}

bool aspect_has_square(const Operation *operation)
{
    return !is_narrow(operation) && operation_takes(operation, aspect_shape(operation, 0, 8));
}
