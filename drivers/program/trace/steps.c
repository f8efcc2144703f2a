/* A trace marks no loops, so they are found from its partitions and its open steps: a partition
   that adjoins an earlier one starts that loop's next iteration. */
#include "steps.h"

#include <stdlib.h>
#include <string.h>

#include "naming.h"
#include "picture.h"

enum { MAX_DEPTH = 8, MAX_PARTITIONS = 32, INDENT = 4, FORMULA_WIDTH = 40 };

typedef struct Loop {
    Partition partition[MAX_PARTITIONS]; /* of the current iteration */
    int count;
    int outer; /* the steps that were open when it started */
    long long iteration;
    bool has_calls; /* in the current iteration */
} Loop;

typedef struct Steps {
    FILE *file;
    Naming naming;
    bool is_composed;     /* of other operations, whose loops leave most operands alone */
    Loop loop[MAX_DEPTH]; /* from the outermost */
    int depth;
    Use use[MAX_MATRICES]; /* of each operand, in the current iteration */
    Text lines;            /* the operations that wait for their picture */
} Steps;

/* ---- Printing ---- */

static void add_picture(Text *pictures, const Partition *partition)
{
    Text picture = {0};
    picture_draw(&picture, partition);
    picture_set_beside(pictures, picture.bytes ? picture.bytes : "", 0);
    free(picture.bytes);
}

/* Draws the partitions of one matrix, or an operand that the loop leaves whole. Returns how many
   pictures that took. */
static int draw_matrix(const Steps *steps, int k, Text *title, Text *pictures)
{
    const Matrix *matrix = &steps->naming.matrix[k];
    const Loop *loop = &steps->loop[0];
    int drawn = 0;
    for (const Partition *cut = loop->partition; cut < loop->partition + loop->count; cut++) {
        if (cut->whole.matrix != matrix->whole.matrix)
            continue;
        const Term middle = partition_term(cut, partition_count(cut) / 2);
        text_print(title, "%s %s is %lld x %lld at (%lld, %lld)", title->length ? "," : ":",
                   middle.name, (long long)middle.view->m, (long long)middle.view->n,
                   (long long)middle.view->row, (long long)middle.view->col);
        add_picture(pictures, cut);
        drawn++;
    }
    if (drawn > 0 || k >= steps->naming.operands || (steps->is_composed && !steps->use[k]))
        return drawn;
    Partition whole = partition_of_whole(&matrix->whole, matrix->name);
    whole.triangle = matrix->triangle;
    whole.use[0] = steps->use[k];
    add_picture(pictures, &whole);
    return 1;
}

/* The operations stand beside one picture, and below several. */
static void print_iteration(const Steps *steps)
{
    Text title = {0}, page = {0};
    int pictures = 0;
    text_append(&title, "", 0);
    for (int k = 0; k < steps->naming.count; k++)
        if (!steps->naming.matrix[k].is_hidden)
            pictures += draw_matrix(steps, k, &title, &page);
    if (pictures == 1)
        picture_set_beside(&page, steps->lines.bytes, 1);
    else
        text_append(&page, steps->lines.bytes, steps->lines.length);

    fprintf(steps->file, "\nIteration %lld%s\n", steps->loop[0].iteration, title.bytes);
    char *rest = page.bytes;
    for (const char *line; (line = strtok_r(rest, "\n", &rest));)
        fprintf(steps->file, "  %s\n", line);
    free(title.bytes);
    free(page.bytes);
}

/* Prints the waiting operations, with the outermost loop's partitions if they are in a loop. */
static void flush(Steps *steps)
{
    if (steps->depth > 0)
        print_iteration(steps);
    else if (steps->lines.length > 0)
        fprintf(steps->file, "\n%s", steps->lines.bytes);
    memset(steps->use, 0, sizeof steps->use);
    steps->lines.length = 0;
    text_append(&steps->lines, "", 0);
}

/* The innermost loop, or one without partitions. */
static Loop *current_loop(Steps *steps)
{
    if (steps->depth == 0)
        steps->loop[0].count = 0;
    return &steps->loop[steps->depth > 0 ? steps->depth - 1 : 0];
}

/* An inner loop's operations are indented, and the first of each iteration bears its number. */
static void start_line(Steps *steps)
{
    Loop *loop = current_loop(steps);
    const int indent = steps->depth > 1 ? INDENT * (steps->depth - 1) + 1 : 0;
    if (indent > 0 && !loop->has_calls)
        text_print(&steps->lines, "%*lld: ", indent - 2, loop->iteration);
    else
        text_print(&steps->lines, "%*s", indent, "");
    loop->has_calls = true;
}

/* ---- Partitions ---- */

/* Leaves the loops that started with at least so many open steps. */
static void leave_loops(Steps *steps, int open_steps)
{
    if (steps->depth > 0 && steps->loop[0].outer >= open_steps)
        flush(steps);
    while (steps->depth > 0 && current_loop(steps)->outer >= open_steps)
        steps->depth--;
}

static void start_loop(Steps *steps, const Partition *partition, int open_steps)
{
    steps->depth -= steps->depth == MAX_DEPTH;
    if (steps->depth > 0) {
        const Loop *outer = current_loop(steps);
        Term block = {.view = &partition->whole};
        naming_term(&steps->naming, &block, outer->partition, outer->count);
        start_line(steps);
        text_print(&steps->lines, "%s, by %s loop of its own:\n", block.name,
                   partition->unblocked ? "an unblocked" : "a blocked");
    } else {
        flush(steps);
    }
    steps->loop[steps->depth++] = (Loop){{*partition}, 1, open_steps, .iteration = 1};
}

