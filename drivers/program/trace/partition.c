#include "partition.h"

#include <ctype.h>
#include <string.h>

#include "flame_name.h"

Partition partition_of(const FLAG_Event *repartitioning, const char *stem)
{
    const int count = repartitioning->argument_count;
    const int rows = strstr(repartitioning->name, "1x3") ? 1 : PARTS;
    Partition partition = {rows, count / rows, .stem = stem};
    for (int k = 0; k < count; k++)
        partition.block[k] = *FLAG_Trace_argument(repartitioning, k);
    partition.whole = view_between(&partition.block[0], &partition.block[count - 1]);

    const FLAG_Argument *middle = partition_middle(&partition);
    partition.unblocked =
        (rows == 1 || middle->m == 1) && (partition.columns == 1 || middle->n == 1);
    return partition;
}

Partition partition_of_whole(const FLAG_Argument *view, const char *stem)
{
    return (Partition){1, 1, {*view}, *view, .stem = stem};
}

int partition_count(const Partition *partition)
{
    return partition->rows * partition->columns;
}

const FLAG_Argument *partition_middle(const Partition *partition)
{
    return &partition->block[partition_count(partition) / 2];
}

bool partition_is_alike(const Partition *a, const Partition *b)
{
    return view_equals(&a->whole, &b->whole) && a->rows == b->rows && a->columns == b->columns;
}

bool partition_continues(const Partition *partition, const Partition *next)
{
    const FLAG_Argument *a = partition_middle(partition), *b = partition_middle(next);
    const bool adjoins = partition->rows == PARTS
                             ? a->row + a->m == b->row || b->row + b->m == a->row
                             : a->col + a->n == b->col || b->col + b->n == a->col;
    return adjoins && partition_is_alike(partition, next);
}

Term partition_term(const Partition *partition, int k)
{
    const bool thin = partition->unblocked;
    const bool row = thin && partition->rows == PARTS && k / partition->columns == MIDDLE;
    const bool column = thin && partition->columns == PARTS && k % PARTS == MIDDLE;
    const bool element = (row && column) || ((row || column) && partition->of_vector);

    Term term = {.view = &partition->block[k], .is_row = row && !element};
    if (partition_count(partition) == 1)
        snprintf(term.name, sizeof term.name, "%s", partition->stem);
    else
        flame_name(term.name, sizeof term.name, partition->stem, term.view->name,
                   element  ? FORM_ELEMENT
                   : row    ? FORM_ROW
                   : column ? FORM_COLUMN
                            : FORM_MATRIX);
    return term;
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
    const FLAG_Argument *first = &partition->block[rows->first * PARTS + columns->first];
    const FLAG_Argument *last = &partition->block[rows->last * PARTS + columns->last];
    const FLAG_Argument merged = view_between(first, last);
    return view_equals(&merged, view);
}

/* A1 is a column of blocks, so a name leaves out its columns only after T or B. */
static bool name_as_merged(const Partition *partition, Term *term)
{
    for (const Span *rows = row_spans; rows < row_spans + LENGTH(row_spans); rows++) {
        for (const Span *columns = column_spans; columns < column_spans + LENGTH(column_spans);
             columns++) {
            if ((!isupper((unsigned char)*rows->name) && !*columns->name) ||
                !is_merged_from(partition, term->view, rows, columns))
                continue;
            const bool vector =
                partition->unblocked && columns->first == MIDDLE && columns->last == MIDDLE;
            char marks[4];
            snprintf(marks, sizeof marks, "%s%s", rows->name, columns->name);
            flame_name(term->name, sizeof term->name, partition->stem, marks,
                       vector ? FORM_COLUMN : FORM_MATRIX);
            term->is_row = term->view->m == 1 && term->view->n != 1;
            return true;
        }
    }
    return false;
}

static bool name_in_window(const Partition *partition, Term *term)
{
    static const struct {
        Span rows, columns;
        Form unblocked;
    } parts[] = {{{1, 1, "1"}, {1, 1, "1"}, FORM_ELEMENT}, {{2, 2, "2"}, {1, 1, "1"}, FORM_COLUMN},
                 {{1, 1, "1"}, {2, 2, "2"}, FORM_ROW},     {{2, 2, "2"}, {2, 2, "2"}, FORM_MATRIX},
                 {{1, 2, "B"}, {1, 1, "1"}, FORM_COLUMN},  {{1, 2, "B"}, {2, 2, "2"}, FORM_MATRIX},
                 {{1, 2, ""}, {1, 2, ""}, FORM_MATRIX}};
    const FLAG_Argument *middle = partition_middle(partition);
    const FLAG_Argument *last = &partition->block[MAX_BLOCKS - 1];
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
        if (!view_equals(&part, term->view))
            continue;
        char marks[4];
        snprintf(marks, sizeof marks, "%s%s", rows.name, columns.name);
        flame_name(term->name, sizeof term->name, window.name, marks,
                   partition->unblocked ? parts[k].unblocked : FORM_MATRIX);
        term->is_row = partition->unblocked && rows.last == MIDDLE && columns.first > MIDDLE;
        return true;
    }
    return false;
}

static bool name_as_block(const Partition *partition, Term *term)
{
    const FLAG_Argument *view = term->view;
    for (int k = 0; k < partition_count(partition); k++) {
        if (view_equals(&partition->block[k], view)) {
            *term = partition_term(partition, k);
            term->view = view;
            return true;
        }
    }
    return false;
}

bool partition_name(const Partition *partition, Term *term)
{
    const bool named =
        (partition->window.name && name_in_window(partition, term)) ||
        name_as_block(partition, term) ||
        (partition_count(partition) == MAX_BLOCKS && name_as_merged(partition, term));
    if (named && term->view->transposed != partition->whole.transposed) {
        const size_t used = strlen(term->name);
        snprintf(term->name + used, sizeof term->name - used, "^T");
        term->is_row = term->view->m == 1 && term->view->n != 1;
    }
    return named;
}
