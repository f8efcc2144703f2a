#include "partition.h"

#include <ctype.h>
#include <string.h>

/* A larger matrix is drawn to scale, with about this many marks to a side. */
enum { MAX_MARKS = 16, PARTS = 3, MIDDLE = 1 };

static const char *const marks[] = {[USE_NONE] = "·", [USE_READ] = "○", [USE_WRITTEN] = "●"};
const char partition_legend[] = "● written, ○ read, · not used";

bool view_equals(const FLAG_Argument *a, const FLAG_Argument *b)
{
    return view_contains(a, b) && view_contains(b, a);
}

bool view_contains(const FLAG_Argument *outer, const FLAG_Argument *inner)
{
    return outer->matrix == inner->matrix && outer->row <= inner->row && outer->col <= inner->col &&
           inner->row + inner->m <= outer->row + outer->m &&
           inner->col + inner->n <= outer->col + outer->n;
}

bool view_overlaps(const FLAG_Argument *a, const FLAG_Argument *b)
{
    return a->matrix == b->matrix && a->row < b->row + b->m && b->row < a->row + a->m &&
           a->col < b->col + b->n && b->col < a->col + a->n;
}

bool view_is_empty(const FLAG_Argument *view)
{
    return view->m == 0 || view->n == 0;
}

/* From the top left corner of one view to the bottom right corner of another. */
static FLAG_Argument view_between(const FLAG_Argument *first, const FLAG_Argument *last)
{
    FLAG_Argument view = *first;
    view.m = last->row + last->m - first->row;
    view.n = last->col + last->n - first->col;
    return view;
}

Partition partition_of(const FLAG_Event *repartitioning, char letter)
{
    const int count = repartitioning->argument_count;
    const FLAG_Argument *first = FLAG_Trace_argument(repartitioning, 0);
    const FLAG_Argument *last = FLAG_Trace_argument(repartitioning, count - 1);
    const int rows = strstr(repartitioning->name, "1x3") ? 1 : PARTS;
    Partition partition = {rows, count / rows, repartitioning, view_between(first, last),
                           .letter = letter};

    const FLAG_Argument *middle = partition_middle(&partition);
    partition.unblocked =
        (rows == 1 || middle->m == 1) && (partition.columns == 1 || middle->n == 1);
    return partition;
}

const FLAG_Argument *partition_block(const Partition *partition, int k)
{
    return FLAG_Trace_argument(partition->event, k);
}

const FLAG_Argument *partition_middle(const Partition *partition)
{
    return partition_block(partition, partition->event->argument_count / 2);
}

bool partition_continues(const Partition *partition, const Partition *next)
{
    const FLAG_Argument *a = partition_middle(partition), *b = partition_middle(next);
    const bool adjoins = partition->rows == PARTS
                             ? a->row + a->m == b->row || b->row + b->m == a->row
                             : a->col + a->n == b->col || b->col + b->n == a->col;
    return adjoins && view_equals(&partition->whole, &next->whole) &&
           partition->rows == next->rows && partition->columns == next->columns;
}

int partition_find(const Partition *partition, const FLAG_Argument *view)
{
    for (int k = 0; k < partition->event->argument_count; k++)
        if (view_equals(partition_block(partition, k), view))
            return k;
    return NO_BLOCK;
}

Operand partition_operand(const Partition *partition, int k)
{
    static const char *const greek[] = {"alpha", "beta", "gamma", "delta", "epsilon"};
    const bool thin = partition->unblocked;
    const bool row = thin && partition->rows == PARTS && k / partition->columns == MIDDLE;
    const bool column = thin && partition->columns == PARTS && k % PARTS == MIDDLE;
    const size_t place = (size_t)(partition->letter - 'A');

    Operand operand = {.view = partition_block(partition, k), .is_row = row && !column};
    if (row && partition->letter == PIVOT_LETTER)
        return (Operand){.view = operand.view, .name = "pi1"};
    if (row && partition->letter == TAU_LETTER)
        return (Operand){.view = operand.view, .name = "tau1"};
    if (row && column && place < LENGTH(greek))
        snprintf(operand.name, sizeof operand.name, "%s%s", greek[place], operand.view->name);
    else
        snprintf(operand.name, sizeof operand.name, "%c%s%s",
                 row || column ? tolower(partition->letter) : partition->letter, operand.view->name,
                 operand.is_row ? "t" : "");
    return operand;
}

