#include "history.h"

#include <stdlib.h>
#include <string.h>

#include "trace/partition.h"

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

/* The rows or columns of one iteration, which counts from 1. Iteration 0 stands for those of a
   tall or wide matrix that lie beyond the diagonal. */
typedef struct Stripe {
    FLAG_Dim iteration, start, size;
} Stripe;

/* The stripe around row or column k, of `size`, in a loop with the case's block size. */
static Stripe stripe_around(const Case *where, bool backward, FLAG_Dim size, FLAG_Dim k)
{
    const FLAG_Dim nb = where->nb ? where->nb : 1;
    const FLAG_Dim steps = case_steps(where), place = backward ? size - 1 - k : k;
    if (place >= steps)
        return (Stripe){0, backward ? 0 : steps, size - steps};
    const FLAG_Dim before = place / nb, done = before * nb;
    const FLAG_Dim width = steps - done < nb ? steps - done : nb;
    return (Stripe){before + 1, backward ? size - done - width : done, width};
}

/* The name of the block in row r and column c of the 3 x 3 partition: A21, or unblocked a21. */
static const char *block_name(const Case *where, int r, int c)
{
    static const char *const blocked[PARTS][PARTS] = {
        {"A00", "A01", "A02"}, {"A10", "A11", "A12"}, {"A20", "A21", "A22"}};
    static const char *const unblocked[PARTS][PARTS] = {
        {"A00", "a01", "A02"}, {"a10t", "alpha11", "a12t"}, {"A20", "a21", "A22"}};
    return where->nb ? blocked[r][c] : unblocked[r][c];
}

static void print_stripe(Text *text, const char *what, Stripe stripe)
{
    if (stripe.size == 1)
        text_print(text, "%s %lld", what, (long long)stripe.start + 1);
    else
        text_print(text, "%ss %lld to %lld", what, (long long)stripe.start + 1,
                   (long long)stripe.start + stripe.size);
}

void history_tell_block(Finding *finding, FLAG_Dim i, FLAG_Dim j)
{
    const Case *where = &finding->where;
    const bool backward = history_is_backward();
    const Stripe rows = stripe_around(where, backward, where->m, i);
    const Stripe columns = stripe_around(where, backward, where->n, j);
    const int side = (i > j) - (i < j);
    Text *text = &finding->lines;

    finding_add(finding, FAULT_WRONG_RESULT, "The first wrong block has ");
    print_stripe(text, "row", rows);
    text_print(text, " and ");
    print_stripe(text, "column", columns);
    if (rows.iteration == columns.iteration)
        text_print(text, ": it is %s in iteration %lld.", block_name(where, 1, 1),
                   (long long)rows.iteration);
    else if (!rows.iteration || !columns.iteration)
        text_print(text, ": it lies in %s in iteration %lld.",
                   block_name(where, 1 + (side > 0), 1 + (side < 0)),
                   (long long)rows.iteration + columns.iteration);
    else
        text_print(text, ": it lies in %s in iteration %lld, and in %s in iteration %lld.",
                   block_name(where, 1 + side, 1), (long long)columns.iteration,
                   block_name(where, 1, 1 - side), (long long)rows.iteration);
}

/* Whether a Repart starts this iteration of the outer loop. */
static bool starts(const FLAG_Event *repart, const Case *where, FLAG_Dim iteration)
{
    const FLAG_Argument *middle = FLAG_Trace_argument(repart, MIDDLE);
    const Stripe stripe = stripe_around(where, history_is_backward(), where->m, middle->row);
    return stripe.iteration == iteration && stripe.start == middle->row && stripe.size == middle->m;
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
        text_print(text, "%.*s_%s", (int)(leaf - call->name), call->name,
                   strstr(call->name, "_piv_") || strstr(call->name, "_QR_") ? "panel" : "diag");
    else
        text_print(text, "%s", call->name);
}

/* Returns whether the trace could be followed. */
static bool list_writers(Text *list, const Case *where, FLAG_Dim i, FLAG_Dim j)
{
    const FLAG_Event *event = NULL;
    Partition partition = {0};
    FLAG_Dim iteration = 0;
    int writers = 0;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++) {
        if (is_repart(event)) {
            if (!starts(event, where, ++iteration))
                return false;
            partition = partition_of(event, 'A');
            partition.unblocked = !where->nb;
            partition.window = (Window){where->banded, where->kl, where->right};
        }
        const Call call = notation_call(event);
        if (event->kind != FLAG_EVENT_CALL || call.count == 0)
            continue;
        if (strstr(event->name, "_Band_")) /* on the whole matrix, before or after the loop */
            continue;
        if (iteration == 0)
            return false;
        Operand output = *notation_output(&call);
        if (output.view->matrix != partition.whole.matrix)
            continue;
        if (!partition_name(&partition, &output))
            return false;
        if (!covers(output.view, i, j) || ++writers > MAX_WRITERS)
            continue;
        text_print(list, "\n    iteration %lld: ", (long long)iteration);
        print_call(list, event);
        text_print(list, " on %s", output.name);
    }
    if (writers > MAX_WRITERS)
        text_print(list, "\n    and %d more", writers - MAX_WRITERS);
    return iteration > 0;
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
