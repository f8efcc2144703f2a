#include "mps.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mps_reader.h"

/* Writers spell an infinite bound as 1e20, 1e30 or more. */
static const double infinite = 1e20;

/* The places of the N rows and the cuts, which are not rows of the model. */
enum { OBJECTIVE = -1, IGNORED = -2 };

/* ---- Memory and names ---- */

/* Makes room for one more element. An array is full when its count is 0 or a power of two. */
static void *grow(void *array, FLAG_Dim count, size_t size)
{
    if (count & (count - 1))
        return array;
    const size_t bytes = (size_t)(count > 0 ? 2 * count : 1) * size;
    void *const larger = realloc(array, bytes);
    if (!larger)
        refuse("cannot allocate %zu bytes of host memory", bytes);
    return larger;
}

static char *copy_of(const char *text)
{
    const size_t bytes = strlen(text) + 1;
    return memcpy(allocate(bytes, 1), text, bytes);
}

static void declare(const Reader *reader, json_t *names, const char *name, FLAG_Dim place)
{
    if (json_object_set_new_nocheck(names, name, json_integer(place)) != 0)
        mps_file_refuse(&reader->file, NULL, "no memory for the names up to here");
}

static FLAG_Dim place_of(const json_t *names, const char *name)
{
    return json_integer_value(json_object_get(names, name));
}

/* ---- The objective, the rows and the columns ---- */

static const char *first_word(const MpsFile *file)
{
    return file->line + strspn(file->line, BLANKS);
}

static void read_sense(Reader *reader)
{
    const char *const word = first_word(&reader->file);
    if (reader->sense != SENSE_NONE)
        mps_file_refuse(&reader->file, word, "is a second line in OBJSENSE");
    reader->sense = sense_named(word);
    if (reader->sense == SENSE_NONE)
        mps_file_refuse(&reader->file, word, "is not MIN or MAX");
}

static void read_objective_name(Reader *reader)
{
    if (reader->objective_name)
        mps_file_refuse(&reader->file, first_word(&reader->file), "is a second line in OBJNAME");
    reader->objective_name = copy_of(first_word(&reader->file));
}

static FLAG_Dim add_free_row(Reader *reader, const char *name)
{
    const char *const wanted = reader->objective_name;
    reader->free_rows++;
    if (reader->has_objective || (wanted && strcmp(name, wanted) != 0))
        return IGNORED;
    reader->has_objective = true;
    return OBJECTIVE;
}

static FLAG_Dim add_row(Reader *reader, const char *name, char type)
{
    Model *const model = &reader->model;
    const FLAG_Dim i = model->m++;
    model->rows = grow(model->rows, i, sizeof *model->rows);
    reader->rows = grow(reader->rows, i, sizeof *reader->rows);
    model->rows[i] = (Variable){.name = copy_of(name)};
    reader->rows[i] = (Row){.type = type};
    return i;
}

static void read_row(Reader *reader)
{
    const MpsLine *const mps_line = mps_file_line(&reader->file);
    const char *const type = mps_line->field[TYPE], *const name = mps_line->field[NAME];
    if (!is_one_of(type, " N E L G "))
        mps_file_refuse(&reader->file, type, "is not a type of row; expected N, E, L or G");
    if (json_object_get(reader->file.scope.rows, name))
        mps_file_refuse(&reader->file, name, "is the name of two rows");
    const bool is_cut = reader->file.scope.section == SECTION_USERCUTS;
    declare(reader, reader->file.scope.rows, name,
            is_cut               ? IGNORED
            : is_word(type, "N") ? add_free_row(reader, name)
                                 : add_row(reader, name, (char)toupper(*type)));
}

/* NULL for a row that is left out. */
static Row *row_at(Reader *reader, FLAG_Dim i)
{
    return i == IGNORED ? NULL : i == OBJECTIVE ? &reader->objective : &reader->rows[i];
}

static void make_integer(Reader *reader, FLAG_Dim j)
{
    if (!reader->relax)
        mps_file_refuse(&reader->file, reader->model.columns[j].name,
                        "is an integer column, but only linear programs are solved; --relax solves "
                        "the relaxation, in which it may be a fraction");
    reader->columns[j].integer = true;
}

