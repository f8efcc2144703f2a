/* The way of a call from its symbol to the routine's body, whose integers have 32 bits, or to the
   next LAPACK. */
#include <limits.h>
#include <string.h>

#include "routines.h"

/* Returns whether the integers fit. A workspace that is longer than they can tell is long enough.
 */
static bool narrow(const char *letters, Arguments *arguments, int room[MOST_ARGUMENTS])
{
    for (int k = 0; letters[k]; k++) {
        const int64_t *wide = arguments->at[k];
        const char kind = letters[k];
        if (wide && (kind == SIZE || kind == LEADING_DIMENSION || kind == WORK_LENGTH)) {
            if (*wide > INT_MAX && kind != WORK_LENGTH)
                return false;
            room[k] = *wide > INT_MAX ? INT_MAX : *wide < -INT_MAX ? -INT_MAX : (int)*wide;
            arguments->at[k] = &room[k];
        }
    }
    return true;
}

static bool run_body(const Routine *routine, Arguments arguments)
{
    return ((bool (*)(const Routine *, ANY_TAKES))routine->symbol->body)(routine, ANY_GIVES);
}

static bool run_narrowed(const Routine *routine, Arguments arguments)
{
    const char *letters = routine->symbol->letters;
    const size_t last = strlen(letters) - 1;
    int64_t *wide_info = (int64_t *)arguments.at[last];
    int room[MOST_ARGUMENTS], info = 0;
    arguments.at[last] = &info;
    const bool is_done = narrow(letters, &arguments, room)
                             ? run_body(routine, arguments)
                             : job_refuse(routine, "a size needs more than 32 bits", &info);
    if (is_done)
        *wide_info = info;
    return is_done;
}

/* The lower half of an integer comes first, and -1 is -1 in it too. */
static bool is_query(const Symbol *symbol, const Arguments *arguments)
{
    const char *letter = strchr(symbol->letters, WORK_LENGTH);
    return letter && *(const int *)arguments->at[letter - symbol->letters] == QUERY;
}

/* Only the next LAPACK uses a workspace, and it knows best how long that should be. */
static bool run(const Routine *routine, const Arguments *arguments)
{
    if (routine->next.function && !settings()->order_is_set && is_query(routine->symbol, arguments))
        return job_refuse(routine, "a query for its workspace", &(int){0});
    if (routine->symbol->family->has_64_bit_integers)
        return run_narrowed(routine, *arguments);
    if (routine->next.has_64_bit_integers)
        return job_refuse(routine, "its integers have 64 bits", &(int){0});
    return run_body(routine, *arguments);
}

void symbol_call(Symbol *symbol, const Arguments *arguments, const void *caller)
{
    if (next_is_echo(symbol))
        return;
    const Routine routine = {symbol->routine, symbol->type, symbol, next_routine(symbol, caller)};
    if (!run(&routine, arguments))
        next_call(routine.next, symbol, arguments);
}
