#include "next.h"

#include <ctype.h>
#include <limits.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lookup.h"

/* ---- The probe. A caller's integers do not tell their width, but its LAPACK does, by how much of
   `info` it writes. ---- */

typedef struct Probe {
    const Symbol *symbol;
    bool needs_32_bits, has_come_back;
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

static bool passes_probe(void *function, void *data)
{
    Probe *probe = data;
    alignas(int64_t) int info[2] = {INT_MIN, INT_MIN};
    probe->has_come_back = false;
    probe->symbol->probe(function, info);
    const Next next = {function, .has_64_bit_integers = info[1] != INT_MIN};
    if (probe->has_come_back || (probe->needs_32_bits && next.has_64_bit_integers))
        return false;
    probe->found = next;
    return true;
}

/* A caller that was linked with this library and has no LAPACK of its own has our integers,
   whatever others have loaded. */
static Next search(const Symbol *symbol, const void *caller)
{
    Probe probe = {.symbol = symbol, .outer = probes};
    const Wanted wanted = {symbol->name, passes_probe, &probe};
    probes = &probe;
    if (!lookup_in_scope(wanted, caller)) {
        probe.needs_32_bits = is_linked_with_us(caller);
        lookup_anywhere(wanted);
    }
    probes = probe.outer;
    return probe.found;
}

/* ---- Bindings. Each module of a process may have its own LAPACK, of either width. ---- */

typedef struct Binding {
    const void *caller;
    Next next;
    const struct Binding *older;
} Binding;

static Next bound_routine(Symbol *symbol, const void *caller)
{
    for (const Binding *known = symbol->bindings; known; known = known->older)
        if (known->caller == caller)
            return known->next;

    const Next next = search(symbol, caller);
    Binding *binding = malloc(sizeof *binding);
    if (binding) {
        *binding = (Binding){caller, next, symbol->bindings};
        while (!atomic_compare_exchange_weak(&symbol->bindings, &binding->older, binding))
            continue;
    }
    return next;
}

/* ---- Nesting, for a library that starts to forward only after its probe ---- */

/* A LAPACK that recurses on halves through the linker stays below this. */
enum { DEEPEST = 32 };

static _Thread_local Nesting nesting;

/* An xerbla may leave by longjmp, and then the stack shows that the calls are over. */
static int depth_at(uintptr_t frame)
{
    return frame < nesting.frame ? nesting.depth : 0;
}

Nesting next_enter(void)
{
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    const Nesting outer = {depth_at(frame), nesting.frame};
    nesting = (Nesting){outer.depth + 1, frame};
    return outer;
}

void next_leave(Nesting outer)
{
    nesting = outer;
}

Next next_routine(Symbol *symbol, const void *caller)
{
    const Next next = bound_routine(symbol, caller);
    const bool is_endless = depth_at((uintptr_t)__builtin_frame_address(0)) >= DEEPEST;
    return is_endless && !next.has_64_bit_integers ? (Next){0} : next;
}

/* ---- xerbla ---- */

typedef void Xerbla(const char *routine, const int *argument, size_t length);

/* The reference makes a program that defines its own export it. */
extern Xerbla xerbla_ __attribute__((weak, visibility("default")));

void next_xerbla(Next next, const char *routine, int argument)
{
    char name[16] = "";
    for (size_t k = 0; routine[k] && k + 1 < sizeof name; k++)
        name[k] = (char)toupper((unsigned char)routine[k]);
    Xerbla *report =
        xerbla_ ? xerbla_ : (Xerbla *)lookup_in_scope((Wanted){.name = "xerbla_"}, next.function);
    if (report)
        report(name, &argument, strlen(name));
    else
        fprintf(stderr, "flag-lapack: argument %d of %s has an illegal value\n", argument, name);
}
