/* Rows, columns, calls and iterations count from 1 in the messages. */
#include "history.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WRITERS = 6, MAX_CUTS = 2 * FLAG_MAX_OPERANDS };

/* ---- Following the first loop. A walk starts as {0}. ---- */

typedef struct Walk {
    FLAG_Dim next, calls, iteration;
    bool is_over; /* another loop has begun */
    int count;
    Partition cut[MAX_CUTS]; /* of the latest iteration */
} Walk;

static void take_partition(History *history, Walk *walk, const FLAG_Event *event)
{
    Partition cut = naming_partition(&history->naming, event);
    cut.unblocked &= history->unblocked;
    if (event->open_steps > 0) {
        if (walk->count < MAX_CUTS &&
            naming_is_companion(walk->next - 1, walk->cut, walk->count, 0))
            walk->cut[walk->count++] = cut;
    } else if (walk->iteration == 0 || partition_continues(&walk->cut[0], &cut)) {
        walk->iteration++;
        walk->cut[0] = cut;
        walk->count = 1;
    } else {
        walk->is_over = true;
    }
}

/* The next event, or NULL. */
static const FLAG_Event *advance(History *history, Walk *walk)
{
    const FLAG_Event *event = FLAG_Trace_event(walk->next++);
    walk->calls += event && event->kind == FLAG_EVENT_CALL;
    if (event && event->kind == FLAG_EVENT_REPART && !walk->is_over)
        take_partition(history, walk, event);
    return event;
}

/* How the iteration cuts the whole of an operand, or NULL. */
static const Partition *cut_of(const History *history, const Walk *walk, int operand)
{
    for (const Partition *cut = walk->cut; cut < walk->cut + walk->count; cut++)
        if (!cut->whole.transposed &&
            view_equals(&cut->whole, &history->naming.matrix[operand].whole))
            return cut;
    return NULL;
}

static bool reaches_an_end(const Partition *cut)
{
    const FLAG_Argument *first = &cut->block[0], *last = &cut->block[partition_count(cut) - 1];
    return view_is_empty(first) && view_is_empty(last);
}

/* Whether it calls one of FLAG's factorizations or solvers, whose loop is not the variant's. */
static bool is_algorithm(const FLAG_Event *event)
{
    static const char *const names[] = {"_Chol", "_LU", "_QR", "_Trinv", "_Ttmm", "_SPDinv"};
    for (size_t k = 0; event->kind == FLAG_EVENT_CALL && k < LENGTH(names); k++)
        if (strstr(event->name, names[k]))
            return true;
    return false;
}

/* A recursion may repartition its operands once, and leave the rest to itself. A loop does it again
   unless that used them up, or failed. */
static bool finds_loop(History *history)
{
    Walk walk = {0};
    bool broke_off = false, is_whole = false;
    for (const FLAG_Event *event; (event = advance(history, &walk));) {
        const bool in_leaf = event->range && strcmp(event->range, FLAG_RANGE_DIAGONAL) == 0;
        if (event->kind == FLAG_EVENT_REPART && event->open_steps == 0 && in_leaf)
            return false;
        if (walk.iteration == 0 && is_algorithm(event))
            return false;
        if (event->kind == FLAG_EVENT_CALL && event->open_steps > 0 && walk.is_over)
            return false;
        broke_off |= event->kind == FLAG_EVENT_ERROR && strstr(event->name, "_to_");
    }
    for (int k = 0; k < history->naming.operands; k++)
        is_whole |= cut_of(history, &walk, k) != NULL;
    return is_whole && (walk.iteration > 1 || broke_off || reaches_an_end(&walk.cut[0]));
}

History history_of(const Problem *problem, const Case *where)
{
    History history = {naming_of(problem, 1), .unblocked = !where->nb};
    history.is_loop = finds_loop(&history);
    return history;
}

/* ---- Blocks ---- */

Order history_order(History *history, int operand)
{
    Walk walk = {0};
    while (history->is_loop && advance(history, &walk)) {
        const Partition *cut = cut_of(history, &walk, operand);
        if (cut)
            return (Order){partition_middle(cut)->row > 0, partition_middle(cut)->col > 0,
                           cut->columns == 1};
    }
    return (Order){0};
}