/* Notes where the coefficients of the next column start. */
static void end_column(Model *model)
{
    model->starts = grow(model->starts, model->n, sizeof *model->starts);
    model->starts[model->n] = model->nonzeros;
}

static void add_column(Reader *reader, const char *name)
{
    if (!*name)
        mps_file_refuse(&reader->file, NULL, "the name of the column is missing");
    if (json_object_get(reader->file.scope.columns, name))
        mps_file_refuse(&reader->file, name,
                        "came before; the lines of a column must stand together");
    Model *const model = &reader->model;
    end_column(model);
    const FLAG_Dim j = model->n++;
    model->columns = grow(model->columns, j, sizeof *model->columns);
    reader->columns = grow(reader->columns, j, sizeof *reader->columns);
    model->columns[j] = (Variable){copy_of(name), .upper = INFINITY};
    const bool late = reader->file.scope.section == SECTION_BOUNDS;
    reader->columns[j] = (Column){.marked = reader->in_markers && !late, .late = late};
    if (reader->columns[j].marked)
        make_integer(reader, j);
    declare(reader, reader->file.scope.columns, name, j);
}

static void add_coefficient(Reader *reader, const char *row_name, double value)
{
    Model *const model = &reader->model;
    const FLAG_Dim i = place_of(reader->file.scope.rows, row_name), j = model->n - 1;
    Row *const row = row_at(reader, i);
    if (!row)
        return;
    if (row->columns == model->n)
        mps_file_refuse(&reader->file, row_name, "comes twice in one column");
    if (isinf(value))
        mps_file_refuse(&reader->file, row_name, "has an infinite coefficient");
    row->columns = model->n;
    if (i == OBJECTIVE) {
        model->columns[j].cost = value;
    } else if (value != 0) {
        const FLAG_Dim k = model->nonzeros++;
        model->places = grow(model->places, k, sizeof *model->places);
        model->coefficients = grow(model->coefficients, k, sizeof *model->coefficients);
        model->places[k] = i;
        model->coefficients[k] = value;
    }
}

static void read_marker(Reader *reader)
{
    reader->in_markers = strcasestr(reader->file.line, "'INTORG'") != NULL;
    if (!reader->in_markers && !strcasestr(reader->file.line, "'INTEND'"))
        mps_file_refuse(&reader->file, NULL, "a marker must be 'INTORG' or 'INTEND'");
}

/* In fixed form a line without a name goes on with the column above. */
static void read_column(Reader *reader)
{
    const Model *const model = &reader->model;
    const MpsLine *const mps_line = mps_file_line(&reader->file);
    const char *const name = mps_line->field[NAME];
    if (model->n == 0 || (*name && strcmp(name, model->columns[model->n - 1].name) != 0))
        add_column(reader, name);
    for (int key = KEY; key < FIELDS && *mps_line->field[key]; key += 2)
        add_coefficient(reader, mps_line->field[key], mps_line->value[key + 1]);
}

/* ---- Right-hand sides, ranges and bounds ---- */

/* A line without a name goes on with the set above. */
static bool is_in_first_set(Reader *reader, const char *name)
{
    Set *const set = &reader->sets[reader->file.scope.section];
    if (!set->first)
        set->first = copy_of(name);
    if (*name)
        set->in_other = strcmp(name, set->first) != 0;
    if (set->in_other && !set->warned)
        mps_file_warn(&reader->file, name,
                      "is a second set in its section; only the first is used");
    set->warned |= set->in_other;
    return !set->in_other;
}

static double as_bound(double value)
{
    return fabs(value) >= infinite ? copysign(INFINITY, value) : value;
}

static void set_rhs(Reader *reader, Row *row, const char *name, double value)
{
    if (row->has_rhs)
        mps_file_refuse(&reader->file, name, "has two right-hand sides");
    row->has_rhs = true;
    row->rhs = as_bound(value);
    if (isinf(row->rhs) && row->type != (value > 0 ? 'L' : 'G'))
        mps_file_refuse(&reader->file, name, "cannot have the infinite right-hand side %g", value);
}

static void set_range(Reader *reader, Row *row, const char *name, double value)
{
    if (row->has_range)
        mps_file_refuse(&reader->file, name, "has two ranges");
    if (row == &reader->objective)
        mps_file_warn(&reader->file, name, "is the objective, so its range is left out");
    row->has_range = true;
    row->range = as_bound(value);
}

