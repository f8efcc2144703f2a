/* A pattern search on integers. It polls one axis after another and takes each gain at once. */
#include "solvers.h"

/* Moves the descent to that level of its axis if the value there is less. */
static bool try_level(Search *search, Descent *descent, int level)
{
    const double here = search_value(search, &descent->point);
    Point point = descent->point;
    point.at[descent->axis] = level;
    const bool better = search_value(search, &point) < here;
    if (better)
        descent->point = point;
    return better;
}

static bool poll_categories(Search *search, Descent *descent, int levels)
{
    bool moved = false;
    for (int level = 0; level < levels; level++)
        moved |= try_level(search, descent, level);
    return moved;
}

/* Goes on for as long as it gains, and doubles the step from the second gain on. */
static bool poll_direction(Search *search, Descent *descent, int levels, int direction)
{
    int *const step = &descent->step[descent->axis];
    for (int gains = 0;; gains++) {
        const int level = descent->point.at[descent->axis] + direction * *step;
        if (!try_level(search, descent, level < 0 ? 0 : level < levels ? level : levels - 1))
            return gains > 0;
        if (gains > 0 && *step <= levels / 4)
            *step *= 2;
    }
}

/* It has converged when no axis gains from a step of one level. */
bool pattern_search(Search *search, Descent *descent)
{
    const Objective *objective = search->objective;
    for (int idle = 0; idle < objective->axes;) {
        const Axis axis = objective->axis[descent->axis];
        int *const step = &descent->step[descent->axis];
        const bool moved = axis.categorical ? poll_categories(search, descent, axis.levels)
                                            : poll_direction(search, descent, axis.levels, 1) ||
                                                  poll_direction(search, descent, axis.levels, -1);
        if (search_is_paused(search))
            return false;
        idle = moved || (*step > 1 && !axis.categorical) ? 0 : idle + 1;
        *step = (*step + 1) / 2;
        descent->axis = (descent->axis + 1) % objective->axes;
    }
    return true;
}
