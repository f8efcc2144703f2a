#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/status.h"
#include "io/output.h"
#include "io/words.h"

#define BANNER "flag-tuning"

/* Version 2 takes any operation and any number of sizes, so a line of version 1 is one of it too. A
   new column needs a new version, and the old ones must go on being read. */
enum { VERSION = 2 };

/* The columns before the sizes, and those after them. */
enum { OP, TYPE, SIZES };
enum { VARIANT, NB, DIAG, LOOKAHEAD, SETTINGS };

enum { SIZES_OF_VERSION_1 = 2 };
_Static_assert(SIZES + MOST_SIZES + SETTINGS <= FLAG_LINE_WORDS, "a line holds an entry");

/* The words for the constants from `first` on. */
typedef struct vocabulary {
    const char *column;
    int first;
    const char *words[5];
} vocabulary;

static const vocabulary operations_of_version_1 = {"op", 0, {"chol", "lu", "qr"}},
                        types = {"type", FLAG_FLOAT, {"s", "d", "c", "z"}},
                        strategies = {"diag", FLAG_STRATEGY_DEVICE, {"device", "imp1", "imp2"}},
                        switches = {"lookahead", false, {"off", "on"}};

/* The word's place, or -1. */
static int find_word(const char *word, const vocabulary *known)
{
    for (int k = 0; known->words[k] != NULL; k++)
        if (strcmp(word, known->words[k]) == 0)
            return k;
    return -1;
}

/* What a file holds besides its entries. A missing one has zeros. */
typedef struct outline {
    FLAG_Dim version;
    FLAG_Dim banner_line, end_line;
} outline;

/* ---- Reading. The first fault of a line is the one that the status keeps. ---- */

typedef struct reader {
    flag_words words;
    outline outline;
    FLAG_Error error;
} reader;

static int read_word(reader *in, int column, const vocabulary *known)
{
    const char *word = in->words.word[column];
    const int place = find_word(word, known);
    if (place >= 0)
        return known->first + place;
    in->error = flag_words_fail(&in->words, "'%.40s' is no value of %s", word, known->column);
    return known->first;
}

static FLAG_Dim read_number(reader *in, int column)
{
    const char *word = in->words.word[column];
    errno = 0;
    const FLAG_Dim number = strtoll(word, NULL, 10);
    if (word[strspn(word, "0123456789")] == '\0' && errno == 0)
        return number;
    in->error =
        flag_words_fail(&in->words, "'%.40s' is not a whole number from 0 to 2^63 - 1", word);
    return 0;
}

static void read_name(reader *in, int column, char name[static TUNED_NAME_BYTES])
{
    if (!flag_take_name(name, in->words.word[column]))
        in->error = flag_words_fail(&in->words, "'%.40s' is too long", in->words.word[column]);
}

/* Moves to the next line, and returns whether all is well. */
static bool advance(reader *in)
{
    if (in->error == FLAG_SUCCESS)
        in->error = flag_words_next(&in->words);
    return in->error == FLAG_SUCCESS;
}

static void read_banner(reader *in)
{
    if (in->words.count < 2 || strcmp(in->words.word[0], BANNER) != 0) {
        in->error = flag_words_fail(&in->words, "a tuning table starts with '" BANNER " VERSION'");
        return;
    }
    const FLAG_Dim version = read_number(in, 1);
    in->outline = (outline){version, .banner_line = in->words.line};
    if (version < 1 || version > VERSION)
        in->error = flag_words_fail(&in->words,
                                    "the format has version %lld, and FLAG " FLAG_VERSION
                                    " knows versions 1 to %d",
                                    (long long)version, VERSION);
}

/* Returns whether the line has the words of an entry, and gives the number of its sizes. */
static bool count_sizes(reader *in, int *count)
{
    const int words = in->words.count, others = SIZES + SETTINGS;
    *count = words - others;
    if (in->outline.version == 1 && *count != SIZES_OF_VERSION_1)
        in->error = flag_words_fail(&in->words, "an entry has %d words, not %d",
                                    others + SIZES_OF_VERSION_1, words);
    else if (*count < 0 || *count > MOST_SIZES)
        in->error = flag_words_fail(&in->words, "an entry has %d to %d words, not %d", others,
                                    others + MOST_SIZES, words);
    return in->error == FLAG_SUCCESS;
}

