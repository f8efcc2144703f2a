#include "variable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "table.h"

enum { ENOUGH_CELLS = 1000, MAX_BYTES_AHEAD = 1 << 22 };

/* ---- Kinds ---- */

typedef struct Votes {
    int of[COLUMN_KINDS], all;
    bool awaits_order; /* of day and month */
} Votes;

/* The first amount gives the unit, and the first date that shows one gives the order. */
static void vote(FitVariable *variable, Votes *votes, const char *text)
{
    Cell cell = {.text = text};
    Mark mark = MARK_NONE;
    Date date;
    ColumnKind kind = COLUMN_CATEGORY;
    if (is_value(text)) {
        kind = COLUMN_NUMBERS;
    } else if (amount_read(&cell, MARK_NONE, &mark)) {
        kind = COLUMN_AMOUNTS;
        variable->unit = variable->unit ? variable->unit : cell.unit;
    } else if (date_read(text, ORDER_NONE, &date)) {
        kind = COLUMN_DATES;
        if (!variable->order && date.shown != ORDER_EITHER)
            variable->order = date.shown;
        votes->awaits_order = !variable->order && (votes->awaits_order || date.shown);
    }
    votes->of[kind]++;
    votes->all++;
}

static ColumnKind winner_of(const Votes *votes, ColumnKind last)
{
    ColumnKind winner = COLUMN_NUMBERS;
    for (ColumnKind kind = winner; kind <= last; kind++)
        winner = votes->of[kind] > votes->of[winner] ? kind : winner;
    return winner;
}

/* ---- Words that only look like the labels of summaries ---- */

/* Of one column in the complete rows. */
typedef struct Labels {
    StatisticSet once, again;
    StatisticSet doubled;   /* below their like, as a total may be below a subtotal */
    StatisticSet misplaced; /* in the first row, or doubled above data */
    char *above;            /* the cell of the last row, if it is a label */
} Labels;

static void note_labels(Labels *labels, const FitVariable *variables, int count, const Table *table,
                        bool is_first)
{
    for (int j = 0; j < count; j++)
        if (!*record_cell(&table->row, variables[j].column))
            return;
    for (int k = 0; k < table->columns; k++) {
        const char *text = record_cell(&table->row, k);
        const StatisticSet named = statistics_named(text);
        Labels *column = &labels[k];
        column->again |= column->once & named;
        column->once |= named;
        column->misplaced |= is_first ? named : 0;
        const bool is_alike = column->above && strcmp(column->above, text) == 0;
        column->doubled |= is_alike ? named : 0;
        column->misplaced |= named ? 0 : column->doubled;
        free(column->above);
        column->above = named ? text_copy(text) : NULL;
    }
}

/* Levels such as Q1, Max or Average must not make a row a summary. Totals and means of groups recur
   too, so those must also be misplaced. It frees the labels. */
static void excuse_labels(Labels *labels, const FitVariable *variables, int count, Table *table)
{
    const StatisticSet rare = ~(only(STATISTIC_SUM) | only(STATISTIC_MEAN));
    for (int j = 0; j < count; j++)
        if (variables[j].kind == COLUMN_CATEGORY)
            labels[variables[j].column].misplaced |= rare;
    for (int k = 0; k < table->columns; k++) {
        if ((labels[k].misplaced | labels[k].doubled) & rare)
            labels[k].misplaced |= rare;
        table->summaries.excused |= labels[k].again & labels[k].misplaced;
        free(labels[k].above);
    }
    free(labels);
}

/* ---- Looking ahead ---- */

void variables_classify(FitVariable *variables, int count, int predictors, Table *table)
{
    Votes *votes = allocate((size_t)count, sizeof *votes);
    Labels *labels = allocate((size_t)table->columns, sizeof *labels);
    lines_mark(table->lines);
    for (bool is_open = true, is_first = true;
         is_open && lines_bytes_ahead(table->lines) < MAX_BYTES_AHEAD && table_peek(table);
         is_first = false) {
        is_open = false;
        note_labels(labels, variables, count, table, is_first);
        for (int j = 0; j < count; j++) {
            if (votes[j].all >= ENOUGH_CELLS && !votes[j].awaits_order)
                continue;
            is_open = true;
            const char *text = table_text(table, variables[j].column);
            if (text)
                vote(&variables[j], &votes[j], text);
        }
    }
    lines_rewind(table->lines);
    for (int j = 0; j < count; j++)
        if (variables[j].kind != COLUMN_CATEGORY)
            variables[j].kind =
                winner_of(&votes[j], j < predictors ? COLUMN_CATEGORY : COLUMN_AMOUNTS);
    excuse_labels(labels, variables, count, table);
    free(votes);
}

