/* A trace marks no loops, so they are found from its partitions: one that adjoins an earlier one
   starts that loop's next iteration, and one that lies within a block starts an inner loop. */
#include "steps.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "partition.h"

enum { MAX_DEPTH = 8, MAX_PARTITIONS = 8, LETTERS = 26, INDENT = 4, FORMULA_WIDTH = 40 };

typedef struct Loop {
    Partition partition[MAX_PARTITIONS]; /* of the current iteration */
    int count;
    long long iteration;
    bool has_calls; /* in the current iteration */
    const char *range;
} Loop;

typedef struct Steps {
    FILE *file;
    bool triangular, is_complex;
    Window window;
    FLAG_Argument matrix[LETTERS]; /* the first view seen of A, B, ... */
    int matrices;
    const void *pivots, *taus; /* the matrices that go by PIVOT_LETTER and TAU_LETTER, or NULL */
    Loop loop[MAX_DEPTH];      /* from the outermost */
    int depth;
    Text lines; /* the operations that wait for their picture */
} Steps;

static char letter_of(Steps *steps, const FLAG_Argument *view)
{
    if (view->matrix == steps->pivots)
        return PIVOT_LETTER;
    if (view->matrix == steps->taus)
        return TAU_LETTER;
    int k = 0;
    while (k < steps->matrices && steps->matrix[k].matrix != view->matrix)
        k++;
    if (k == LETTERS)
        return '?';
    if (k == steps->matrices)
        steps->matrix[steps->matrices++] = *view;
    return (char)('A' + k);
}

/* The headers call a vector of pivots p, and the scalars of reflectors t. */
static const void *find_vector(const char *name)
{
    const FLAG_Event *event = NULL;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++)
        for (int j = 0; j < event->argument_count; j++)
            if (strcmp(FLAG_Trace_argument(event, j)->name, name) == 0)
                return FLAG_Trace_argument(event, j)->matrix;
    return NULL;
}

static bool name_as_block(const Loop *loop, Operand *operand)
{
    for (int k = 0; k < loop->count; k++)
        if (partition_name(&loop->partition[k], operand))
            return true;
    return false;
}

/* ---- Printing ---- */

static int line_length(const char *text)
{
    return (int)strcspn(text, "\n");
}

static const char *next_line(const char *text)
{
    return *text ? text + line_length(text) + 1 : text;
}

/* The columns that a line of UTF-8 takes. */
static int line_width(const char *text)
{
    int width = 0;
    for (int k = line_length(text); k-- > 0;)
        width += ((unsigned char)text[k] & 0xC0) != 0x80;
    return width;
}

/* The right side starts below the left side's top edge. */
static void print_side_by_side(FILE *file, const char *left, const char *right)
{
    int width = 0;
    for (const char *line = left; *line; line = next_line(line))
        width = line_width(line) > width ? line_width(line) : width;
    for (bool top = true; *left || *right; top = false) {
        fprintf(file, "  %.*s", line_length(left), left);
        if (!top && *right) {
            fprintf(file, "%*s%.*s", width - line_width(left) + 3, "", line_length(right), right);
            right = next_line(right);
        }
        fputc('\n', file);
        left = next_line(left);
    }
}

static void print_iteration(FILE *file, const Loop *loop, const char *lines)
{
    Text picture = {0};
    text_append(&picture, "", 0);
    fprintf(file, "\nIteration %lld", loop->iteration);
    for (int k = 0; k < loop->count; k++) {
        const Partition *partition = &loop->partition[k];
        if (partition->letter == PIVOT_LETTER || partition->letter == TAU_LETTER)
            continue;
        const Operand middle =
            partition_operand(partition, partition_find(partition, partition_middle(partition)));
        fprintf(file, "%s %s is %lld x %lld at (%lld, %lld)", k ? "," : ":", middle.name,
                (long long)middle.view->m, (long long)middle.view->n, (long long)middle.view->row,
                (long long)middle.view->col);
        partition_draw(&picture, partition);
    }
    fputc('\n', file);
    print_side_by_side(file, picture.bytes, lines);
    free(picture.bytes);
}

/* Prints the waiting operations, beside the outermost loop's partition if they are in a loop. */
static void flush(Steps *steps)
{
    if (steps->depth > 0)
        print_iteration(steps->file, &steps->loop[0], steps->lines.bytes);
    else if (steps->lines.length > 0)
        fprintf(steps->file, "\n%s", steps->lines.bytes);
    steps->lines.length = 0;
    text_append(&steps->lines, "", 0);
}

static void leave_loops(Steps *steps)
{
    flush(steps);
    steps->depth = 0;
}