/* Neighbouring parts of one dimension. */
typedef struct Span {
    int first, last;
    const char *name;
} Span;

/* Empty blocks let several names fit a view, and then the first one here is taken. */
static const Span row_spans[] = {{1, 2, "B"}, {1, 1, "1"}, {2, 2, "2"},
                                 {0, 0, "0"}, {0, 1, "T"}, {0, 2, ""}};
static const Span column_spans[] = {{1, 1, "1"}, {2, 2, "2"}, {0, 0, "0"},
                                    {0, 2, ""},  {1, 2, "R"}, {0, 1, "L"}};

static bool is_merged_from(const Partition *partition, const FLAG_Argument *view, const Span *rows,
                           const Span *columns)
{
    const FLAG_Argument *first = partition_block(partition, rows->first * PARTS + columns->first);
    const FLAG_Argument *last = partition_block(partition, rows->last * PARTS + columns->last);
    const FLAG_Argument merged = view_between(first, last);
    return view_equals(&merged, view);
}

/* A1 is a column of blocks, so a name leaves out its columns only after T or B. */
static bool name_as_merged(const Partition *partition, Operand *operand)
{
    for (const Span *rows = row_spans; rows < row_spans + LENGTH(row_spans); rows++) {
        for (const Span *columns = column_spans; columns < column_spans + LENGTH(column_spans);
             columns++) {
            if ((!isupper((unsigned char)*rows->name) && !*columns->name) ||
                !is_merged_from(partition, operand->view, rows, columns))
                continue;
            const bool vector =
                partition->unblocked && columns->first == MIDDLE && columns->last == MIDDLE;
            snprintf(operand->name, sizeof operand->name, "%c%s%s",
                     vector ? tolower(partition->letter) : partition->letter, rows->name,
                     columns->name);
            operand->is_row = operand->view->m == 1 && operand->view->n != 1;
            return true;
        }
    }
    return false;
}

static bool name_in_window(const Partition *partition, Operand *operand)
{
    static const struct {
        Span rows, columns;
        const char *unblocked;
    } parts[] = {{{1, 1, "1"}, {1, 1, "1"}, "omega11"}, {{2, 2, "2"}, {1, 1, "1"}, "w21"},
                 {{1, 1, "1"}, {2, 2, "2"}, "w12t"},    {{2, 2, "2"}, {2, 2, "2"}, "W22"},
                 {{1, 2, "B"}, {1, 1, "1"}, "wB1"},     {{1, 2, "B"}, {2, 2, "2"}, "WB2"},
                 {{1, 2, ""}, {1, 2, ""}, "W"}};
    const FLAG_Argument *middle = partition_middle(partition);
    const FLAG_Argument *last = partition_block(partition, MAX_BLOCKS - 1);
    const Window window = partition->window;
    const FLAG_Dim row[] = {0, middle->row, last->row,
                            last->row + (last->m < window.below ? last->m : window.below)};
    const FLAG_Dim col[] = {0, middle->col, last->col,
                            last->col + (last->n < window.right ? last->n : window.right)};
    for (size_t k = 0; k < LENGTH(parts); k++) {
        const Span rows = parts[k].rows, columns = parts[k].columns;
        FLAG_Argument part = *middle;
        part.row = row[rows.first];
        part.col = col[columns.first];
        part.m = row[rows.last + 1] - part.row;
        part.n = col[columns.last + 1] - part.col;
        if (!view_equals(&part, operand->view))
            continue;
        if (partition->unblocked)
            snprintf(operand->name, sizeof operand->name, "%s", parts[k].unblocked);
        else
            snprintf(operand->name, sizeof operand->name, "W%s%s", rows.name, columns.name);
        operand->is_row = partition->unblocked && rows.last == MIDDLE && columns.first > MIDDLE;
        return true;
    }
    return false;
}