static void read_entry(reader *in, flag_table *table)
{
    flag_tuned entry = {.line = in->words.line};
    if (!count_sizes(in, &entry.key.count))
        return;
    if (in->outline.version == 1)
        read_word(in, OP, &operations_of_version_1);
    read_name(in, OP, entry.key.operation);
    entry.key.type = (FLAG_Datatype)read_word(in, TYPE, &types);
    for (int k = 0; k < entry.key.count; k++)
        entry.key.sizes[k] = read_number(in, SIZES + k);
    const int settings = SIZES + entry.key.count;
    read_name(in, settings + VARIANT, entry.variant);
    entry.nb = read_number(in, settings + NB);
    entry.strategy = (FLAG_Strategy)read_word(in, settings + DIAG, &strategies);
    entry.lookahead = read_word(in, settings + LOOKAHEAD, &switches);
    if (in->error != FLAG_SUCCESS)
        return;

    const char *fault = flag_tuned_fault(&entry);
    if (fault != NULL && !(entry.unknown && in->outline.version > 1))
        in->error = flag_words_fail(&in->words, "%s", fault);
    else if (!flag_table_append(table, &entry))
        in->error = flag_fail(FLAG_ERROR_MEMORY, in->words.call, "%s: no memory to read it",
                              in->words.name);
}

static void read_lines(reader *in, flag_table *table)
{
    if (advance(in))
        read_banner(in);
    while (advance(in) && (in->words.count != 1 || strcmp(in->words.word[0], "end") != 0)) {
        if (in->words.count == 0)
            in->error = flag_words_fail(&in->words, "the table is cut off before its line 'end'");
        else
            read_entry(in, table);
    }
    in->outline.end_line = in->words.line;
    if (advance(in) && in->words.count > 0)
        in->error = flag_words_fail(&in->words, "there is text after the line 'end'");

    const FLAG_Dim repeat = in->error == FLAG_SUCCESS ? flag_table_sort(table) : 0;
    if (repeat > 0) {
        in->words.line = repeat;
        in->error = flag_words_fail(&in->words, "an earlier entry has this op, type and shape");
    }
}

static FLAG_Error read_file(const char *call, const char *path, flag_table *table, outline *found)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) /* a pipe would never answer */
        return flag_fail(FLAG_ERROR_FILE, call, "%s: it is not a regular file", path);

    reader in = {0};
    in.error = flag_words_open(&in.words, path, call);
    read_lines(&in, table);
    flag_words_close(&in.words);
    if (in.error != FLAG_SUCCESS)
        flag_table_clear(table);
    *found = in.outline;
    return in.error;
}

FLAG_Error flag_table_read(const char *call, const char *path, flag_table *table)
{
    return read_file(call, path, table, &(outline){0});
}

/* ---- Writing ---- */

static const char *word_for(int value, const vocabulary *known)
{
    return known->words[value - known->first];
}

/* Without the end of the line. */
static void write_entry(gzFile file, const flag_tuned *entry)
{
    gzprintf(file, "%-10s %-4s", entry->key.operation, word_for(entry->key.type, &types));
    for (int k = 0; k < entry->key.count; k++)
        gzprintf(file, " %9lld", (long long)entry->key.sizes[k]);
    gzprintf(file, "  %-8s %7lld  %-6s %s", entry->variant, (long long)entry->nb,
             word_for(entry->strategy, &strategies), word_for(entry->lookahead, &switches));
}

/* The lowest that will do, so that earlier releases can share the file for as long as possible. */
static FLAG_Dim version_for(const flag_table *changes, outline old)
{
    for (size_t k = 0; k < changes->count; k++)
        if (find_word(changes->entries[k].key.operation, &operations_of_version_1) < 0)
            return VERSION;
    return old.version > 0 ? old.version : 1;
}

/* Those from `first` on. */
static void write_new_entries(gzFile file, const flag_table *changes, size_t first)
{
    for (size_t k = first; k < changes->count; k++) {
        write_entry(file, &changes->entries[k]);
        gzputc(file, '\n');
    }
}