/* ---- Cells ---- */

/* A bare number is as good as one with a currency, but 0.5 may be 50%. */
static const char *check_number(const FitVariable *variable, const Cell *cell)
{
    if (isnan(cell->value))
        return "is not a number; correct it, name the column in --categories";
    if (variable->kind == COLUMN_NUMBERS || cell->unit == variable->unit ||
        (!cell->unit && *variable->unit != '%'))
        return NULL;
    return "lacks the unit of the others; correct it";
}

static const char *read_date(FitVariable *variable, Cell *cell)
{
    Date date;
    if (!date_read(cell->text, variable->order, &date))
        return "is not a date; correct it";
    if (date.fault)
        return date.fault;
    if (date.shown == ORDER_EITHER && !variable->order)
        return "may have its day or its month first; write the dates as YYYY-MM-DD";
    if (date.shown && variable->order && !(date.shown & variable->order))
        return "has its day and month in another order than other dates; write them as YYYY-MM-DD";
    variable->order = variable->order ? variable->order : date.shown;
    cell->value = date.days;
    return NULL;
}

static char *show_cell(const FitVariable *variable, const Table *table)
{
    Text cell = {0};
    table_show_cell(&cell, table, variable->column);
    return cell.bytes;
}

static void tell_of_spelling(FitVariable *variable, const Table *table, int alike, bool is_joined)
{
    char *cell = show_cell(variable, table);
    Text other = {0};
    text_show(&other, variable->category.levels[alike].name);
    warning(is_joined ? "%s is taken for '%s', and so with any other words that differ only in "
                        "case or blanks; --categories keeps them apart"
                      : "%s is taken as another level than '%s', as words this short may be codes",
            cell, other.bytes);
    variable->has_told_of_spelling = true;
    free(other.bytes);
    free(cell);
}

static const char *read_level(FitVariable *variable, const Table *table, Cell *cell)
{
    Category *category = &variable->category;
    int level = category_count(category, cell->text);
    if (level == NO_LEVEL) {
        Cell amount = *cell;
        Mark mark = MARK_NONE;
        if (!category->is_literal && is_spreadsheet_error(cell->text))
            return "is the error of a spreadsheet's formula; correct it";
        if (!category->is_literal && (is_numeral(cell->text) || is_date(cell->text) ||
                                      amount_read(&amount, MARK_NONE, &mark)))
            return "is a number or a date among words; correct the column, name it in --categories";
        const int alike = category_learn(category, cell->text);
        level = category_count(category, cell->text);
        if (alike != NO_LEVEL && !variable->has_told_of_spelling)
            tell_of_spelling(variable, table, alike, level == alike);
        if (!variable->first_cell)
            variable->first_cell = show_cell(variable, table);
    }
    cell->value = level;
    return category->count > MAX_CATEGORY_LEVELS
               ? "is one level more than the 1000 that a category may have; join some"
               : NULL;
}

/* Among words, "none" is one of them, and so are sodium and Nan. Among dates, pandas writes NaT. */
static bool lacks_value(ColumnKind kind, const char *text)
{
    if (kind == COLUMN_CATEGORY &&
        (strcasecmp(text, "none") == 0 || strcmp(text, "Na") == 0 || strcmp(text, "Nan") == 0))
        return false;
    return is_missing(text) || (kind == COLUMN_DATES && strcmp(text, "NaT") == 0);
}

const char *variable_read(FitVariable *variable, const Table *table, Cell *cell)
{
    if (variable->kind == COLUMN_NUMBERS && !isnan(cell->value))
        return NULL;
    if (lacks_value(variable->kind, cell->text))
        return NULL;
    if (variable->kind == COLUMN_CATEGORY)
        return read_level(variable, table, cell);
    return variable->kind == COLUMN_DATES ? read_date(variable, cell)
                                          : check_number(variable, cell);
}

void variable_free(FitVariable *variable)
{
    free(variable->name);
    free(variable->first_cell);
    category_free(&variable->category);
}
