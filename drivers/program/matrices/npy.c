/* After the magic come the version, the length of the header, the header, which is a dictionary in
   Python's notation, and the elements. */
#include "npy.h"

#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"

enum { MAGIC_BYTES = sizeof NPY_MAGIC - 1, MAX_HEADER_BYTES = 1 << 20, ALIGNMENT = 64 };
enum { CHUNK_BYTES = 1 << 14 };

typedef struct Dtype {
    char kind;   /* b, i, u, f or c */
    size_t part; /* the bytes of a number, or of each half of a complex one */
    bool is_big_endian;
} Dtype;

/* ---- Elements ---- */

static uint64_t bits_at(const unsigned char *bytes, size_t count, bool is_big_endian)
{
    uint64_t bits = 0;
    for (size_t k = 0; k < count; k++)
        bits = bits << 8 | bytes[is_big_endian ? k : count - 1 - k];
    return bits;
}

static double from_half(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double size = exponent == 31  ? NAN
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double number_at(const unsigned char *bytes, Dtype type)
{
    const uint64_t bits = bits_at(bytes, type.part, type.is_big_endian);
    const uint64_t sign = UINT64_C(1) << (8 * type.part - 1);
    if (type.kind == 'b')
        return bits != 0;
    if (type.kind == 'u')
        return (double)bits;
    if (type.kind == 'i')
        return (double)(int64_t)((bits ^ sign) - sign);
    if (type.part == sizeof(double))
        return (union {
                   uint64_t bits;
                   double value;
               }){bits}
            .value;
    if (type.part == sizeof(float))
        return (union {
                   uint32_t bits;
                   float value;
               }){(uint32_t)bits}
            .value;
    return from_half(bits);
}

static _Noreturn void refuse_next_element(const Array *array, const char *name)
{
    const long long k = (long long)array->count, m = array->m, n = array->n;
    refuse("%s: the element in row %lld and column %lld, counted from 1, is NaN or infinite", name,
           1 + (array->by_columns ? k % m : k / n), 1 + (array->by_columns ? k / m : k % n));
}

static void read_elements(Lines *file, Dtype type, Array *array)
{
    const char *const name = lines_path(file);
    const size_t all = (size_t)(array->m * array->n), size = type.part * (1 + array->is_complex);
    unsigned char chunk[CHUNK_BYTES];
    for (size_t got; (got = lines_take_bytes(file, chunk, sizeof chunk)) > 0;) {
        if (got > (all - array->count) * size)
            refuse("%s has more than the %zu elements that its header promises; save one array "
                   "to a file",
                   name, all);
        for (size_t k = 0; k + size <= got; k += size) {
            const double re = number_at(chunk + k, type);
            const double im = array->is_complex ? number_at(chunk + k + type.part, type) : 0;
            if (!isfinite(re) || !isfinite(im))
                refuse_next_element(array, name);
            array_append(array, re + im * I, array->is_complex, name);
        }
    }
    if (array->count < all)
        refuse("%s is truncated: it ends after %zu of %zu elements", name, array->count, all);
}

/* ---- The header ---- */

static void take_from_header(Lines *file, void *bytes, size_t count)
{
    if (lines_take_bytes(file, bytes, count) < count)
        refuse("%s is truncated: it ends within its header", lines_path(file));
}

/* For free(). */
static char *read_header(Lines *file)
{
    unsigned char start[MAGIC_BYTES + 2], length[4];
    take_from_header(file, start, sizeof start);
    const int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        refuse("%s has version %d.%d of the .npy format, not 1.0, 2.0 or 3.0", lines_path(file),
               major, minor);
    const size_t width = major == 1 ? 2 : 4;
    take_from_header(file, length, width);
    const size_t bytes = bits_at(length, width, false);
    if (bytes > MAX_HEADER_BYTES)
        refuse("%s claims a header of %zu bytes, which no matrix has", lines_path(file), bytes);
    char *const header = allocate(bytes + 1, 1);
    take_from_header(file, header, bytes);
    return header;
}

static _Noreturn void refuse_key(const char *key, const char *name)
{
    refuse("%s has a damaged .npy header, without a valid '%s'", name, key);
}

static const char *value_of(const char *header, const char *key, const char *name)
{
    const char *const found = strstr(header, key), *const colon = found ? strchr(found, ':') : NULL;
    if (!colon)
        refuse_key(key, name);
    return colon + 1 + strspn(colon + 1, " ");
}

static Dtype parse_type(const char *header, const char *name)
{
    static const char known[] = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 ";
    const char *const value = value_of(header, "descr", name);
    char order = 0, code[16], word[sizeof code + 1];
    if (*value == '[')
        refuse("%s holds a structured array, not a matrix; convert it with "
               "numpy.lib.recfunctions.structured_to_unstructured",
               name);
    if (sscanf(value, "%*1['\"]%c%15[]A-Za-z0-9[]", &order, code) != 2 || !strchr("<>|", order))
        refuse_key("descr", name);
    if (*code == 'O')
        refuse("%s holds pickled Python objects, which are never loaded; save A.astype(float)",
               name);
    snprintf(word, sizeof word, "%s ", code);
    if (!isalpha((unsigned char)*code) || !strstr(known, word))
        refuse("%s has the type %s, not bool, an integer, float16 to float64, complex64 or "
               "complex128; save A.astype(float) or A.astype(complex)",
               name, code);
    return (Dtype){*code, strtoul(code + 1, NULL, 10) / (*code == 'c' ? 2 : 1), order == '>'};
}

static bool parse_order(const char *header, const char *name)
{
    const char *const value = value_of(header, "fortran_order", name);
    if (strncmp(value, "True", 4) != 0 && strncmp(value, "False", 5) != 0)
        refuse_key("fortran_order", name);
    return *value == 'T';
}

/* Python 2 wrote an L after each size. */
static void parse_shape(const char *header, const char *name, Array *array)
{
    const char *at = value_of(header, "shape", name);
    FLAG_Dim sizes[2] = {1, 1};
    int rank = 0;
    if (*at++ != '(')
        refuse_key("shape", name);
    for (char *end; isdigit((unsigned char)*at); at = end + strspn(end, "L, "))
        sizes[rank++ % 2] = strtoll(at, &end, 10);
    if (*at != ')' || sizes[0] == INT64_MAX || sizes[1] == INT64_MAX)
        refuse_key("shape", name);
    if (rank != 1 && rank != 2)
        refuse("%s has %d dimensions, but a matrix has 2 and a vector 1", name, rank);
    array->m = sizes[0];
    array->n = sizes[1];
    array->is_npy_matrix = rank == 2;
}

Array npy_read(Lines *file)
{
    const char *const name = lines_path(file);
    char *const header = read_header(file);
    const Dtype type = parse_type(header, name);
    Array array = array_create();
    array.is_complex = type.kind == 'c';
    array.by_columns = parse_order(header, name);
    parse_shape(header, name, &array);
    free(header);
    array_require_room(&array, fmax((double)array.m, 1) * fmax((double)array.n, 1), name);
    read_elements(file, type, &array);
    return array;
}

void npy_print_header(Text *text, FLAG_Obj A, bool as_vector)
{
    Text header = {0};
    text_print(&header, "{'descr': '%c%c%zu', 'fortran_order': True, 'shape': (%lld,",
               __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<',
               FLAG_Obj_is_complex(A) ? 'c' : 'f',
               (size_t)FLAG_Obj_datatype_size(FLAG_Obj_datatype(A)), (long long)FLAG_Obj_length(A));
    if (!as_vector)
        text_print(&header, " %lld", (long long)FLAG_Obj_width(A));
    text_print(&header, "), }");

    const char version_and_length[] = {1, 0, 2 * ALIGNMENT - MAGIC_BYTES - 4, 0};
    text_append(text, NPY_MAGIC, MAGIC_BYTES);
    text_append(text, version_and_length, sizeof version_and_length);
    text_print(text, "%-*s\n", version_and_length[2] - 1, header.bytes);
    free(header.bytes);
}
