/* The defaults of MPS, which only the whole file settles. */
#include <math.h>
#include <stdlib.h>

#include "mps_reader.h"

static void settle_row(const Row *row, Variable *sum)
{
    const double width = row->has_range ? fabs(row->range) : row->type == 'E' ? 0 : INFINITY;
    const bool downwards = row->type == 'L' || (row->type == 'E' && row->range < 0);
    sum->lower = !downwards ? row->rhs : isinf(width) ? -INFINITY : row->rhs - width;
    sum->upper = downwards ? row->rhs : isinf(width) ? INFINITY : row->rhs + width;
}

/* The columns that one warning is about. */
typedef struct Tally {
    long long count;
    const char *first;
} Tally;

static void tally(Tally *kind, const Variable *x)
{
    if (kind->count++ == 0)
        kind->first = x->name;
}

static void tell(const Reader *reader, Tally kind, const char *what)
{
    if (kind.count == 0)
        return;
    Text name = {0};
    text_show(&name, kind.first);
    warning("%s: %s (%lld of %lld columns, first '%s')", lines_path(reader->file.lines), what,
            kind.count, (long long)reader->model.n, name.bytes);
    free(name.bytes);
}

static void settle_columns(const Reader *reader)
{
    Tally integer = {0}, binary = {0}, negative = {0}, crossed = {0}, late = {0};
    for (FLAG_Dim j = 0; j < reader->model.n; j++) {
        Variable *const x = &reader->model.columns[j];
        const Column *const column = &reader->columns[j];
        if (column->integer)
            tally(&integer, x);
        if (column->marked && !column->has_lower && !column->has_upper) {
            x->upper = 1;
            tally(&binary, x);
        }
        if (x->upper < 0 && !column->has_lower) {
            x->lower = -INFINITY;
            tally(&negative, x);
        }
        if (x->lower > x->upper)
            tally(&crossed, x);
        if (column->late)
            tally(&late, x);
    }
    tell(reader, integer, "integer columns may take fractions, as the relaxation is solved");
    tell(reader, binary, "an integer column without bounds is taken to lie in [0, 1]");
    tell(reader, negative, "a negative upper bound and no lower one make the lower bound -Inf");
    tell(reader, crossed, "a lower bound is above its upper bound");
    tell(reader, late, "a column that only BOUNDS names is in no row and has no cost");
}

static void settle_objective(Reader *reader)
{
    const char *const path = lines_path(reader->file.lines);
    if (!reader->has_objective && reader->objective_name)
        mps_file_refuse(&reader->file, reader->objective_name, "from OBJNAME is not an N row");
    if (!reader->has_objective)
        warning("%s has no N row, so the objective is 0", path);
    if (reader->free_rows > 1 && !reader->objective_name)
        warning("%s: the first of %lld N rows is the objective; OBJNAME picks another", path,
                reader->free_rows);
    reader->model.constant = -reader->objective.rhs;
}

static void settle_sense(Reader *reader)
{
    const Sense stated = reader->sense, comment = reader->file.comment_sense;
    if (reader->file.seen & 1U << SECTION_OBJSENSE && stated == SENSE_NONE)
        mps_file_refuse(&reader->file, NULL, "OBJSENSE held neither MIN nor MAX");
    if (stated != SENSE_NONE && comment != SENSE_NONE && stated != comment)
        warning("%s: OBJSENSE overrules the comment *SENSE", lines_path(reader->file.lines));
    reader->model.maximize = (stated != SENSE_NONE ? stated : comment) == SENSE_MAX;
}

void mps_complete(Reader *reader)
{
    settle_objective(reader);
    settle_sense(reader);
    settle_columns(reader);
    if (reader->file.seen & 1U << SECTION_USERCUTS)
        warning("%s: USERCUTS is left out, as cuts serve only the search for integers",
                lines_path(reader->file.lines));
    for (FLAG_Dim i = 0; i < reader->model.m; i++)
        settle_row(&reader->rows[i], &reader->model.rows[i]);
}