static void add_partition(Steps *steps, FLAG_Dim k)
{
    const FLAG_Event *event = FLAG_Trace_event(k);
    Partition partition = naming_partition(&steps->naming, event);
    leave_loops(steps, event->open_steps + 1);

    Loop *loop = current_loop(steps);
    const bool inside = steps->depth > 0 && loop->outer < event->open_steps;
    if (steps->depth > 0 && !inside && partition_continues(&loop->partition[0], &partition)) {
        if (steps->depth == 1)
            flush(steps);
        partition.unblocked = loop->partition[0].unblocked;
        *loop = (Loop){{partition}, 1, loop->outer, .iteration = loop->iteration + 1};
    } else if (inside && loop->count < MAX_PARTITIONS &&
               naming_is_companion(k, loop->partition, loop->count, loop->outer)) {
        partition.unblocked = loop->partition[0].unblocked;
        loop->partition[loop->count++] = partition;
    } else {
        leave_loops(steps, event->open_steps);
        start_loop(steps, &partition, event->open_steps);
    }
}

/* ---- Calls ---- */

static void mark_use(Steps *steps, const Call *call, const Term *term)
{
    const FLAG_Argument *view = term->view;
    const FLAG_Uplo uplo = notation_triangle(call, term);
    const Use use = notation_writes(call, term) ? USE_WRITTEN : USE_READ;
    Loop *loop = &steps->loop[0];
    for (Partition *cut = loop->partition; cut < loop->partition + loop->count; cut++)
        for (int k = 0; k < partition_count(cut); k++)
            if (view_overlaps_triangle(&cut->block[k], view, uplo) && cut->use[k] < use)
                cut->use[k] = use;
    Use *whole = &steps->use[naming_matrix(&steps->naming, view) - steps->naming.matrix];
    *whole = *whole < use ? use : *whole;
}

/* Says what crossed the bus, and what the CPU did, for the call that is event k. */
static void print_traffic(Text *line, FLAG_Dim k)
{
    const char *separator = ": ";
    for (const FLAG_Event *event; (event = FLAG_Trace_event(++k)) && event->lane;) {
        if (event->kind == FLAG_EVENT_DOWNLOAD || event->kind == FLAG_EVENT_UPLOAD)
            text_print(line, "%s%lld bytes %s", separator, (long long)event->bytes,
                       event->kind == FLAG_EVENT_UPLOAD ? "up" : "down");
        else if (event->kind == FLAG_EVENT_LEAF && strcmp(event->lane, "CPU") == 0)
            text_print(line, "%sCPU", separator);
        else
            continue;
        separator = ", ";
    }
}

static void add_call(Steps *steps, FLAG_Dim k)
{
    leave_loops(steps, FLAG_Trace_event(k)->open_steps);
    const Loop *loop = current_loop(steps);
    const Call call = naming_call(&steps->naming, k, loop->partition, loop->count);
    const Term *empty = notation_empty_term(&call);

    Text *line = &steps->lines;
    const size_t start = line->length;
    start_line(steps);
    notation_print(line, &call);
    if (notation_has_formula(&call)) {
        const int room = FORMULA_WIDTH - (int)(line->length - start);
        text_print(line, "%*s%s", room > 2 ? room : 2, "", call.event->name);
    }
    if (empty && !call.is_refused)
        text_print(line, ": %s is empty", empty->name);
    print_traffic(line, k);
    text_print(line, "\n");

    for (const Term *term = call.term; !empty && !call.is_refused && term < call.term + call.count;
         term++)
        mark_use(steps, &call, term);
}

static void add_error(Steps *steps, const FLAG_Event *error)
{
    start_line(steps);
    text_print(&steps->lines, "  refused: %s\n", error->message);
}

static void print_legend(FILE *file, const Naming *naming, const Problem *problem)
{
    const Operation *operation = problem->operation;
    fprintf(file, "%s\n", picture_legend);
    if (operation_is_banded(operation))
        fprintf(file, "%s is the part of %sBR that a step reaches, and %s11 is %s11.\n",
                naming->window.name, operation->operands->name, naming->window.name,
                operation->operands->name);
    const char *merged =
        operation_is_banded(operation) ? "WB1 is W11 over W21" : "AB1 is A11 over A21";
    if (naming->pivots)
        fprintf(file, "%s, and so on. P(p1) exchanges rows as the pivots p1 say.\n", merged);
    if (naming->taus)
        fprintf(file, "%s, and so on. Q(%.3s, t1) is the product of %.3s's reflectors.\n", merged,
                merged, merged);
    if (problem->uplo == FLAG_UPPER_TRIANGULAR)
        fputs(
            "The blocks are those of the transposed view, whose lower triangle is the upper one.\n",
            file);
}

void steps_print(FILE *file, const Problem *problem, FLAG_Dim limit)
{
    Steps *steps = allocate(1, sizeof *steps);
    steps->file = file;
    steps->is_composed = operation_is_builtin(problem->operation) && !problem->operation->goal;
    steps->naming = naming_of(problem, 0);
    text_append(&steps->lines, "", 0);
    print_legend(file, &steps->naming, problem);

    const FLAG_Event *event = NULL;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)) && k < limit; k++) {
        if (event->kind == FLAG_EVENT_REPART)
            add_partition(steps, k);
        else if (event->kind == FLAG_EVENT_CALL)
            add_call(steps, k);
        else if (event->kind == FLAG_EVENT_ERROR)
            add_error(steps, event);
    }
    flush(steps);
    fputs(event ? "... and so on.\n\n" : "\n", file);
    free(steps->lines.bytes);
    free(steps);
}