/* The block that holds an element in some iteration. */
typedef struct Sighting {
    FLAG_Dim iteration; /* 0 if there was none such */
    FLAG_Argument block;
    char name[TERM_BYTES];
} Sighting;

/* When the element's column and its row were in the middle, and the last iteration. */
typedef struct Sightings {
    Sighting by_column, by_row, last;
} Sightings;

static FLAG_Argument view_of(const History *history, Element element)
{
    return (FLAG_Argument){.matrix = history->naming.matrix[element.operand].whole.matrix,
                           .row = element.i,
                           .col = element.j,
                           .m = 1,
                           .n = 1};
}

static Sightings sightings_of(History *history, Element element)
{
    const FLAG_Argument point = view_of(history, element);
    Sightings seen = {0};
    Walk walk = {0};
    while (history->is_loop && advance(history, &walk)) {
        const Partition *cut = cut_of(history, &walk, element.operand);
        for (int k = 0; cut && seen.last.iteration < walk.iteration; k++) {
            if (!view_contains(&cut->block[k], &point))
                continue;
            seen.last = (Sighting){walk.iteration, cut->block[k], ""};
            memcpy(seen.last.name, partition_term(cut, k).name, TERM_BYTES);
            if (cut->columns == PARTS && k % PARTS == MIDDLE && !seen.by_column.iteration)
                seen.by_column = seen.last;
            if (cut->rows == PARTS && k / cut->columns == MIDDLE && !seen.by_row.iteration)
                seen.by_row = seen.last;
        }
    }
    return seen;
}

FLAG_Dim history_iteration(History *history, Element element)
{
    const Sightings seen = sightings_of(history, element);
    const FLAG_Dim a = seen.by_column.iteration, b = seen.by_row.iteration;
    return a && (a < b || !b) ? a : b;
}

static void print_stripe(Text *text, const char *what, long long start, long long size)
{
    if (size == 1)
        text_print(text, "%s %lld", what, start + 1);
    else
        text_print(text, "%ss %lld to %lld", what, start + 1, start + size);
}

void history_tell_block(History *history, Element element, Finding *finding)
{
    const Sightings seen = sightings_of(history, element);
    if (!seen.last.iteration)
        return;
    const Sighting *first = seen.by_column.iteration ? &seen.by_column
                            : seen.by_row.iteration  ? &seen.by_row
                                                     : &seen.last;
    const FLAG_Argument *rows = seen.by_row.iteration ? &seen.by_row.block : &seen.last.block;
    const FLAG_Argument *columns =
        seen.by_column.iteration ? &seen.by_column.block : &seen.last.block;
    const bool is_block = first->block.m == rows->m && first->block.n == columns->n;
    const bool twice = seen.by_row.iteration && seen.by_row.iteration != first->iteration;

    Text *text = &finding->lines;
    finding_add(finding, FAULT_WRONG_RESULT, "The first wrong block has ");
    print_stripe(text, "row", rows->row, rows->m);
    text_print(text, " and ");
    print_stripe(text, "column", columns->col, columns->n);
    text_print(text, ": it %s %s in iteration %lld", is_block && !twice ? "is" : "lies in",
               first->name, (long long)first->iteration);
    if (twice)
        text_print(text, ", and in %s in iteration %lld", seen.by_row.name,
                   (long long)seen.by_row.iteration);
    text_print(text, ".");
}

/* ---- Calls ---- */

static Call call_at(History *history, const Walk *walk, FLAG_Dim k)
{
    const bool in_loop = history->is_loop && FLAG_Trace_event(k)->open_steps > 0;
    return naming_call(&history->naming, k, walk->cut, in_loop ? walk->count : 0);
}

static void print_moment(Text *text, const History *history, const Walk *walk,
                         const FLAG_Event *event)
{
    if (!history->is_loop)
        text_print(text, "call %lld", (long long)walk->calls);
    else if (event->open_steps > 0)
        text_print(text, "iteration %lld", (long long)walk->iteration);
    else
        text_print(text, walk->iteration > 0 ? "after the loop" : "before the loop");
}

