/* Telling the format of a matrix file from its first bytes. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/program.h"
#include "delimited.h"
#include "file.h"
#include "npy.h"

enum { RELAY_BYTES = 1 << 16 };

static bool starts_with(const char *bytes, const char *magic)
{
    return strncmp(bytes, magic, strlen(magic)) == 0;
}

static void refuse_foreign(const char *start, const char *name)
{
    static const struct {
        const char *magic, *format;
    } foreign[] = {{"PK\3\4", "a zip archive, such as .npz or .xlsx"},
                   {"\x80\2", "a Python pickle"},
                   {"\x80\3", "a Python pickle"},
                   {"\x80\4", "a Python pickle"},
                   {"\x80\5", "a Python pickle"},
                   {"MATLAB 5.0 MAT", "a MAT-file"},
                   {"MATLAB 7.3 MAT", "a MAT-file"},
                   {"\x89HDF", "an HDF5 file"},
                   {"\xD0\xCF\x11\xE0", "an Excel workbook"}};
    for (size_t k = 0; k < LENGTH(foreign); k++)
        if (starts_with(start, foreign[k].magic))
            refuse("%s is %s; save the matrix alone, with numpy.save or as CSV", name,
                   foreign[k].format);
}

/* A banner that is not in its place gets the message of that reader too. */
static bool is_market(const char *start)
{
    return strcasestr(start, "%MatrixMarket") != NULL;
}

/* ---- Matrix Market, which the library reads from a path ---- */

typedef struct Relay {
    Lines *from;
    FILE *to;
} Relay;

static void *pass_on(void *context)
{
    const Relay *relay = context;
    char bytes[RELAY_BYTES];
    for (size_t count; (count = lines_take_bytes(relay->from, bytes, sizeof bytes)) > 0;)
        fwrite(bytes, 1, count, relay->to);
    fclose(relay->to);
    return NULL;
}

/* A stream cannot be opened again, so a thread passes its bytes on through a pipe. */
static FLAG_Obj read_market_stream(MarketReader *read, Lines *lines)
{
    int ends[2];
    pthread_t thread;
    Relay relay = {lines, pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[1], "w") : NULL};
    if (!relay.to || (errno = pthread_create(&thread, NULL, pass_on, &relay)) != 0)
        refuse("cannot read %s: %s", lines_path(lines), strerror(errno));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
    FLAG_Obj A;
    const FLAG_Error error = read(path, &A);
    const char *const named = error ? strstr(FLAG_Status_message(), path) : NULL;
    if (named)
        refuse("%s%s", lines_path(lines), named + strlen(path));
    require(error);
    pthread_join(thread, NULL);
    close(ends[0]);
    return A;
}

static FLAG_Obj read_market(MarketReader *read, Lines *lines, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return read_market_stream(read, lines);
    FLAG_Obj A;
    require(read(path, &A));
    return A;
}

/* ---- Any format ---- */

static FLAG_Obj read_file(MarketReader *read, const char *path, FLAG_Dim rows, Array *array)
{
    progress("reading %s", path);
    Lines *const lines = lines_open_as(path, strcmp(path, "-") == 0 ? "standard input" : path);
    const char *const start = lines_first_bytes(lines);
    refuse_foreign(start, lines_path(lines));
    FLAG_Obj A;
    if (is_market(start)) {
        A = read_market(read, lines, path);
    } else {
        *array = starts_with(start, NPY_MAGIC) ? npy_read(lines) : delimited_read(lines, rows);
        if (array->m == 1 && array->n == rows && rows > 1) {
            array->m = rows;
            array->n = 1;
        }
        A = array_to_object(array, read == FLAG_Obj_read_band ? AS_BAND
                                   : read == FLAG_Obj_read    ? AS_DENSE
                                                              : AS_COMPACT);
    }
    lines_close(lines);
    return A;
}

FLAG_Obj matrix_read_by(MarketReader *read, const char *path)
{
    return read_file(read, path, 0, &(Array){0});
}

FLAG_Obj matrix_read_rows(const char *path, FLAG_Dim rows, bool *is_vector)
{
    Array array = {0};
    const FLAG_Obj B = read_file(FLAG_Obj_read, path, rows, &array);
    *is_vector = FLAG_Obj_width(B) == 1 && !array.is_npy_matrix;
    return B;
}