bool partition_name(const Partition *partition, Operand *operand)
{
    if (partition->window.banded && name_in_window(partition, operand))
        return true;
    const FLAG_Argument *view = operand->view;
    const int found = partition_find(partition, view);
    if (found == NO_BLOCK)
        return partition->rows == partition->columns && name_as_merged(partition, operand);
    *operand = partition_operand(partition, found);
    operand->view = view;
    return true;
}

/* ---- The picture. Each block has its name in its top edge. ---- */

static int marks_for(const Partition *partition, FLAG_Dim size)
{
    const FLAG_Dim m = partition->whole.m, n = partition->whole.n, side = m > n ? m : n;
    return (int)(side <= MAX_MARKS ? size : (size * MAX_MARKS + side - 1) / side);
}

static int marks_across(const Partition *partition, int j)
{
    return marks_for(partition, partition_block(partition, j)->n);
}

static int column_width(const Partition *partition, int j)
{
    int width = 2 * marks_across(partition, j) + 1;
    for (int i = 0; i < partition->rows; i++) {
        const Operand block = partition_operand(partition, i * partition->columns + j);
        const int named = (int)strlen(block.name) + 2;
        width = named > width ? named : width;
    }
    return width;
}

static bool is_drawn(const Partition *partition, int i, int j)
{
    return !partition->lower_only || i >= j || partition->use[i * partition->columns + j];
}

/* The edge above the blocks of row i, or the bottom edge after the last row. */
static void draw_edge(Text *text, const Partition *partition, int i, const char *const joints[3])
{
    const char *joint = joints[0];
    for (int j = 0; j < partition->columns; j++) {
        if (marks_across(partition, j) == 0)
            continue;
        const Operand block = i < partition->rows && is_drawn(partition, i, j)
                                  ? partition_operand(partition, i * partition->columns + j)
                                  : (Operand){0};
        text_print(text, "%s─%s", joint, block.name);
        for (int rest = column_width(partition, j) - 1 - (int)strlen(block.name); rest > 0; rest--)
            text_print(text, "─");
        joint = joints[1];
    }
    text_print(text, "%s\n", joints[2]);
}

/* Mark (r, c) of block (i, j). In a band nothing is used beyond the window, and nothing is drawn
   beyond the reach of the factors. */
static const char *mark_at(const Partition *partition, int i, int j, int r, int c)
{
    const FLAG_Argument *block = partition_block(partition, i * partition->columns + j);
    const Use use = partition->use[i * partition->columns + j];
    const Window window = partition->window;
    if ((partition->lower_only && i == j && c > r) || !is_drawn(partition, i, j))
        return " ";
    if (!window.banded)
        return marks[use];

    const FLAG_Dim down = r * block->m / marks_for(partition, block->m);
    const FLAG_Dim across = c * block->n / marks_for(partition, block->n);
    const FLAG_Dim diagonal = block->row + down - block->col - across;
    if (use && (i <= MIDDLE || down < window.below) && (j <= MIDDLE || across < window.right))
        return marks[use];
    return diagonal > window.below || -diagonal > window.right ? " " : marks[USE_NONE];
}

static void draw_marks(Text *text, const Partition *partition, int i, int line)
{
    for (int j = 0; j < partition->columns; j++) {
        const int count = marks_across(partition, j);
        if (count == 0)
            continue;
        const int room = column_width(partition, j) - 2 * count;
        text_print(text, "│%*s", room / 2, "");
        for (int k = 0; k < count; k++)
            text_print(text, " %s", mark_at(partition, i, j, line, k));
        text_print(text, "%*s", room - room / 2, "");
    }
    text_print(text, "│\n");
}

void partition_draw(Text *text, const Partition *partition)
{
    static const char *const top[] = {"┌", "┬", "┐"}, *const between[] = {"├", "┼", "┤"},
                             *const bottom[] = {"└", "┴", "┘"};
    if (view_is_empty(&partition->whole))
        return;
    const char *const *joints = top;
    for (int i = 0; i < partition->rows; i++) {
        const int lines =
            marks_for(partition, partition_block(partition, i * partition->columns)->m);
        if (lines == 0)
            continue;
        draw_edge(text, partition, i, joints);
        for (int line = 0; line < lines; line++)
            draw_marks(text, partition, i, line);
        joints = between;
    }
    draw_edge(text, partition, partition->rows, bottom);
}