static bool holds(const FLAG_Argument *view, const FLAG_Argument *point)
{
    const FLAG_Argument upright = view_upright(view);
    return view_contains(view, point) &&
           (!view->diagonal || point->row - upright.row == point->col - upright.col);
}

/* The calls for a whole band have little in their output. */
void history_tell_writers(History *history, Element element, Finding *finding)
{
    const FLAG_Argument point = view_of(history, element);
    Text list = {0};
    Walk walk = {0};
    int writers = 0;
    for (const FLAG_Event *event; (event = advance(history, &walk));) {
        if (event->kind != FLAG_EVENT_CALL || strstr(event->name, "_Band_"))
            continue;
        const Call call = call_at(history, &walk, walk.next - 1);
        for (const Term *term = call.term; term < call.term + call.count; term++) {
            if (!notation_writes(&call, term) || !holds(term->view, &point) ||
                ++writers > MAX_WRITERS)
                continue;
            text_print(&list, "\n    ");
            print_moment(&list, history, &walk, event);
            text_print(&list, ": ");
            notation_print_name(&list, event);
            text_print(&list, " on %s", term->name);
        }
    }
    if (writers > MAX_WRITERS)
        text_print(&list, "\n    and %d more", writers - MAX_WRITERS);
    if (writers > 0)
        finding_add(finding, FAULT_NONE, "These calls had that element in their output:%s",
                    list.bytes);
    else
        finding_add(finding, FAULT_NONE, "No call had that element in its output.");
    free(list.bytes);
}

/* How many different sides its blocks have, or 0 if one is empty. */
static int variety_of(const Call *call)
{
    FLAG_Dim side[2 * MAX_VIEWS];
    int variety = 0;
    for (int k = 0; k < 2 * call->count && !notation_empty_term(call); k++) {
        const FLAG_Argument *view = call->term[k / 2].view;
        side[variety] = k % 2 ? view->n : view->m;
        int same = 0;
        while (side[same] != side[variety])
            same++;
        variety += same == variety;
    }
    return variety;
}

/* Returns that variety. */
static int describe_refusal(History *history, const Walk *walk, const FLAG_Event *error, Text *text)
{
    const FLAG_Event *event = FLAG_Trace_event(walk->next - 2);
    text_print(text, "%s", error->message);
    if (!event || event->kind != FLAG_EVENT_CALL || event->name != error->name) {
        if (history->is_loop)
            text_print(text, "\n  That is %s iteration %lld.", error->open_steps ? "in" : "after",
                       (long long)walk->iteration);
        return 0;
    }

    const Call call = call_at(history, walk, walk->next - 2);
    text_print(text, "\n  That is %s", history->is_loop && event->open_steps ? "in " : "");
    print_moment(text, history, walk, event);
    text_print(text, call.count > 0 ? ", where" : ".");
    for (const Term *term = call.term; term < call.term + call.count; term++)
        text_print(text, "\n    %s is %s, of %lld x %lld", term->view->name, term->name,
                   (long long)term->view->m, (long long)term->view->n);
    return variety_of(&call);
}

/* Of the refusals of the function that was refused first, the first whose shapes say most. */
bool history_tell_refusal(History *history, Finding *finding)
{
    Text chosen = {0};
    const char *name = NULL;
    int best = -1;
    Walk walk = {0};
    for (const FLAG_Event *event; (event = advance(history, &walk));) {
        if (event->kind != FLAG_EVENT_ERROR || (name && name != event->name))
            continue;
        Text text = {0};
        const int variety = describe_refusal(history, &walk, event, &text);
        if (variety > best) {
            best = variety;
            chosen.length = 0;
            text_append(&chosen, text.bytes, text.length);
        }
        free(text.bytes);
        name = event->name;
    }
    if (name)
        finding_add(finding, FAULT_ERROR, "%s", chosen.bytes);
    free(chosen.bytes);
    return name;
}