/* An inner loop's operations are indented, and the first of each iteration bears its number. */
static void start_line(Steps *steps)
{
    const Loop *loop = &steps->loop[steps->depth > 0 ? steps->depth - 1 : 0];
    const int indent = steps->depth > 1 ? INDENT * (steps->depth - 1) + 1 : 0;
    if (indent > 0 && !loop->has_calls)
        text_print(&steps->lines, "%*lld: ", indent - 2, loop->iteration);
    else
        text_print(&steps->lines, "%*s", indent, "");
}

/* ---- Partitions ---- */

/* Whether the partition opens a loop inside that one, not a loop after it on the same matrix. */
static bool is_inside(const Loop *loop, const Partition *inner, const char *range)
{
    for (const Partition *outer = loop->partition; outer < loop->partition + loop->count; outer++)
        if (view_contains(&outer->whole, &inner->whole))
            return range != loop->range || !view_equals(&outer->whole, &inner->whole) ||
                   (inner->unblocked && !outer->unblocked);
    return false;
}

static void start_loop(Steps *steps, const Partition *partition, const char *range)
{
    while (steps->depth > 1 && (steps->depth == MAX_DEPTH ||
                                !is_inside(&steps->loop[steps->depth - 1], partition, range)))
        steps->depth--;
    if (steps->depth > 0 && is_inside(&steps->loop[steps->depth - 1], partition, range)) {
        Loop *outer = &steps->loop[steps->depth - 1];
        Operand block = {.view = &partition->whole, .name = "a block"};
        name_as_block(outer, &block);
        start_line(steps);
        text_print(&steps->lines, "%s, by %s loop of its own:\n", block.name,
                   partition->unblocked ? "an unblocked" : "a blocked");
        outer->has_calls = true;
    } else {
        leave_loops(steps);
    }
    steps->loop[steps->depth++] = (Loop){{*partition}, .count = 1, .iteration = 1, .range = range};
}

static void add_partition(Steps *steps, const FLAG_Event *event)
{
    Partition partition = partition_of(event, 'A');
    partition.letter = letter_of(steps, &partition.whole);
    partition.lower_only =
        steps->triangular && partition.letter == 'A' && partition.rows == partition.columns;
    if (partition.letter == 'A' && partition.rows == partition.columns)
        partition.window = steps->window;

    for (int level = steps->depth; level-- > 0;) {
        Loop *loop = &steps->loop[level];
        if (partition_continues(&loop->partition[0], &partition)) {
            if (level == 0)
                flush(steps);
            partition.unblocked = loop->partition[0].unblocked;
            partition.window = loop->partition[0].window;
            *loop = (Loop){{partition}, 1, loop->iteration + 1, .range = loop->range};
            steps->depth = level + 1;
            return;
        }
    }

    Loop *loop = &steps->loop[steps->depth > 0 ? steps->depth - 1 : 0];
    if (steps->depth > 0 && !loop->has_calls && loop->count < MAX_PARTITIONS &&
        !is_inside(loop, &partition, event->range)) {
        partition.unblocked = loop->partition[0].unblocked;
        loop->partition[loop->count++] = partition;
    } else {
        /* The loops inside a window are on dense blocks. */
        partition.window.banded &= view_equals(&partition.whole, &steps->matrix[0]);
        start_loop(steps, &partition, event->range);
    }
}

/* ---- Calls ---- */

/* A view that is no block goes by its matrix's letter, and its first and last rows and columns. */
static void name_by_place(Steps *steps, Operand *operand)
{
    const FLAG_Argument *view = operand->view;
    const char letter = letter_of(steps, view);
    const bool whole = view->row == 0 && view->col == 0 &&
                       (!isupper(letter) || view_equals(view, &steps->matrix[letter - 'A']));
    operand->is_row = view->m == 1 && view->n != 1;
    snprintf(operand->name, sizeof operand->name, whole ? "%c" : "%c(%lld:%lld, %lld:%lld)", letter,
             (long long)view->row, (long long)(view->row + view->m - 1), (long long)view->col,
             (long long)(view->col + view->n - 1));
}

/* Whether the call keeps to the part of the matrix that the loop runs over. */
static bool keeps_within(const Loop *loop, const Call *call)
{
    for (const Operand *operand = call->operand; operand < call->operand + call->count; operand++) {
        bool partitioned = false, inside = false;
        for (int k = 0; k < loop->count; k++) {
            partitioned |= loop->partition[k].whole.matrix == operand->view->matrix;
            inside |= view_contains(&loop->partition[k].whole, operand->view);
        }
        if (partitioned && !inside)
            return false;
    }
    return true;
}

static bool has_blocks_alone(const Loop *loop, Call call)
{
    for (int k = 0; k < call.count; k++)
        if (!name_as_block(loop, &call.operand[k]))
            return false;
    return true;
}