static void read_row_values(Reader *reader, void (*set)(Reader *, Row *, const char *, double))
{
    const MpsLine *const mps_line = mps_file_line(&reader->file);
    if (!is_in_first_set(reader, mps_line->field[NAME]))
        return;
    for (int key = KEY; key < FIELDS && *mps_line->field[key]; key += 2) {
        Row *const row = row_at(reader, place_of(reader->file.scope.rows, mps_line->field[key]));
        if (!row)
            continue;
        set(reader, row, mps_line->field[key], mps_line->value[key + 1]);
        if (row->has_range && isinf(row->rhs))
            mps_file_refuse(&reader->file, mps_line->field[key],
                            "has a range and an infinite right-hand side");
    }
}

static void set_bound(Reader *reader, const char *name, double *bound, bool *given, double value)
{
    if (*given && *bound != value)
        mps_file_warn(&reader->file, name, "had the bound %g, which becomes %g", *bound, value);
    *bound = value;
    *given = true;
}

static void read_bound(Reader *reader)
{
    const MpsLine *const mps_line = mps_file_line(&reader->file);
    const char *const type = mps_line->field[TYPE], *const name = mps_line->field[KEY];
    if (is_one_of(type, " SC SI "))
        mps_file_refuse(&reader->file, name, "is semi-continuous, which no linear program can be");
    if (!is_one_of(type, " LO UP FX FR MI PL BV LI UI "))
        mps_file_refuse(&reader->file, type,
                        "is not a type of bound; expected LO, UP, FX, FR, MI, PL, BV, LI or UI");
    if (!is_in_first_set(reader, mps_line->field[NAME]))
        return;

    if (!json_object_get(reader->file.scope.columns, name))
        add_column(reader, name);
    const FLAG_Dim j = place_of(reader->file.scope.columns, name);
    Variable *const x = &reader->model.columns[j];
    Column *const column = &reader->columns[j];
    const double value = as_bound(mps_line->value[NUMBER]);
    const bool binary = is_word(type, "BV"), endless = is_one_of(type, " FR MI PL ");
    if (!is_one_of(type, " UP UI PL "))
        set_bound(reader, name, &x->lower, &column->has_lower,
                  binary    ? 0
                  : endless ? -INFINITY
                            : value);
    if (!is_one_of(type, " LO LI MI "))
        set_bound(reader, name, &x->upper, &column->has_upper,
                  binary    ? 1
                  : endless ? INFINITY
                            : value);
    if (x->lower == INFINITY || x->upper == -INFINITY)
        mps_file_refuse(&reader->file, name, "cannot have the infinite bound %g",
                        mps_line->value[NUMBER]);
    if (is_one_of(type, " BV LI UI "))
        make_integer(reader, j);
}

/* ---- The whole ---- */

static void read_line(Reader *reader)
{
    const Section section = reader->file.scope.section;
    if (section == SECTION_OBJSENSE)
        read_sense(reader);
    else if (section == SECTION_OBJNAME)
        read_objective_name(reader);
    else if (declares_rows(section))
        read_row(reader);
    else if (section == SECTION_BOUNDS)
        read_bound(reader);
    else if (section != SECTION_COLUMNS)
        read_row_values(reader, section == SECTION_RHS ? set_rhs : set_range);
    else if (strchr(reader->file.line, '\'') && strcasestr(reader->file.line, "'MARKER'"))
        read_marker(reader);
    else
        read_column(reader);
}

Model mps_read(const char *path, bool relax)
{
    Reader reader = {.file = mps_file_open(path), .relax = relax};
    progress("reading %s", path);
    while (mps_file_next(&reader.file))
        read_line(&reader);

    end_column(&reader.model);
    mps_complete(&reader);

    for (size_t k = 0; k < LENGTH(reader.sets); k++)
        free(reader.sets[k].first);
    free(reader.objective_name);
    free(reader.rows);
    free(reader.columns);
    mps_file_close(&reader.file);
    return reader.model;
}

void model_free(Model *model)
{
    for (FLAG_Dim i = 0; i < model->m; i++)
        free(model->rows[i].name);
    for (FLAG_Dim j = 0; j < model->n; j++)
        free(model->columns[j].name);
    free(model->rows);
    free(model->columns);
    free(model->starts);
    free(model->places);
    free(model->coefficients);
}
