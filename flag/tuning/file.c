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

/* Any new word or column needs a new version, and the old ones must go on being read. */
enum { VERSION = 1 };

enum { OP, TYPE, M, N, VARIANT, NB, DIAG, LOOKAHEAD, COLUMNS };

/* The words for the constants from `first` on. */
typedef struct vocabulary {
    const char *column;
    int first;
    const char *words[5];
} vocabulary;

static const vocabulary methods = {"op", FLAG_METHOD_CHOL, {"chol", "lu", "qr"}},
                        types = {"type", FLAG_FLOAT, {"s", "d", "c", "z"}},
                        strategies = {"diag", FLAG_STRATEGY_DEVICE, {"device", "imp1", "imp2"}},
                        switches = {"lookahead", false, {"off", "on"}};

/* ---- Reading. The first fault of a line is the one that the status keeps. ---- */

typedef struct reader {
    flag_words words;
    FLAG_Error error;
} reader;

static int read_word(reader *in, int column, const vocabulary *known)
{
    const char *word = in->words.word[column];
    for (int k = 0; known->words[k] != NULL; k++)
        if (strcmp(word, known->words[k]) == 0)
            return known->first + k;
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
    if (version != VERSION)
        in->error = flag_words_fail(
            &in->words, "the format has version %lld, and FLAG " FLAG_VERSION " knows version %d",
            (long long)version, VERSION);
}

static void read_entry(reader *in, flag_table *table)
{
    if (in->words.count != COLUMNS) {
        in->error =
            flag_words_fail(&in->words, "an entry has %d words, not %d", COLUMNS, in->words.count);
        return;
    }
    flag_tuned entry = {.line = in->words.line};
    entry.problem.method = (FLAG_Method)read_word(in, OP, &methods);
    entry.problem.type = (FLAG_Datatype)read_word(in, TYPE, &types);
    entry.problem.m = read_number(in, M);
    entry.problem.n = read_number(in, N);
    entry.choice.variant = flag_variant_named(entry.problem.method, in->words.word[VARIANT]);
    entry.choice.nb = flag_variant_block_size(entry.choice.variant, read_number(in, NB));
    entry.choice.strategy = (FLAG_Strategy)read_word(in, DIAG, &strategies);
    entry.choice.lookahead = read_word(in, LOOKAHEAD, &switches);
    if (in->error != FLAG_SUCCESS)
        return;

    const char *fault = flag_tuned_fault(&entry);
    if (fault != NULL)
        in->error = flag_words_fail(&in->words, "%s", fault);
    else if (!flag_table_append(table, entry))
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
    if (advance(in) && in->words.count > 0)
        in->error = flag_words_fail(&in->words, "there is text after the line 'end'");

    const FLAG_Dim repeat = in->error == FLAG_SUCCESS ? flag_table_sort(table) : 0;
    if (repeat > 0) {
        in->words.line = repeat;
        in->error = flag_words_fail(&in->words, "an earlier entry has this op, type and shape");
    }
}

FLAG_Error flag_table_read(const char *call, const char *path, flag_table *table)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) /* a pipe would never answer */
        return flag_fail(FLAG_ERROR_FILE, call, "%s: it is not a regular file", path);

    reader in;
    in.error = flag_words_open(&in.words, path, call);
    read_lines(&in, table);
    flag_words_close(&in.words);
    if (in.error != FLAG_SUCCESS)
        flag_table_clear(table);
    return in.error;
}

/* ---- Writing ---- */

static const char *word_for(int value, const vocabulary *known)
{
    return known->words[value - known->first];
}

static FLAG_Error write_table(const char *call, const char *path, const flag_table *table)
{
    flag_output output;
    const FLAG_Error error = flag_output_open(&output, path, call);
    if (error == FLAG_SUCCESS) {
        gzprintf(output.atomic.file, BANNER " %d\n%-4s %-4s %9s %9s  %-8s %7s  %-6s %s\n", VERSION,
                 "% op", "type", "m", "n", "variant", "nb", "diag", "lookahead");
        for (size_t k = 0; k < table->count; k++) {
            const flag_problem problem = table->entries[k].problem;
            const flag_choice choice = table->entries[k].choice;
            gzprintf(output.atomic.file, "%-4s %-4s %9lld %9lld  %-8s %7lld  %-6s %s\n",
                     word_for(problem.method, &methods), word_for(problem.type, &types),
                     (long long)problem.m, (long long)problem.n, flag_variants[choice.variant].name,
                     (long long)choice.nb, word_for(choice.strategy, &strategies),
                     word_for(choice.lookahead, &switches));
        }
        gzputs(output.atomic.file, "end\n");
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

    flag_table all = {0};
    const bool missing = access(path, F_OK) != 0 && errno == ENOENT;
    FLAG_Error error = missing ? FLAG_SUCCESS : flag_table_read(call, path, &all);
    for (size_t k = 0; k < table->count && error == FLAG_SUCCESS; k++)
        if (table->entries[k].unsaved && !flag_table_put(&all, table->entries[k]))
            error = flag_fail(FLAG_ERROR_MEMORY, call, "no memory to write %s", path);
    if (error == FLAG_SUCCESS)
        error = write_table(call, path, &all);
    flag_table_clear(&all);
    close(lock);
    return error;
}