static void write_new_file(gzFile file, const flag_table *changes)
{
    gzprintf(file, BANNER " %d\n%-10s %-4s %19s  %-8s %7s  %-6s %s\n",
             (int)version_for(changes, (outline){0}), "% op", "type", "sizes", "variant", "nb",
             "diag", "lookahead");
    write_new_entries(file, changes, 0);
    gzputs(file, "end\n");
}

/* Copies the lines. A changed one keeps its comment. */
static void write_changed_file(gzFile file, flag_lines *lines, outline old,
                               const flag_table *changes)
{
    const FLAG_Dim version = version_for(changes, old);
    size_t next = 0;
    for (lines->comment = '%'; flag_lines_next(lines); gzputc(file, '\n')) {
        const FLAG_Dim line = lines->place.number;
        const char *gap = lines->comment_length > 0 ? " " : "";
        if (line == old.end_line)
            write_new_entries(file, changes, next);
        if (line == old.banner_line && version != old.version) {
            gzprintf(file, BANNER " %d%s", (int)version, gap);
        } else if (line < old.end_line && next < changes->count &&
                   line == changes->entries[next].line) {
            write_entry(file, &changes->entries[next++]);
            gzputs(file, gap);
        } else {
            gzfwrite(lines->line.start, 1, lines->line.length, file);
        }
        gzfwrite(lines->comment_start, 1, lines->comment_length, file);
    }
}

/* The changes are in the order of the lines that they replace, and new ones have that of `end`. */
static FLAG_Error write_file(const char *call, const char *path, outline old,
                             const flag_table *changes)
{
    flag_output output;
    FLAG_Error error = flag_output_open(&output, path, call);
    if (error == FLAG_SUCCESS && old.version == 0) {
        write_new_file(output.atomic.file, changes);
    } else if (error == FLAG_SUCCESS) {
        flag_lines lines;
        if (flag_lines_open(&lines, path))
            write_changed_file(output.atomic.file, &lines, old, changes);
        if (lines.fault != NULL)
            error = flag_fail(lines.out_of_memory ? FLAG_ERROR_MEMORY : FLAG_ERROR_FILE, call,
                              "%s: %s", path, lines.fault);
        flag_lines_close(&lines);
    }
    return flag_output_close(&output, error);
}

/* Makes the folders that lead to `name`. What fails here fails again when the file is opened. */
static void make_folders(char *name)
{
    for (char *slash = strchr(name + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(name, ACCESSPERMS);
        *slash = '/';
    }
}

/* Waits for the turn to write. The lock is on a file of its own, since each writer replaces the
   table. Returns a descriptor whose closing ends the turn, or -1 with errno set. */
static int take_turn(const char *path)
{
    char name[PATH_MAX];
    if (snprintf(name, sizeof name, "%s.lock", path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    make_folders(name);
    int lock = open(name, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (lock < 0 && errno == EACCES) /* another user's; NFS alone needs it open for writing */
        lock = open(name, O_RDONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0)
        return lock;
    const int cause = errno;
    close(lock);
    errno = cause;
    return -1;
}

FLAG_Error flag_table_merge(const char *call, const char *path, const flag_table *table)
{
    const int lock = take_turn(path);
    if (lock < 0)
        return flag_fail(FLAG_ERROR_FILE, call, "cannot write %s: %s", path, strerror(errno));

    flag_table stored = {0}, changes = {0};
    outline old = {0};
    const bool missing = access(path, F_OK) != 0 && errno == ENOENT;
    FLAG_Error error = missing ? FLAG_SUCCESS : read_file(call, path, &stored, &old);
    for (size_t k = 0; k < table->count && error == FLAG_SUCCESS; k++) {
        flag_tuned change = table->entries[k];
        const flag_tuned *replaced = flag_table_find(&stored, &change.key);
        change.line = replaced != NULL ? replaced->line : old.end_line;
        if (change.unsaved && !flag_table_append(&changes, &change))
            error = flag_fail(FLAG_ERROR_MEMORY, call, "no memory to write %s", path);
    }
    flag_table_sort_by_line(&changes);
    if (error == FLAG_SUCCESS)
        error = write_file(call, path, old, &changes);
    flag_table_clear(&changes);
    flag_table_clear(&stored);
    close(lock);
    return error;
}
