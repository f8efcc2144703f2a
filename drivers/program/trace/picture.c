#include "picture.h"

#include <stdlib.h>
#include <string.h>

/* A larger matrix is drawn to scale, with about this many marks to a side. */
enum { MAX_MARKS = 16, GAP = 3 };

static const char *const marks[] = {[USE_NONE] = "·", [USE_READ] = "○", [USE_WRITTEN] = "●"};
const char picture_legend[] = "● written, ○ read, · not used. Rows and columns count from 0.";

static int marks_for(const Partition *partition, FLAG_Dim size)
{
    const FLAG_Dim m = partition->whole.m, n = partition->whole.n, side = m > n ? m : n;
    return (int)(side <= MAX_MARKS ? size : (size * MAX_MARKS + side - 1) / side);
}

static int marks_across(const Partition *partition, int j)
{
    return marks_for(partition, partition->block[j].n);
}

static int column_width(const Partition *partition, int j)
{
    int width = 2 * marks_across(partition, j) + 1;
    for (int i = 0; i < partition->rows; i++) {
        const Term block = partition_term(partition, i * partition->columns + j);
        const int named = (int)strlen(block.name) + 2;
        width = named > width ? named : width;
    }
    return width;
}

static bool is_in_triangle(const Partition *partition, FLAG_Dim row, FLAG_Dim col)
{
    return partition->triangle == FLAG_LOWER_TRIANGULAR   ? row >= col
           : partition->triangle == FLAG_UPPER_TRIANGULAR ? row <= col
                                                          : true;
}

static bool meets_triangle(const Partition *partition, const FLAG_Argument *block)
{
    return is_in_triangle(partition, block->row + block->m - 1, block->col) ||
           is_in_triangle(partition, block->row, block->col + block->n - 1);
}

/* A block in the other triangle is left out, unless it is used. */
static bool is_drawn(const Partition *partition, int i, int j)
{
    const int k = i * partition->columns + j;
    return partition->use[k] || meets_triangle(partition, &partition->block[k]);
}

/* The edge above the blocks of row i, or the bottom edge after the last row. */
static void draw_edge(Text *text, const Partition *partition, int i, const char *const joints[3])
{
    const char *joint = joints[0];
    for (int j = 0; j < partition->columns; j++) {
        if (marks_across(partition, j) == 0)
            continue;
        const Term block = i < partition->rows && is_drawn(partition, i, j)
                               ? partition_term(partition, i * partition->columns + j)
                               : (Term){0};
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
    const FLAG_Argument *block = &partition->block[i * partition->columns + j];
    const Use use = partition->use[i * partition->columns + j];
    const Window window = partition->window;
    const FLAG_Dim down = r * block->m / marks_for(partition, block->m);
    const FLAG_Dim across = c * block->n / marks_for(partition, block->n);
    if (!is_in_triangle(partition, block->row + down, block->col + across) &&
        (!use || meets_triangle(partition, block)))
        return " ";
    if (!window.name)
        return marks[use];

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

void picture_draw(Text *text, const Partition *partition)
{
    static const char *const top[] = {"┌", "┬", "┐"}, *const between[] = {"├", "┼", "┤"},
                             *const bottom[] = {"└", "┴", "┘"};
    if (view_is_empty(&partition->whole))
        return;
    const char *const *joints = top;
    for (int i = 0; i < partition->rows; i++) {
        const int first = i * partition->columns;
        const int lines = marks_for(partition, partition->block[first].m);
        if (lines == 0)
            continue;
        draw_edge(text, partition, i, joints);
        for (int line = 0; line < lines; line++)
            draw_marks(text, partition, i, line);
        joints = between;
    }
    draw_edge(text, partition, partition->rows, bottom);
}

/* ---- Side by side ---- */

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
        width += text_starts_letter(text[k]);
    return width;
}

void picture_set_beside(Text *text, const char *lines, int first)
{
    const char *left = text->bytes ? text->bytes : "";
    int width = 0;
    for (const char *line = left; *line; line = next_line(line))
        width = line_width(line) + GAP > width ? line_width(line) + GAP : width;

    Text both = {0};
    text_append(&both, "", 0);
    for (int k = 0; *left || *lines; k++, left = next_line(left)) {
        text_print(&both, "%.*s", line_length(left), left);
        if (k >= first && *lines) {
            text_print(&both, "%*s%.*s", width - line_width(left), "", line_length(lines), lines);
            lines = next_line(lines);
        }
        text_print(&both, "\n");
    }
    free(text->bytes);
    *text = both;
}