/* A call on the whole matrix, such as FLAG_Trinv after FLAG_Chol, stands between loops. */
static bool ends_loop(const Loop *loop, const Call *call)
{
    const Partition *partition = &loop->partition[0];
    return call->count > 0 && view_equals(notation_output(call)->view, &partition->whole) &&
           !notation_has_formula(call);
}

/* Leaves the loops that the call is not part of. An empty block of the outer loop may lie on the
   edge of the inner one, and so within it. */
static void find_level(Steps *steps, const Call *call)
{
    while (steps->depth > 1) {
        const Loop *loop = &steps->loop[steps->depth - 1];
        const bool left_range = loop->range && !call->event->range;
        const bool outer = has_blocks_alone(loop - 1, *call) && !has_blocks_alone(loop, *call);
        if (!left_range && !outer && keeps_within(loop, call))
            break;
        steps->depth--;
    }
    if (steps->depth > 0 && ends_loop(&steps->loop[0], call))
        leave_loops(steps);
}

static void mark_use(Loop *loop, const FLAG_Argument *view, Use use)
{
    for (Partition *partition = loop->partition; partition < loop->partition + loop->count;
         partition++) {
        for (int k = 0; k < partition->event->argument_count; k++) {
            const FLAG_Argument *block = partition_block(partition, k);
            if (view_overlaps(block, view) && partition->use[k] < use)
                partition->use[k] = use;
        }
    }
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

static void add_call(Steps *steps, FLAG_Dim place)
{
    Call call = notation_call(FLAG_Trace_event(place));
    call.is_complex = steps->is_complex;
    find_level(steps, &call);

    Loop *loop = steps->depth > 0 ? &steps->loop[steps->depth - 1] : NULL;
    const Operand *empty = NULL;
    for (Operand *operand = call.operand; operand < call.operand + call.count; operand++) {
        if (!loop || !name_as_block(loop, operand))
            name_by_place(steps, operand);
        if (!empty && view_is_empty(operand->view))
            empty = operand;
    }

    Text *line = &steps->lines;
    const size_t start = line->length;
    start_line(steps);
    notation_print(line, &call);
    if (notation_has_formula(&call)) {
        const int room = FORMULA_WIDTH - (int)(line->length - start);
        text_print(line, "%*s%s", room > 2 ? room : 2, "", call.event->name);
    }
    if (empty)
        text_print(line, ": %s is empty", empty->name);
    print_traffic(line, place);
    text_print(line, "\n");

    if (!loop)
        return;
    loop->has_calls = true;
    for (const Operand *operand = call.operand; !empty && operand < call.operand + call.count;
         operand++)
        mark_use(&steps->loop[0], operand->view,
                 operand == notation_output(&call) ? USE_WRITTEN : USE_READ);
}

void steps_print(FILE *file, const Operation *operation, const Problem *problem)
{
    Steps *steps = allocate(1, sizeof *steps);
    steps->file = file;
    steps->triangular = operation_is_triangular(operation);
    steps->pivots = find_vector("p");
    steps->taus = find_vector("t");
    steps->is_complex = FLAG_Obj_is_complex(problem->A);
    if (operation_is_banded(operation)) {
        const FLAG_Dim kl = FLAG_Obj_lower_width(problem->A), ku = FLAG_Obj_upper_width(problem->A);
        steps->window = (Window){true, kl, operation_is_triangular(operation) ? kl : kl + ku};
    }
    text_append(&steps->lines, "", 0);

    fprintf(file, "%s\n", partition_legend);
    if (operation_is_banded(operation))
        fputs("W is the part of ABR that a step reaches, and W11 is A11.\n", file);
    const char *merged =
        operation_is_banded(operation) ? "WB1 is W11 over W21" : "AB1 is A11 over A21";
    if (steps->pivots)
        fprintf(file, "%s, and so on. P(p1) exchanges rows as the pivots p1 say.\n", merged);
    if (steps->taus)
        fprintf(file, "%s, and so on. Q(%.3s, t1) is the product of %.3s's reflectors.\n", merged,
                merged, merged);
    if (operation_is_triangular(operation) && problem->uplo == FLAG_UPPER_TRIANGULAR)
        fputs(
            "The blocks are those of the transposed view, whose lower triangle is the upper one.\n",
            file);
    const FLAG_Event *event = NULL;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++) {
        if (event->kind == FLAG_EVENT_REPART)
            add_partition(steps, event);
        else if (event->kind == FLAG_EVENT_CALL)
            add_call(steps, k);
    }
    flush(steps);
    fputc('\n', file);
    free(steps->lines.bytes);
    free(steps);
}
