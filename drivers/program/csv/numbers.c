#include "numbers.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"

/* The first rows, of this many bytes as numbers, tell the size of the whole. */
enum { FIRST_BYTES = 1 << 23 };

/* A column has an offset while its numbers are within 1 / OFFSET_RATIO of the first. */
enum { OFFSET_RATIO = 1024, LONG_DIGITS = 13 };

Numbers numbers_create(int columns)
{
    return (Numbers){columns, .origins = allocate((size_t)columns, sizeof(Origin)),
                     .free_bytes = SIZE_MAX, .copies = 1};
}

void numbers_free(Numbers *numbers)
{
    free(numbers->values);
    free(numbers->origins);
}

static double *row_of(const Numbers *numbers, size_t row)
{
    return numbers->values + row * (size_t)numbers->columns;
}

/* Pages that no row has reached take no memory. A pipe's size is unknown until it is too large. */
static void grow(Numbers *numbers, const Lines *lines)
{
    const size_t row_bytes = (size_t)numbers->columns * sizeof *numbers->values;
    const size_t most = numbers->free_bytes / (size_t)numbers->copies / row_bytes;
    const double share = lines_share(lines);
    const double rows =
        fmax((double)numbers->rows + 1, share > 0 ? (double)numbers->rows / share : 0);
    if (rows > (double)most)
        refuse("%s: %s %.0f rows of %d numbers need %.0f bytes of host memory, and %zu bytes are "
               "free",
               lines_path(lines), share > 0 ? "about" : "the first", rows, numbers->columns,
               rows * (double)row_bytes * numbers->copies, numbers->free_bytes);

    const size_t wanted = numbers->rows + numbers->rows / 4 + FIRST_BYTES / row_bytes + 1;
    numbers->capacity = wanted < most ? wanted : most;
    double *const larger = realloc(numbers->values, numbers->capacity * row_bytes);
    if (!larger)
        refuse("%s:%lld: cannot allocate %zu bytes of host memory for the rows up to here",
               lines_path(lines), lines_number(lines), numbers->capacity * row_bytes);
    numbers->values = larger;
}

/* A whole number that fits 64 bits is a count, and so exact. */
static void note_digits(Origin *origin, Digits digits, double value)
{
    const bool is_count = digits.exponent + digits.zeros >= 0 && fabs(value) < 0x1p64;
    if (is_count || digits.count - digits.zeros < LONG_DIGITS)
        return;
    origin->has_long = true;
    origin->has_finer |=
        fabsl(digits.whole - value / exp10l(digits.exponent)) > 2 + fabsl(digits.whole) * 0x1p-60L;
}

static void move_origin(Numbers *numbers, int column, Origin origin)
{
    for (size_t i = 0; i < numbers->rows; i++)
        row_of(numbers, i)[column] += numbers->origins[column].value - origin.value;
    numbers->origins[column] = origin;
}

/* What stands for the cell among the values. */
static double less_origin(Numbers *numbers, int column, Cell cell)
{
    Origin *origin = &numbers->origins[column];
    if (origin->is_set && origin->value == 0)
        return cell.value;
    const Digits digits = digits_of(cell);
    if (!origin->is_set)
        move_origin(numbers, column, (Origin){digits, cell.value, .is_set = true});
    if (fabs(cell.value - origin->value) <= fabs(origin->value) / OFFSET_RATIO) {
        note_digits(origin, digits, cell.value);
        return digits_difference(digits, origin->digits);
    }
    move_origin(numbers, column, (Origin){.is_set = true});
    return cell.value;
}

/* A row with a missing value is in no fit, so it has no say in the origins. */
void numbers_add(Numbers *numbers, const Cell *cells, const Lines *lines)
{
    if (numbers->rows == numbers->capacity && numbers->columns > 0)
        grow(numbers, lines);
    bool is_complete = true;
    for (int j = 0; j < numbers->columns; j++)
        is_complete &= !isnan(cells[j].value);
    for (int j = 0; j < numbers->columns; j++)
        row_of(numbers, numbers->rows)[j] = is_complete
                                                ? less_origin(numbers, j, cells[j])
                                                : cells[j].value - numbers->origins[j].value;
    numbers->rows++;
}

double numbers_at(const Numbers *numbers, size_t row, int column)
{
    return numbers->origins[column].value + row_of(numbers, row)[column];
}

bool numbers_are_exact(const Numbers *numbers, int column)
{
    const Origin *origin = &numbers->origins[column];
    return origin->value != 0 && (!origin->has_long || origin->has_finer);
}

void numbers_forgo_origin(Numbers *numbers, int column)
{
    numbers->origins[column].is_set = true;
}
