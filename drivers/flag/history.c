#include "history.h"

#include <stdlib.h>
#include <string.h>

enum { PARTS = 3, BLOCKS = PARTS * PARTS, MIDDLE = BLOCKS / 2, MAX_WRITERS = 6 };

static bool is_repart(const FLAG_Event *event)
{
    return event->kind == FLAG_EVENT_REPART && event->argument_count == BLOCKS;
}

bool history_is_backward(void)
{
    const FLAG_Event *event = NULL;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++)
        if (is_repart(event))
            return FLAG_Trace_argument(event, MIDDLE)->row > 0;
    return false;
}

Band history_band(const Case *where, bool backward, FLAG_Dim size, FLAG_Dim k)
{
    const FLAG_Dim nb = where->nb ? where->nb : 1;
    const FLAG_Dim before = (backward ? size - 1 - k : k) / nb, done = before * nb;
    const FLAG_Dim width = size - done < nb ? size - done : nb;
    return (Band){before + 1, backward ? size - done - width : done, width};
}

const char *history_block_name(const Case *where, int r, int c)
{
    static const char *const blocked[PARTS][PARTS] = {
        {"A00", "A01", "A02"}, {"A10", "A11", "A12"}, {"A20", "A21", "A22"}};
    static const char *const unblocked[PARTS][PARTS] = {
        {"A00", "a01", "A02"}, {"a10t", "alpha11", "a12t"}, {"A20", "a21", "A22"}};
    return where->nb ? blocked[r][c] : unblocked[r][c];
}

/* Whether a Repart starts this iteration of the outer loop. */
static bool starts(const FLAG_Event *repart, const Case *where, FLAG_Dim iteration)
{
    if (!is_repart(repart))
        return false;
    const FLAG_Argument *middle = FLAG_Trace_argument(repart, MIDDLE);
    const Band band = history_band(where, history_is_backward(), where->m, middle->row);
    return band.iteration == iteration && band.start == middle->row && band.size == middle->m;
}

/* A call overwrites its last object. */
static const FLAG_Argument *output_of(const FLAG_Event *call)
{
    for (int k = call->argument_count - 1; k >= 0; k--)
        if (FLAG_Trace_argument(call, k)->matrix)
            return FLAG_Trace_argument(call, k);
    return NULL;
}

/* The place of a view among the blocks of a Repart, or -1. */
static int block_of(const FLAG_Event *repart, const FLAG_Argument *view)
{
    for (int k = 0; repart && k < BLOCKS; k++) {
        const FLAG_Argument *block = FLAG_Trace_argument(repart, k);
        if (block->matrix == view->matrix && block->row == view->row && block->col == view->col &&
            block->m == view->m && block->n == view->n)
            return k;
    }
    return -1;
}

static bool covers(const FLAG_Argument *view, FLAG_Dim i, FLAG_Dim j)
{
    return i >= view->row && i < view->row + view->m && j >= view->col && j < view->col + view->n;
}

/* A leaf stands for the call that the user wrote, FLAG_Chol_diag or its like. */
static void print_call(Text *text, const FLAG_Event *call)
{
    const char *leaf = strstr(call->name, "_leaf");
    if (leaf && call->range && strcmp(call->range, FLAG_RANGE_DIAGONAL) == 0)
        text_print(text, "%.*s_diag", (int)(leaf - call->name), call->name);
    else
        text_print(text, "%s", call->name);
}

/* Returns whether the trace could be followed. */
static bool list_writers(Text *list, const Case *where, FLAG_Dim i, FLAG_Dim j)
{
    const FLAG_Event *event = NULL, *repart = NULL;
    FLAG_Dim iteration = 0;
    int writers = 0;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++) {
        if (event->kind == FLAG_EVENT_REPART && !starts(repart = event, where, ++iteration))
            return false;
        const FLAG_Argument *output = event->kind == FLAG_EVENT_CALL ? output_of(event) : NULL;
        if (!output)
            continue;
        const int block = block_of(repart, output);
        if (block < 0)
            return false;
        if (!covers(output, i, j) || ++writers > MAX_WRITERS)
            continue;
        text_print(list, "\n    iteration %lld: ", (long long)iteration);
        print_call(list, event);
        text_print(list, " on %s", history_block_name(where, block / PARTS, block % PARTS));
    }
    if (writers > MAX_WRITERS)
        text_print(list, "\n    and %d more", writers - MAX_WRITERS);
    return repart != NULL;
}

void history_tell_writers(Finding *finding, FLAG_Dim i, FLAG_Dim j)
{
    Text list = {0};
    if (list_writers(&list, &finding->where, i, j)) {
        if (list.bytes)
            finding_add(finding, FAULT_NONE, "These calls had that element in their output:%s",
                        list.bytes);
        else
            finding_add(finding, FAULT_NONE, "No call had that element in its output.");
    }
    free(list.bytes);
}
