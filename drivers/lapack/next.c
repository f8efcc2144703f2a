#include "next.h"

#include <ctype.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lookup.h"

/* Each option has the length 1. */
static void call(void *function, const Symbol *symbol, Arguments arguments)
{
    for (size_t k = strlen(symbol->letters); k < MOST_ARGUMENTS; k++)
        arguments.at[k] = (const void *)1;
    ((void (*)(ANY_TAKES))function)(ANY_GIVES);
}

/* ---- The probe. A caller's integers do not tell their width, but its LAPACK does, by how much of
   `info` it writes. ---- */

typedef struct Probe {
    const Symbol *symbol;
    bool needs_our_width, has_come_back;
    Next found;
    struct Probe *outer; /* a gesv that is probed may call getrf */
} Probe;

static _Thread_local Probe *probes;

bool next_is_probing(void)
{
    return probes != NULL;
}

bool next_is_echo(const Symbol *symbol)
{
    for (Probe *probe = probes; probe; probe = probe->outer)
        if (probe->symbol == symbol)
            return probe->has_come_back = true;
    return false;
}

/* Solves an empty problem, and gives the bits of info that are written. The lower half of an
   integer comes first, so those of the problem read alike in either width. */
static int width_of_info(void *function, const Symbol *symbol)
{
    int64_t room[MOST_ARGUMENTS][2] = {{0}};
    Arguments arguments = {{0}};
    size_t k = 0;
    for (; symbol->letters[k] != INFO; k++) {
        const char kind = symbol->letters[k];
        room[k][0] = kind == LEADING_DIMENSION ? 1 : kind == WORK_LENGTH ? -1 : 0;
        arguments.at[k] = kind >= 'A' && kind <= 'Z' ? (const void *)&symbol->letters[k] : room[k];
    }
    _Alignas(int64_t) int info[2] = {INT_MIN, INT_MIN};
    arguments.at[k] = info;
    call(function, symbol, arguments);
    return info[1] != INT_MIN ? 64 : info[0] != INT_MIN ? 32 : 0;
}

/* A stub that writes nothing is no LAPACK. libblastrampoline has one for each unused name. */
static bool passes_probe(void *function, void *data)
{
    Probe *probe = data;
    probe->has_come_back = false;
    const int width = width_of_info(function, probe->symbol);
    const Next next = {function, width == 64, probe->found.caller};
    const bool has_our_width =
        next.has_64_bit_integers == probe->symbol->family->has_64_bit_integers;
    if (width == 0 || probe->has_come_back || (probe->needs_our_width && !has_our_width))
        return false;
    probe->found = next;
    return true;
}

/* A caller that was linked with this library and has no LAPACK of its own has our integers,
   whatever others have loaded. */
static Next search(const Symbol *symbol, const void *caller)
{
    Probe probe = {.symbol = symbol,
                   .needs_our_width = symbol->family->has_64_bit_integers,
                   .found.caller = caller,
                   .outer = probes};
    const Wanted wanted = {symbol->name, passes_probe, &probe};
    probes = &probe;
    if (!lookup_in_scope(wanted, caller)) {
        probe.needs_our_width |= is_linked_with_us(caller);
        lookup_anywhere(wanted);
    }
    probes = probe.outer;
    return probe.found;
}

/* ---- Bindings. Each module of a process may have its own LAPACK, of either width. ---- */

typedef struct Binding {
    Next next;
    const struct Binding *older;
} Binding;

static Next bound_routine(Symbol *symbol, const void *caller)
{
    for (const Binding *known = symbol->bindings; known; known = known->older)
        if (known->next.caller == caller)
            return known->next;

    const Next next = search(symbol, caller);
    Binding *binding = malloc(sizeof *binding);
    if (binding) {
        *binding = (Binding){next, symbol->bindings};
        while (!atomic_compare_exchange_weak(&symbol->bindings, &binding->older, binding))
            continue;
    }
    return next;
}

/* ---- Nesting, for a library that starts to forward only after its probe ---- */

/* A LAPACK that recurses on halves through the linker stays below this. */
enum { DEEPEST = 32 };

/* The calls of the next LAPACK in which a thread is. */
typedef struct Nesting {
    int depth;
    uintptr_t frame; /* of the innermost */
} Nesting;

static _Thread_local Nesting nesting;

/* An xerbla may leave by longjmp, and then the stack shows that the calls are over. */
static int depth_at(uintptr_t frame)
{
    return frame < nesting.frame ? nesting.depth : 0;
}

void next_call(Next next, const Symbol *symbol, const Arguments *arguments)
{
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    const Nesting outer = {depth_at(frame), nesting.frame};
    nesting = (Nesting){outer.depth + 1, frame};
    call(next.function, symbol, *arguments);
    nesting = outer;
}

Next next_routine(Symbol *symbol, const void *caller)
{
    const Next next = bound_routine(symbol, caller);
    const bool is_endless = depth_at((uintptr_t)__builtin_frame_address(0)) >= DEEPEST;
    const bool has_our_width = next.has_64_bit_integers == symbol->family->has_64_bit_integers;
    return is_endless && has_our_width ? (Next){.caller = caller} : next;
}

/* ---- xerbla ---- */

static Xerbla *xerbla_for(Next next, const Family *family)
{
    const Wanted wanted = {.name = family->xerbla_name};
    if (family->xerbla)
        return family->xerbla;
    void *address = lookup_in_scope(wanted, next.caller);
    return (Xerbla *)(address ? address : lookup_in_scope(wanted, next.function));
}

void next_xerbla(Next next, const Symbol *symbol, int argument)
{
    const char *routine = symbol->routine;
    char name[16] = "";
    for (size_t k = 0; routine[k] && k + 1 < sizeof name; k++)
        name[k] = (char)toupper((unsigned char)routine[k]);
    Xerbla *report = xerbla_for(next, symbol->family);
    if (report)
        report(name, &(int64_t){argument}, strlen(name));
    else
        fprintf(stderr, "flag-lapack: argument %d of %s has an illegal value\n", argument, name);
}
